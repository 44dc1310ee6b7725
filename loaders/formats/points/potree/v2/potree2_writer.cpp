#include "loaders/formats/points/potree/v2/potree2_writer.h"

#include "loaders/crs/coordinate_system.h"
#include "loaders/formats/points/potree/potree_encoding.h"
#include "loaders/formats/points/potree/v2/potree2_hierarchy.h"
#include "loaders/formats/points/potree/v2/potree2_schema.h"
#include "loaders/io/codec/json_types.h"
#include "loaders/io/output/staged_output.h"
#include "octree/core/string_utils.h"
#include "octree/index/indexed_tree.h"

#include <mutex>

namespace cairn {
namespace {

namespace fs = std::filesystem;

/// log.txt is written by PotreeConverter.
constexpr std::array<std::string_view, 4> replaceable_files{"metadata.json", "hierarchy.bin", "octree.bin", "log.txt"};

class Potree2NodeWriter final : public NodeWriter {
public:
    Potree2NodeWriter(const PointReader& reader, const FileHandle& file, bool should_compress)
        : reader_(&reader), node_writer_(file), should_compress_(should_compress) {}

    void begin(const TreeInfo& info) override {
        schema_ = std::make_unique<Potree2Schema>(reader_->get_description(), info);
        ranges_.resize(schema_->get_layout().fields.size());
    }

    ByteRange write(const Bytes& source_records) override {
        const Bytes records = schema_->convert_records(source_records);
        const std::vector<Interval> ranges = schema_->get_layout().compute_field_ranges(records);
        {
            const std::scoped_lock lock(mutex_);
            for (std::size_t field_index = 0; field_index < ranges.size(); ++field_index)
                ranges_[field_index].expand(ranges[field_index]);
        }
        return node_writer_.write(should_compress_
                                      ? encode_brotli_node(records, schema_->get_layout().stride, schema_->get_groups())
                                      : records);
    }

    bool has_exact_positions() const { return schema_->has_exact_positions(); }

    Json build_metadata(const TreeInfo& info, const Potree2Hierarchy& hierarchy) const {
        const auto get_position_vector = [](const RecordLayout& layout, double Attribute::* member) {
            return glm::dvec3(layout.get_position_field(0).attribute.*member,
                              layout.get_position_field(1).attribute.*member,
                              layout.get_position_field(2).attribute.*member);
        };
        Json cairn_extension{{"version", cairn_extension_version},
                             {"coordinateSystem", info.coordinate_system},
                             {"exactPositions", schema_->has_exact_positions()}};
        if (!info.inlier_bounds.empty()) cairn_extension["bulk"] = info.inlier_bounds;
        if (!info.dense_outline.empty()) cairn_extension["denseOutline"] = info.dense_outline;
        if (is_integer(reader_->get_layout().get_position_field(0).attribute.type))
            cairn_extension["sourceOffset"] = get_position_vector(reader_->get_layout(), &Attribute::offset);
        return {{"version", "2.0"},
                {"name", info.name},
                {"description", ""},
                {"points", info.point_count.value_or(0)},
                {"projection", to_proj_string(info.coordinate_system)},
                {"hierarchy",
                 {{"firstChunkSize", hierarchy.first_page_size},
                  {"stepSize", potree2_levels_per_page},
                  {"depth", hierarchy.depth}}},
                {"offset", get_position_vector(schema_->get_layout(), &Attribute::offset)},
                {"scale", get_position_vector(schema_->get_layout(), &Attribute::scale)},
                {"spacing", info.spacing},
                {"boundingBox", info.cube},
                {"encoding", should_compress_ ? "BROTLI" : "DEFAULT"},
                {"attributes", schema_->describe_attributes(ranges_)},
                {cairn_extension_key, cairn_extension}};
    }

private:
    const PointReader* reader_;
    RawNodeWriter node_writer_;
    bool should_compress_;
    std::unique_ptr<Potree2Schema> schema_;
    std::mutex mutex_;
    std::vector<Interval> ranges_;
};

ConversionResult write_potree2_files(const PointReader& reader, const fs::path& output_directory, bool should_compress,
                                     const TaskContext& task) {
    // Pass the user-specified directory, so that the error message does not name the hidden staging directory.
    require_disk_space(output_directory.parent_path().parent_path(), estimate_peak_disk_bytes(reader));
    create_directory(output_directory);
    const FileHandle points_file = FileHandle::create(output_directory / "octree.bin");
    Potree2NodeWriter writer(reader, points_file, should_compress);
    OctreeIndex index = build_index(reader, writer, {.spill_directory = output_directory}, task);
    const Potree2Hierarchy hierarchy = encode_potree2_hierarchy(index.nodes);
    const std::string metadata =
        writer.build_metadata(index.info, hierarchy).dump(1, '\t', false, Json::error_handler_t::replace);
    FileHandle::create(output_directory / "hierarchy.bin").write(0, hierarchy.bytes);
    FileHandle::create(output_directory / "metadata.json").write(0, Bytes::adopt(metadata + '\n').as_span());
    return {index.info.point_count.value_or(0), index.nodes.size(), 0, std::move(index.info.diagnostics),
            writer.has_exact_positions()};
}

}  // namespace

void check_potree2_output(const fs::path& output_directory, const ConvertOptions& options) {
    if (!exists(output_directory)) return;
    if (!is_directory(output_directory)) {
        throw_diagnostic({DiagnosticCode::invalid_argument,
                          "the output path is a file (expected a directory for Potree 2 output)",
                          output_directory.string()});
    }
    for (const fs::directory_entry& entry : fs::directory_iterator(output_directory)) {
        if (std::ranges::count(replaceable_files, entry.path().filename().string()) == 0 ||
            !exists(output_directory / "octree.bin")) {
            throw_diagnostic({DiagnosticCode::invalid_argument,
                              fmt::format("the output directory contains \"{}\", which is not part of an earlier "
                                          "conversion; choose a new directory",
                                          make_excerpt(entry.path().filename().string())),
                              output_directory.string()});
        }
    }
    if (!options.overwrite && !is_empty(output_directory)) {
        throw_diagnostic({DiagnosticCode::invalid_argument,
                          "the output directory exists and is not empty; pass --overwrite to replace it",
                          output_directory.string()});
    }
}

ConversionResult convert_to_potree2(const PointReader& reader, const fs::path& output_directory,
                                    const ConvertOptions& options, const TaskContext& task) {
    const auto write_files = [&](const fs::path& staging_directory) {
        return write_potree2_files(reader, staging_directory, options.compress, task);
    };
    return write_output(output_directory, {[&] { check_potree2_output(output_directory, options); }, write_files},
                        options, task);
}

}  // namespace cairn
