#include "renderer/content/content_drawer.h"

namespace cairn {

std::vector<std::unique_ptr<ContentDrawer>> make_content_drawers() {
    std::vector<std::unique_ptr<ContentDrawer>> drawers;
    for (const auto make_drawer : {make_point_drawer, make_voxel_drawer}) drawers.push_back(make_drawer());
    return drawers;
}

Rgb get_level_color(int level) {
    constexpr int first_unnamed_class = 64;
    return get_class_palette()[static_cast<std::uint8_t>(first_unnamed_class + level)];
}

}  // namespace cairn
