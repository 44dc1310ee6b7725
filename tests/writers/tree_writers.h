#pragma once

#include "support/point_cloud.h"
#include "support/temporary_directory.h"

namespace cairn::test {

// Each function writes to `output_directory` and returns the path of the file to open. Hierarchy pages span
// `levels_per_page` levels.

/// `node_format` is "BIN", "LAS" or "LAZ".
Path write_potree1(const ReferenceOctree& tree, const Path& output_directory, int minor_version = 7,
                   const std::string& node_format = "BIN");
Path write_potree2(const ReferenceOctree& tree, const Path& output_directory, bool use_brotli = false);
Path write_ept(const ReferenceOctree& tree, const Path& output_directory, const std::string& data_type = "binary",
               bool use_gzip = false);
Path write_copc(const ReferenceOctree& tree, const Path& output_directory);

struct TreeFormat {
    std::string name;
    std::string reported_format;  ///< The format name reported by `cairn info`.
    std::function<Path(const ReferenceOctree&, const Path&)> write;
};

/// Returns all format variants.
std::vector<TreeFormat> list_tree_formats();

std::ostream& operator<<(std::ostream& stream, const TreeFormat& format);

std::string compress_gzip(const std::string& text);

inline constexpr std::size_t levels_per_page = 2;

}  // namespace cairn::test
