#include "app/gui/state/cursor_probe.h"

#include "app/engine/scene/scene.h"
#include "app/engine/settings/quantity.h"

#include <algorithm>
#include <cmath>

namespace cairn {
namespace {

/// Layers can differ in rotation and axis scale, so the conversion uses the tree whose extent is nearest.
std::optional<CursorProbe::Coordinates> format_source_position(const glm::dvec3& scene_position, const Scene& scene,
                                                               const View& view) {
    const std::vector<Tree*> trees = scene.get_visible_trees();
    if (trees.empty()) return std::nullopt;
    const Tree& tree = *std::ranges::min(trees, {}, [&](const Tree* candidate) {
        const glm::dvec3 position = scene_position * candidate->get_rotation();
        const Box& extent = candidate->get_extent();
        return glm::distance(position, glm::min(glm::max(position, extent.min), extent.max));
    });
    const glm::dvec3 position = scene_position * tree.get_rotation() / tree.get_axis_scale();
    const double pixel_length = 1 / view.get_pixels_per_unit(view.to_view_space(scene_position).z);
    CursorProbe::Coordinates coordinates;
    for (const int axis : {0, 1, 2}) {
        const double step =
            std::pow(10, std::min(std::floor(std::log10(pixel_length / tree.get_axis_scale()[axis])), 0.0));
        // Rounding first avoids "-0.00".
        coordinates[static_cast<std::size_t>(axis)] = format_to_step(std::round(position[axis] / step) * step, step);
    }
    return coordinates;
}

}  // namespace

void CursorProbe::update(const Scene& scene, const RenderRequest& request, std::uint64_t drawn_point_count,
                         const SurfacePickFunction& pick_surface) {
    const View view = request.get_view();
    const bool has_view_changed = std::exchange(previous_view_, view) != view;
    if (!pixel_ || has_view_changed) {
        last_pick_.reset();
        coordinates_.reset();
        return;
    }
    const PickInputs inputs{*pixel_, scene.get_revision(), drawn_point_count};
    if (std::exchange(last_pick_, inputs) == inputs) return;
    const std::optional<glm::dvec3> position = pick_surface(*pixel_);
    coordinates_ = position ? format_source_position(*position, scene, view) : std::nullopt;
}

}  // namespace cairn
