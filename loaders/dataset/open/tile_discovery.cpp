#include "loaders/dataset/open/tile_discovery.h"

#include "loaders/dataset/open/format_probe.h"
#include "loaders/formats/registry/input_formats.h"
#include "loaders/io/file_system.h"

#include <algorithm>

namespace cairn {
namespace {

namespace fs = std::filesystem;

/// Next to other tiles, a file with a generic extension and at most this size is skipped as a sidecar file.
constexpr std::uintmax_t max_sidecar_bytes = 512;

bool has_generic_extension(const fs::path& file) {
    return std::ranges::any_of(get_formats(),
                               [&](const Format& format) { return format.matches_generic_extension(file); });
}

bool has_point_extension(const fs::path& file) {
    return std::ranges::any_of(get_formats(), [&](const Format& format) {
        return !format.is_voxel_format() && format.matches_extension(file);
    });
}

bool contains_octree(const fs::path& directory) {
    std::error_code ignored_error;
    return std::ranges::any_of(get_formats(), [&](const Format& format) {
        const std::string_view marker_file_name =
            format.marker_file_name.empty() ? format.metadata_file_name : format.marker_file_name;
        return !marker_file_name.empty() && exists(directory / marker_file_name, ignored_error);
    });
}

void list_tiles(const fs::path& directory, std::vector<fs::path>& tiles, Dataset& dataset, const TaskContext& task) {
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(directory, error)) {
        task.throw_if_cancelled();
        std::error_code ignored_error;
        if (entry.path().filename().string().starts_with('.')) continue;
        if (!entry.is_directory(ignored_error)) {
            if (has_point_extension(entry)) tiles.push_back(entry);
        } else if (!entry.is_symlink(ignored_error) && !contains_octree(entry)) {
            list_tiles(entry, tiles, dataset, task);
        }
    }
    if (error) dataset.diagnostics.push_back({DiagnosticCode::unavailable, error.message(), directory.string()});
}

}  // namespace

void add_tiles(const fs::path& directory, Dataset& dataset, FileSystem& file_system,
               const std::stop_token& stop_token) {
    std::vector<fs::path> tiles;
    list_tiles(directory, tiles, dataset, {stop_token});
    std::ranges::sort(tiles);
    if (!std::ranges::all_of(tiles, has_generic_extension)) {
        std::error_code ignored_error;
        std::erase_if(tiles, [&](const fs::path& tile) {
            return has_generic_extension(tile) && file_size(tile, ignored_error) <= max_sidecar_bytes;
        });
    }
    for (const fs::path& tile : tiles) {
        TaskContext{stop_token}.throw_if_cancelled();
        try {
            const bool was_added =
                FormatProbe(file_system.get_file(tile), file_system, stop_token).add_source(dataset, tiles.size() > 1);
            if (!was_added && !has_generic_extension(tile)) throw_diagnostic(make_unknown_format_diagnostic(tile));
        } catch (const Error& error) {
            dataset.diagnostics.push_back(error.get_diagnostic().with_source(tile.string()));
        }
    }
}

}  // namespace cairn
