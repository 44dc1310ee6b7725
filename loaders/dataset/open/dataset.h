#pragma once

#include "loaders/formats/common/format.h"

#include <span>

namespace cairn {

/// The sources found at a list of URIs, which together form one point cloud or one volume.
struct Dataset {
    std::string name;
    std::vector<PointSourcePtr> trees;
    std::vector<RawFile> files;
    std::vector<VoxelSourcePtr> voxel_trees;  ///< At most one.
    std::vector<RawFile> voxel_files;
    Diagnostics diagnostics;  ///< One per rejected URI or tile.

    void add_tree(PointSourcePtr tree) { trees.push_back(std::move(tree)); }
    void add_tree(VoxelSourcePtr tree) { voxel_trees.push_back(std::move(tree)); }

    std::size_t get_source_count() const {
        return trees.size() + files.size() + voxel_trees.size() + voxel_files.size();
    }
    bool has_voxels() const { return !voxel_trees.empty() || !voxel_files.empty(); }
    bool is_single_tree() const { return trees.size() == 1 && files.empty() && diagnostics.empty(); }

    /// Returns true if a disk or server read has failed, so missing data does not imply corrupt files.
    bool has_failed_reads() const;
};

/// Probes `uris`: files, directories, URLs and demos. Blocking. If no source can be opened, throws an `Error`
/// that names the source and the cause.
Dataset find_dataset(std::span<const std::string> uris, FileSystem& file_system, const std::stop_token& stop_token);

/// Groups `uris` into layers: one for all raw point files, one for all tiles of a volume, and one for each other
/// source. Blocking.
std::vector<std::vector<std::string>> group_into_layers(std::span<const std::string> uris, FileSystem& file_system,
                                                        const std::stop_token& stop_token);

}  // namespace cairn
