#pragma once

#include "loaders/io/subprocess/message_protocol.h"
#include "octree/volume/volume_info.h"
#include "octree/voxels/bit_mask.h"

// Messages from the cairn-vdb decoder process to Cairn.
namespace cairn::vdb {

inline constexpr MessageType grid_name_message = make_custom_message_type(0);  ///< Sent once for each supported grid.
inline constexpr MessageType tile_message = make_custom_message_type(1);
/// Per leaf: a `LeafHeader`, then one `Voxel` for each set bit of `active_mask`.
inline constexpr MessageType leaves_message = make_custom_message_type(2);
inline constexpr MessageType summary_message = make_custom_message_type(3);  ///< The last message.

struct Tile {
    VoxelBox box;
    Voxel value = 0;
};

struct LeafHeader {
    BitMask<512> active_mask;
    Coord origin{};
};

struct GridSummary {
    glm::dmat4 transform{1};
    std::uint32_t grid_index = 0;  ///< Index into the grid names that were sent.
    float band_width = 0;
    VolumeKind kind = VolumeKind::fog;
    bool has_color = true;
};

}  // namespace cairn::vdb
