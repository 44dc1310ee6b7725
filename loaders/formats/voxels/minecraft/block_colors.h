#pragma once

#include "octree/volume/volume_info.h"

#include <string_view>

namespace cairn {

/// Returns the voxel for a `name` such as "minecraft:oak_log[axis=y]", or 0 for air. An unknown block gets a color
/// hashed from `name`.
Voxel get_block_by_name(std::string_view name);

/// Minecraft's (x, y, z) is stored as the voxel (x, z, y) and displayed at (x, -z, y): Z is up, and north is +Y.
VolumeStyle make_minecraft_style();

}  // namespace cairn
