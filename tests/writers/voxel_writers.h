#pragma once

#include "octree/voxels/coord.h"

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace cairn::test {

/// Builds a MagicaVoxel file. Color index 1 is red, 2 green, 3 blue and 4 white.
class VoxFileBuilder {
public:
    /// `get_color_index` returns 0 for an empty voxel. Model indices start at 0.
    VoxFileBuilder& add_model(const Coord& size, const std::function<int(const Coord&)>& get_color_index);
    VoxFileBuilder& add_transform(int node_id, int child_id, const Coord& translation, int rotation = 4,
                                  int layer_id = -1, bool is_hidden = false);
    VoxFileBuilder& add_group(int node_id, const std::vector<int>& child_ids);
    VoxFileBuilder& add_shape(int node_id, int model_index);
    VoxFileBuilder& hide_layer(int layer_id);
    VoxFileBuilder& add_glass_material(int color_index);

    std::string serialize() const;

private:
    VoxFileBuilder& append_chunk(const std::string& type, const std::string& content);

    std::string chunks_;
};

/// Returns the block name at a position in Minecraft coordinates, or an empty string for air.
using BlockNameFunction = std::function<std::string(const Coord&)>;

std::string make_schem_file(int version, const Coord& size, const BlockNameFunction& get_block_name,
                            const Coord& offset = {});

struct RegionOptions {
    int compression_type = 2;  ///< 1 gzip, 2 zlib, 3 none, 4 LZ4.
    bool use_string_palette = false;
    bool use_pre_1_18_layout = false;
};

/// Returns a region file that contains `chunks` (x, z), with sections from y = -16 to 31.
std::string make_region_file(const std::vector<std::pair<int, int>>& chunks, const BlockNameFunction& get_block_name,
                             const RegionOptions& options = {});

/// Writes a gzip header if `use_gzip_header` is true, otherwise a zlib header.
std::string compress_deflate(const std::string& bytes, bool use_gzip_header);

}  // namespace cairn::test
