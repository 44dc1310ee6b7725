#include "app/engine/scene/frame_builder.h"

#include "app/engine/scene/scene.h"

#include <glm/trigonometric.hpp>

#include <algorithm>
#include <cmath>

namespace cairn {
namespace {

std::vector<Outline> make_node_outlines(const Selection& selection) {
    std::vector<Outline> outlines;
    for (const SelectedNode& selected_node : selection.nodes) {
        const NodeKey& key = selected_node.node->record.key;
        if (selected_node.node->content) {
            outlines.push_back({selected_node.tree->get_cell(key), get_level_color(static_cast<int>(key.level)),
                                selected_node.tree->get_rotation()});
        }
    }
    return outlines;
}

/// Returns the unit vector toward the sun, along the view's right, up and backward axes.
glm::dvec3 compute_sun_direction(const RenderRequest& request) {
    constexpr double upper_left_degrees = 315;
    const Settings& settings = request.settings;
    const double azimuth = glm::radians(settings.is_sun_automatic ? upper_left_degrees : settings.sun_azimuth_degrees);
    const double elevation = glm::radians(settings.sun_elevation_degrees);
    const glm::dvec3 direction(std::cos(elevation) * glm::dvec2(std::sin(azimuth), std::cos(azimuth)),
                               std::sin(elevation));
    if (settings.is_sun_automatic) return direction;
    const View view = request.get_view();
    return request.camera.level_axes * direction * glm::dmat3(view.right, view.up, -view.forward);
}

Lighting make_lighting(const RenderRequest& request, bool has_unlit_points, bool uses_stored_colors) {
    // Photographic colors already contain light and shadow.
    constexpr double stored_color_light_factor = 0.7;
    const Settings& settings = request.settings;
    const double factor = settings.uses_eye_dome && has_unlit_points ? 1 : 0;
    const double light_factor = factor * (uses_stored_colors ? stored_color_light_factor : 1);
    return {.eye_dome_strength = factor * settings.eye_dome_strength,
            .eye_dome_radius = std::max(1, static_cast<int>(std::lround(request.pixel_scale))),
            .background = parse_rgb(settings.background),
            .tone = settings.get_tone(),
            .relief_strength = light_factor * settings.relief_strength,
            .occlusion_strength = light_factor * settings.occlusion_strength,
            .sun_direction = compute_sun_direction(request),
            .neutral_light = std::sin(glm::radians(settings.sun_elevation_degrees))};
}

}  // namespace

Frame FrameBuilder::build_frame(const RenderRequest& request, const Scene& scene, const Selection& selection,
                                std::uint64_t max_measured_point_count) {
    const Settings& settings = request.settings;
    const DrawOptions options{request.get_view(),
                              settings.fog_density,
                              &std::ranges::find(get_fog_maps(), settings.fog_color_map, &ColorMap::name)->colors,
                              settings.shows_tile_boxes,
                              {request.pixel_scale, settings.is_size_adaptive, max_measured_point_count}};
    colorizer_.begin_frame(scene.get_styled_trees(), request.get_color_scheme());

    FrameGeometry geometry;
    if (settings.shows_node_boxes) geometry.outlines = make_node_outlines(selection);
    for (const std::unique_ptr<ContentDrawer>& drawer : drawers_) drawer->append_geometry(selection, options, geometry);

    PointSize point_size{std::nullopt, settings.point_scale, request.pixel_scale, settings.point_shape == "circle"};
    if (!settings.is_size_adaptive) point_size.fixed_pixels = settings.point_size * request.pixel_scale;
    Frame frame;
    frame.is_complete = geometry.opaque.is_complete;
    frame.opaque = make_draw_list(std::move(geometry.opaque), colorizer_, options.view, point_size);
    frame.opaque.should_blend = settings.is_high_quality && geometry.has_unlit_points;
    frame.translucent = make_draw_list(std::move(geometry.translucent), colorizer_, options.view, point_size);
    frame.fog = std::move(geometry.fog);
    if (settings.is_antialiased && frame.get_point_count() > 0)
        frame.opaque.samples_per_axis = frame.translucent.samples_per_axis = 2;
    frame.lighting = make_lighting(request, geometry.has_unlit_points, colorizer_.uses_stored_colors());
    frame.outlines = std::move(geometry.outlines);
    frame.node_count = geometry.node_count;
    return frame;
}

}  // namespace cairn
