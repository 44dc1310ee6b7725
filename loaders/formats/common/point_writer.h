#pragma once

#include "octree/reader/column_summary.h"

#include <filesystem>

namespace cairn {

/// Describes the points to be written.
struct WriterContext {
    const CloudInfo& info;
    const RecordLayout& layout;
    /// Returns the summary of the source column `name`. The first call makes an extra pass over all points.
    std::function<ColumnSummary(const std::string& name)> get_summary;
};

/// Encoder for one file format. A file consists of the header, the results of `encode` in any order, and the footer.
class PointWriter {
public:
    virtual ~PointWriter() = default;

    /// Called before and after the points are written. Both results must have the same length.
    virtual std::string encode_header(std::uint64_t point_count) const = 0;

    /// Thread-safe. Throws if the format cannot represent a value in `batch`.
    virtual Bytes encode(const PointBatch& batch) = 0;

    virtual std::string encode_footer() const { return {}; }
};

struct ExportFormat {
    std::string_view extension;
    std::unique_ptr<PointWriter> (*make_writer)(const WriterContext& context);
    /// If set, the writer produces `intermediate_path`, which this function converts to `output_path`.
    void (*postprocess)(const std::filesystem::path& intermediate_path, const std::filesystem::path& output_path,
                        const TaskContext& task) = nullptr;
    bool supports_point_clouds = true;  ///< All formats support profiles.
};

}  // namespace cairn
