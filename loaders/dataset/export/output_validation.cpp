#include "loaders/dataset/export/output_validation.h"

#include "loaders/dataset/open/format_probe.h"
#include "loaders/io/http/url.h"
#include "octree/core/error.h"

#include <algorithm>

namespace cairn {
namespace {

namespace fs = std::filesystem;

/// Returns true if `path` is `source` or inside it. An octree metadata file stands for its entire directory.
bool is_inside_source(const fs::path& path, const fs::path& source) {
    std::error_code ignored_error;
    const fs::path source_root = has_metadata_extension(source.native()) ? absolute(source).parent_path() : source;
    for (fs::path ancestor = canonical(path); ancestor.has_relative_path(); ancestor = ancestor.parent_path()) {
        if (equivalent(ancestor, source_root, ignored_error)) return true;
    }
    return false;
}

}  // namespace

void check_output_path(const fs::path& path, std::span<const std::string> input_uris, bool can_overwrite) {
    if (!exists(path)) return;
    const auto contains_output = [&](const std::string& input_uri) {
        return !Url::is_url(input_uri) && is_inside_source(path, input_uri);
    };
    const auto throw_invalid_path = [&](const char* message) {
        throw_diagnostic({DiagnosticCode::invalid_argument, message, path.string()});
    };
    if (std::ranges::any_of(input_uris, contains_output))
        throw_invalid_path("the output path is part of the input; choose another path");
    if (!is_regular_file(path)) throw_invalid_path("the output path exists and is not a regular file");
    if (!can_overwrite) throw_invalid_path("the output file exists; pass --overwrite to replace it");
}

}  // namespace cairn
