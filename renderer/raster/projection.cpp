#include "renderer/raster/projection.h"

#include <glm/matrix.hpp>

#include <algorithm>
#include <cmath>

namespace cairn {
namespace {

/// Fraction of the image height. Larger points would occlude too much of the scene.
constexpr float max_adaptive_size_fraction = 1.0F / 3;

/// In pixels. Voxel faces are drawn as quads well below this size.
constexpr float max_voxel_point_size = 8;

/// In logical pixels. With two samples per axis, such a dot touches at most 3 x 3 pixels.
constexpr double max_dot_pixels = 2.5;

/// Smaller points gain nothing from being disks. A draft draws larger points flat too, which is several times faster.
constexpr float max_still_flat_size = 4;

/// Smaller points of a fixed size are square, because a circle would only be fainter.
constexpr double min_fixed_circle_pixels = 3;

PointSizing make_point_sizing(const DrawList& list, const View& view, float samples_per_axis, float max_point_size) {
    const PointSize& point_size = list.point_size;
    PointSizing sizing{
        .pixels_per_width = static_cast<float>(view.focal_pixels * point_size.adaptive_scale),
        .min_size = samples_per_axis,
        .max_size = std::ceil(static_cast<float>(view.size.y) * max_adaptive_size_fraction),
        .max_dot_size = std::floor(samples_per_axis * static_cast<float>(max_dot_pixels * point_size.pixel_scale *
                                                                         point_size.adaptive_scale))};
    bool is_round = point_size.is_round;
    if (point_size.fixed_pixels) {
        const double size = std::max(std::round(*point_size.fixed_pixels), 1.0);
        sizing.min_size = sizing.max_size = static_cast<float>(size) * samples_per_axis;
        sizing.snap_pixels = samples_per_axis;
        is_round = is_round && size >= min_fixed_circle_pixels;
    }
    sizing.min_size = std::min(sizing.min_size, max_point_size);
    sizing.max_size = std::clamp(sizing.max_size, sizing.min_size, max_point_size);
    sizing.max_dot_size = std::clamp(sizing.max_dot_size, sizing.min_size, sizing.max_size);
    if (is_round) sizing.max_flat_size = list.is_draft ? max_octagon_size : max_still_flat_size;
    return sizing;
}

/// Returns the position in `bounds` where rounding errors would be most visible.
glm::dvec3 find_nearest_position(const Box& bounds, const View& view) {
    // Orthographic scale is constant along the view axis, so use the point on that axis nearest to the center of
    // `bounds`.
    const double center_depth = view.is_orthographic ? glm::dot(bounds.get_center() - view.eye, view.forward) : 0;
    return glm::clamp(view.eye + view.forward * center_depth, bounds.min, bounds.max);
}

/// `grid` is the box of cell (0, 0, 0).
BlockProjection project_grid(const OrientedBox& grid, const glm::ivec3& origin, const View& view) {
    const glm::dvec3 eye_offset = grid.origin - view.eye + grid.edges * glm::dvec3(origin);
    const auto make_row = [&](const glm::dvec3& axis) {
        return glm::vec4(axis * grid.edges, glm::dot(axis, eye_offset));
    };
    return {origin,
            {make_row(view.right * view.focal_pixels), make_row(view.up * view.focal_pixels), make_row(view.forward)}};
}

}  // namespace

RasterRules make_raster_rules(const DrawList& list, const Region& region, int samples_per_axis, float max_point_size) {
    RasterRules rules;
    rules.is_orthographic = list.view.is_orthographic;
    View& view = rules.view = list.view;
    view.size *= samples_per_axis;
    view.focal_pixels *= samples_per_axis;
    Box scene_bounds{view.eye, view.eye};
    double min_width = std::numeric_limits<double>::max();
    for (const std::vector<DrawItem>* items : {&list.items, &list.quads}) {
        for (const DrawItem& item : *items) {
            scene_bounds.expand(item.rotation * item.block->bounds.min);
            scene_bounds.expand(item.rotation * item.block->bounds.max);
            if (item.ranges.empty()) continue;
            const double width = item.shapes ? item.block->mean_spacing : item.ranges.front().width;
            if (width > 0) min_width = std::min(min_width, width);
        }
    }

    rules.center = glm::dvec2(view.size) * 0.5 - glm::dvec2(region.origin) + 0.5;
    rules.inverse_focal_pixels = static_cast<float>(1 / view.focal_pixels);
    rules.point_sizing = make_point_sizing(list, view, static_cast<float>(samples_per_axis), max_point_size);
    rules.voxel_sizing = {static_cast<float>(view.focal_pixels), 1,
                          max_voxel_point_size * static_cast<float>(samples_per_axis)};
    // Limit by `min_width` so that a distant outlier does not move the near plane into the data.
    rules.depth_unit = std::ldexp(
        1.0F, std::ilogb(std::max(std::min(scene_bounds.get_diagonal_length() * 0x1p-30, min_width / 4), 1e-20)));
    return rules;
}

std::optional<Splat> Splat::from_point(const DrawItem& item, std::uint32_t index, float width,
                                       const BlockProjection& projection, const RasterRules& rules) {
    const PointSizing& sizing = rules.get_sizing(item);
    const PointShape shape = item.shapes ? item.shapes->shapes[index] : PointShape{PointShape::max_width_code};
    const glm::vec4 cell(item.block->get_cell(index) - projection.origin, 1);
    const float depth = glm::dot(projection.rows[2], cell);
    if (shape.is_hidden() || !(rules.is_orthographic || depth > rules.depth_unit)) return std::nullopt;

    const float scale = rules.is_orthographic ? 1 : 1 / depth;
    width *= PointShape::decode_width(shape.get_width_code());
    const float size = std::clamp(std::ceil(width * sizing.pixels_per_width * scale), sizing.min_size,
                                  shape.is_dot() ? sizing.max_dot_size : sizing.max_size);
    const glm::vec2 offset = glm::vec2(glm::dot(projection.rows[0], cell), glm::dot(projection.rows[1], cell)) * scale;
    Splat splat{offset + rules.center,
                size,
                depth,
                rules.inverse_focal_pixels / scale,
                shape.is_dot(),
                size > sizing.max_flat_size,
                sizing.is_round() ? std::floor((size - 0.5F) / 3) : 0};
    if (const float snap = sizing.snap_pixels; snap > 0)
        splat.position = glm::floor((splat.position - (size + 1 - snap) / 2) / snap) * snap + (size + 1) / 2;
    if (!splat.is_disk) return splat;

    const glm::vec3 normal = shape.get_normal();
    const auto project_normal = [&](std::size_t row) { return glm::dot(glm::vec3(projection.rows[row]), normal); };
    const glm::vec2 lateral = glm::vec2(project_normal(0), project_normal(1)) * rules.inverse_focal_pixels;
    const glm::vec2 ray = offset * (rules.is_orthographic ? 0 : rules.inverse_focal_pixels);
    const float along_ray = project_normal(2) + glm::dot(lateral, ray);
    const float divisor = std::max({std::abs(along_ray), glm::length(lateral) / max_disk_slope, 1e-30F});
    splat.slope = lateral / (along_ray < 0 ? divisor : -divisor);
    splat.elongation = 2.0F * ray + (1 + glm::dot(ray, ray)) * splat.slope;
    return splat;
}

std::optional<SplatFragment> Splat::get_fragment(const glm::vec2& pixel) const {
    if (!is_disk) {
        const glm::vec2 steps = glm::min(pixel - get_corner(), get_corner() + (size - 1) - pixel);
        return steps.x + steps.y >= corner_cut ? std::optional(SplatFragment{depth, depth}) : std::nullopt;
    }
    const glm::vec2 offset = pixel + 1.0F - position;
    const float squared_distance = compute_squared_distance(offset);
    if (squared_distance > size * size / 4) return std::nullopt;
    const float plane_depth = depth + pixel_length * glm::dot(slope, offset);
    return SplatFragment{plane_depth + pixel_length * cone_slope * std::sqrt(squared_distance), plane_depth};
}

float get_max_scaled_size(const DrawItem& item, std::uint32_t chunk_index, float width, const PointSizing& sizing) {
    return width * sizing.pixels_per_width * (item.shapes ? item.shapes->max_chunk_widths[chunk_index] : 1);
}

bool may_cover_region(const DrawItem& item, const RasterRules& rules, const glm::ivec2& region_size) {
    if (item.ranges.empty()) return false;
    if (region_size == rules.view.size) return true;  // Selection has culled the nodes.
    const View view = rules.view.to_local(item.rotation);
    const PointSizing& sizing = rules.get_sizing(item);
    const double max_scaled_size = std::ranges::max(item.ranges, {}, &PointRange::width).width *
                                   sizing.pixels_per_width *
                                   (item.shapes ? std::ranges::max(item.shapes->max_chunk_widths) : 1);
    const double margin = std::max(sizing.min_size, sizing.max_dot_size) / 2 + 3;
    const Box& bounds = item.block->bounds;
    const auto reaches_side = [&](const glm::dvec3& inward_axis, double distance_pixels) {
        const glm::dvec3 normal =
            inward_axis * view.focal_pixels + view.forward * (view.is_orthographic ? 0 : distance_pixels + margin);
        return glm::dot(normal, bounds.get_center() - view.eye) + glm::dot(glm::abs(normal), bounds.size()) / 2 +
                   max_scaled_size / 2 + (view.is_orthographic ? distance_pixels + margin : 0) >=
               0;
    };
    const glm::vec2 far_distances = glm::vec2(region_size) - rules.center;
    return reaches_side(view.right, rules.center.x) && reaches_side(-view.right, far_distances.x) &&
           reaches_side(view.up, rules.center.y) && reaches_side(-view.up, far_distances.y);
}

BlockProjection project_block(const DrawItem& item, const View& view) {
    const View local_view = view.to_local(item.rotation);
    const auto& [origin, step, bits] = item.block->grid;
    const OrientedBox grid{origin, {step.x, 0, 0, 0, step.y, 0, 0, 0, step.z}};
    return project_grid(grid, (find_nearest_position(item.block->bounds, local_view) - origin) / step, local_view);
}

BlockProjection project_corners(const DrawItem& item, const View& view) {
    const View local_view = view.to_local(item.rotation);
    const OrientedBox grid{item.faces->local_to_world * glm::dvec4(-1, -1, -1, 1),
                           glm::dmat3(item.faces->local_to_world) / double{Faces::corner_steps}};
    const glm::dvec3 nearest_offset = find_nearest_position(item.faces->points.bounds, local_view) - grid.origin;
    return project_grid(grid, glm::inverse(grid.edges) * nearest_offset, local_view);
}

std::string make_raster_defines() {
    std::string defines =
        fmt::format("#define IGNORED_DEPTH_BITS {}\n#define WIDTH_CODE_BIAS {}u\n#define DOT_SIZE_CODE {}\n",
                    ignored_depth_bits, PointShape::width_code_bias, dot_size_code);
    for (const auto& [name, value] : {std::pair<const char*, float>{"EMPTY_DEPTH", empty_depth / 2},
                                      {"NEUTRAL_SHADE", Faces::neutral_shade},
                                      {"BLEND_DEPTH_WIDTHS", blend_depth_widths},
                                      {"BLEND_WEIGHT_SCALE", blend_weight_scale},
                                      {"MAX_SPLAT_SIZE", max_splat_size},
                                      {"MAX_DISK_SLOPE", max_disk_slope},
                                      {"CONE_SLOPE", cone_slope}})
        defines += fmt::format("#define {} {:e}\n", name, value);
    return defines;
}

}  // namespace cairn
