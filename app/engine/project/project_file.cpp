#include "app/engine/project/project_file.h"

#include "app/engine/project/project_json.h"
#include "loaders/formats/registry/input_formats.h"
#include "loaders/io/file_system.h"
#include "loaders/io/output/staged_output.h"
#include "octree/core/string_utils.h"

namespace cairn {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t max_project_bytes = std::uint64_t{16} << 20U;

bool is_path(const std::string& uri) {
    return !Url::is_url(uri) && !is_demo_uri(uri);
}

/// Resolves symlinks, because ".." is relative to the real directory.
fs::path get_canonical_directory(const fs::path& file) {
    return weakly_canonical(absolute(file)).parent_path();
}

std::string make_relative_path(const fs::path& file, const fs::path& source) {
    // A symlink inside the project directory moves with the project, so it is not resolved.
    const fs::path lexical_path = absolute(source).lexically_relative(get_canonical_directory(file));
    const bool is_inside_directory = std::ranges::count(lexical_path, "..") == 0;
    const std::string path = is_inside_directory ? lexical_path.lexically_normal()
                                                 : relative(absolute(source), get_canonical_directory(file));
    return is_path(path) ? path : "./" + path;
}

}  // namespace

bool is_project_file(const std::string& uri) {
    return is_path(uri) && to_lower_case(uri).ends_with(project_extension);
}

Project read_project(const fs::path& file) try {
    const FileHandle file_handle = FileHandle::open_read_only(file);
    if (file_handle.size() > max_project_bytes) {
        throw_error(DiagnosticCode::limit_exceeded, "project file size is {} bytes (maximum {} MB)", file_handle.size(),
                    max_project_bytes >> 20U);
    }
    Project project = project_from_json(file_handle.read(std::nullopt));
    for (LayerEntry& layer : project.layers) {
        for (std::string& uri : layer.uris) {
            if (is_path(uri)) uri = (get_canonical_directory(file) / uri).lexically_normal();
        }
    }
    return project;
} catch (const std::exception& error) {
    throw_diagnostic(to_diagnostic(error).with_source(file.string()));
}

void write_project(const Project& project, const fs::path& file) {
    Project portable_project = project;
    for (LayerEntry& layer : portable_project.layers) {
        for (std::string& uri : layer.uris)
            uri = is_path(uri) ? make_relative_path(file, uri) : redact_credentials(uri);
    }
    write_file_atomically(file, to_json_text(portable_project));
}

}  // namespace cairn
