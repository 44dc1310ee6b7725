#include "renderer/pick.h"

#include <glm/matrix.hpp>

#include <algorithm>

namespace cairn {
namespace {

/// Fog is picked only if its accumulated opacity reaches these thresholds.
constexpr double min_fog_opacity_over_surface = 0.5;
constexpr double min_fog_opacity_over_background = 0.02;

struct Ray {
    glm::dvec3 start;
    glm::dvec3 direction;  ///< Displacement per unit of depth.

    /// Returns the ray through the center of `pixel`, in the source space of `local_to_world`.
    static Ray from_pixel(const View& view, const glm::ivec2& pixel, const glm::dmat4& local_to_world) {
        const auto [start, world_direction] = view.get_ray(glm::dvec2(pixel) + 0.5 - glm::dvec2(view.size) * 0.5);
        const glm::dmat3 world_to_local = glm::inverse(glm::dmat3(local_to_world));
        return {world_to_local * (start - glm::dvec3(local_to_world[3])), world_to_local * world_direction};
    }

    Interval intersect_box(const Box& box) const {
        const glm::dvec3 min_corner_depths = (box.min - start) / direction;
        const glm::dvec3 max_corner_depths = (box.max - start) / direction;
        const glm::dvec3 entry_depths = glm::min(min_corner_depths, max_corner_depths);
        const glm::dvec3 exit_depths = glm::max(min_corner_depths, max_corner_depths);
        return {std::max({entry_depths.x, entry_depths.y, entry_depths.z}),
                std::min({exit_depths.x, exit_depths.y, exit_depths.z})};
    }
};

/// Returns the depth at which `ray` hits the front side of quad `index`, or nullopt.
std::optional<double> intersect_quad(const Faces& faces, std::uint32_t index, const Ray& ray) {
    const double winding_sign = glm::determinant(faces.local_to_world) < 0 ? -1 : 1;
    const glm::dvec3 first_corner = faces.get_corner(0, index);
    for (const std::size_t corner_index : {1U, 2U}) {
        const glm::dmat3 axes(faces.get_corner(corner_index, index) - first_corner,
                              faces.get_corner(corner_index + 1, index) - first_corner, -ray.direction);
        if (!(glm::determinant(axes) * winding_sign > 0)) continue;
        const glm::dvec3 solution = glm::inverse(axes) * (ray.start - first_corner);
        if (std::min({solution.x, solution.y, 1 - solution.x - solution.y}) > -1e-9) return solution.z;
    }
    return std::nullopt;
}

/// Returns true for a dot whose neighbors are too far away on screen to form a line with it.
bool is_isolated(const DrawItem& item, std::uint32_t index, float range_width, const Splat& splat) {
    constexpr float max_line_radius_pixels = 32;
    if (!item.shapes || !item.shapes->shapes[index].is_dot()) return false;
    const float radius = range_width * PointShape::decode_width(item.shapes->shapes[index].get_width_code());
    return radius > max_line_radius_pixels * splat.pixel_length;
}

/// Follows the rasterization rules in projection.h.
class SurfacePicker {
public:
    /// A point within `tolerance_pixels` of `pixel` counts as covering it. With a tolerance, isolated points are
    /// ignored.
    SurfacePicker(const glm::ivec2& pixel, int radius, float tolerance_pixels)
        : pixel_(pixel),
          radius_(static_cast<float>(radius)),
          tolerance_pixels_(tolerance_pixels),
          best_distance_pixels_(radius_) {}

    void search(const DrawList& list) {
        rules_ = make_raster_rules(list, {{0, 0}, list.view.size}, 1);

        for (const std::vector<DrawItem>* items : {&list.items, &list.quads}) {
            for (const DrawItem& item : *items) search(item, list.view);
        }
    }

    std::optional<PickHit> get_hit() const {
        if (best_item_ == nullptr) return std::nullopt;
        const DrawItem& item = *best_item_;
        const ElementLocation location = item.node != nullptr
                                             ? item.node->content->locate_element(*item.block, best_index_)
                                             : ElementLocation{item.block->get_exact_position(best_index_)};
        return PickHit{item.tree, item.style, item.node, location.position, location.cell};
    }

    std::optional<glm::dvec3> get_surface_position(const View& view) const {
        if (best_item_ == nullptr) return std::nullopt;
        return view.unproject(glm::dvec2(best_pixel_) + 0.5, best_surface_depth_);
    }

    /// Returns the depth of the hit that covers `pixel_`, or infinity if there is none.
    double get_covering_depth() const { return best_distance_pixels_ == 0 ? best_depth_ : Interval{}.low; }

private:
    void search(const DrawItem& item, const View& view) {
        if (item.ranges.empty()) return;
        const BlockProjection projection = project_block(item, view);
        const float max_width =
            std::ranges::max(item.ranges, {}, &PointRange::width).width * (item.faces != nullptr ? 3.0F : 1.0F);
        const Ray ray = item.faces != nullptr
                            ? Ray::from_pixel(view.to_local(item.rotation), pixel_, item.faces->local_to_world)
                            : Ray{};
        const PointSizing& sizing = rules_.get_sizing(item);
        auto range = item.ranges.begin();
        for (std::uint32_t chunk_start = 0; chunk_start < item.block->count; chunk_start += points_per_chunk) {
            const std::uint32_t chunk_index = chunk_start / points_per_chunk;
            if (!may_intersect(item.block->chunk_bounds[chunk_index], projection, sizing,
                               get_max_scaled_size(item, chunk_index, max_width, sizing)))
                continue;
            for (std::uint32_t index = chunk_start; index < chunk_start + points_per_chunk; ++index) {
                while (range != item.ranges.end() && range->last <= index) ++range;
                if (range == item.ranges.end()) return;
                if (index < range->first) continue;
                if (item.faces == nullptr) {
                    test_point(item, index, projection, range->width);
                } else if (const std::optional<double> depth = intersect_quad(*item.faces, index, ray)) {
                    update_hit(item, index, pixel_, *depth, *depth);
                }
            }
        }
    }

    bool may_intersect(const ChunkBounds& bounds, const BlockProjection& projection, const PointSizing& sizing,
                       float scaled_size) const {
        const glm::vec3 half_extent = glm::vec3(bounds.max - bounds.min) * 0.5F;
        const glm::vec4 center(glm::vec3(bounds.min - projection.origin) + half_extent, 1);
        const auto project_extent = [&](const glm::vec4& row) {
            return glm::dot(glm::abs(glm::vec3(row)), half_extent);
        };
        const glm::vec4 divisor = rules_.is_orthographic ? glm::vec4(0, 0, 0, 1) : projection.rows[2];
        const float max_depth = std::max(glm::dot(divisor, center) + project_extent(divisor), 0.0F);
        const float margin = scaled_size / 2 + (radius_ + sizing.max_dot_size / 2 + 3) * max_depth;
        return std::ranges::all_of(std::array{0, 1}, [&](int axis) {
            const glm::vec4 plane = projection.rows[static_cast<std::size_t>(axis)] +
                                    divisor * (rules_.center[axis] - static_cast<float>(pixel_[axis]));
            return std::abs(glm::dot(plane, center)) <= project_extent(plane) + margin;
        });
    }

    void test_point(const DrawItem& item, std::uint32_t index, const BlockProjection& projection, float width) {
        const std::optional<Splat> splat = Splat::from_point(item, index, width, projection, rules_);
        if (!splat) return;
        glm::vec2 pixel = glm::clamp(glm::vec2(pixel_), splat->get_corner(), splat->get_corner() + (splat->size - 1));
        if (glm::distance(pixel, glm::vec2(pixel_)) > radius_) return;
        if (tolerance_pixels_ > 0 && is_isolated(item, index, width, *splat)) return;
        // The square's nearest pixel may be outside a round point, whose rim is then a few steps toward its center.
        const glm::vec2 center = splat->position - 1.0F;
        for (glm::vec2 position = pixel; glm::distance(pixel, glm::vec2(pixel_)) <= radius_;
             pixel = glm::round(position)) {
            if (const std::optional<SplatFragment> fragment = splat->get_fragment(pixel)) {
                update_hit(item, index, pixel, fragment->tested_depth, fragment->written_depth);
                return;
            }
            if (glm::distance(position, center) < 0.5F) return;
            position += 0.5F * glm::normalize(center - position);
        }
    }

    void update_hit(const DrawItem& item, std::uint32_t index, const glm::vec2& covered_pixel, double depth,
                    double surface_depth) {
        const float offset_pixels = glm::distance(covered_pixel, glm::vec2(pixel_));
        const float distance_pixels = offset_pixels <= tolerance_pixels_ ? 0 : offset_pixels;
        const bool is_in_front = rules_.is_orthographic || depth > rules_.depth_unit;
        if (!is_in_front || !(distance_pixels < best_distance_pixels_ ||
                              (distance_pixels == best_distance_pixels_ && depth < best_depth_)))
            return;
        best_distance_pixels_ = distance_pixels;
        best_depth_ = depth;
        best_surface_depth_ = surface_depth;
        best_item_ = &item;
        best_index_ = index;
        best_pixel_ = covered_pixel;
    }

    glm::ivec2 pixel_;
    float radius_;
    float tolerance_pixels_;
    RasterRules rules_;
    const DrawItem* best_item_ = nullptr;
    std::uint32_t best_index_ = 0;
    glm::vec2 best_pixel_{0};  ///< The pixel of the best point that is closest to `pixel_`.
    float best_distance_pixels_;
    double best_depth_ = Interval{}.low;  ///< As tested by the rasterizers.
    double best_surface_depth_ = 0;
};

struct FogStep {
    double depth;
    double optical_depth;
    PickHit hit;
};

void march_fog_octant(const CutNode& cut_node, const Ray& ray, const Interval& visible_depths, double density,
                      std::vector<FogStep>& steps) {
    constexpr double step_voxels = 0.5;
    const Fog& fog = cut_node.block->fog;
    const VoxelBox& box = fog.octant_bounds[cut_node.octant];
    if (box.empty()) return;
    const Interval box_depths = ray.intersect_box(to_continuous_box(box));
    const double step = step_voxels / glm::length(ray.direction);
    const double first_depth = std::max(box_depths.low, visible_depths.low) + step / 2;

    for (int step_index = 0; first_depth + step_index * step < std::min(box_depths.high, visible_depths.high);
         ++step_index) {
        const double depth = first_depth + step_index * step;
        const Coord voxel = glm::clamp(Coord(glm::floor(ray.start + ray.direction * depth)), box.min, box.max);
        const double sqrt_density = fog.texels[fog.box.get_linear_index(voxel)] / 255.0;
        if (sqrt_density == 0) continue;
        steps.push_back(
            {depth,
             sqrt_density * sqrt_density * fog.relative_peak_density * fog.extinction * density * step_voxels,
             {cut_node.tree, cut_node.style, cut_node.node,
              cut_node.block->local_to_world * glm::dvec4(glm::dvec3(voxel) + 0.5, 1), voxel}});
    }
}

std::optional<PickHit> pick_fog(const Frame& frame, const glm::ivec2& pixel, double surface_depth) {
    const View& view = frame.opaque.view;
    std::vector<FogStep> steps;
    for (const CutNode& cut_node : frame.fog.octants) {
        march_fog_octant(cut_node,
                         Ray::from_pixel(view.to_local(cut_node.rotation), pixel, cut_node.block->local_to_world),
                         {view.is_orthographic ? Interval{}.high : 0, surface_depth}, frame.fog.density, steps);
    }
    std::ranges::sort(steps, {}, &FogStep::depth);
    double total_optical_depth = 0;
    for (FogStep& step : steps) step.optical_depth = total_optical_depth += step.optical_depth;
    const double opacity = 1 - std::exp(-total_optical_depth);
    if (opacity < (std::isfinite(surface_depth) ? min_fog_opacity_over_surface : min_fog_opacity_over_background))
        return std::nullopt;
    return std::ranges::lower_bound(steps, -std::log(1 - opacity / 2), {}, &FogStep::optical_depth)->hit;
}

double compute_depth(const PickHit& hit, const View& view) {
    return view.to_view_space(hit.tree->get_rotation() * hit.position).z;
}

std::optional<PickHit> pick_with_tolerance(const Frame& frame, const glm::ivec2& pixel, int radius,
                                           float tolerance_pixels) {
    SurfacePicker picker(pixel, radius, tolerance_pixels);
    picker.search(frame.opaque);
    picker.search(frame.translucent);
    const std::optional<PickHit> fog_hit = pick_fog(frame, pixel, picker.get_covering_depth());
    return fog_hit ? fog_hit : picker.get_hit();
}

}  // namespace

std::optional<PickHit> pick_pixel(const Frame& frame, const glm::ivec2& pixel, int radius) {
    return pick_with_tolerance(frame, pixel, radius, 0);
}

std::optional<PickHit> pick_with_edge_snapping(const Frame& frame, const glm::ivec2& pixel, int radius) {
    // A continuous surface exceeds this slope only when viewed within a few degrees of edge-on.
    constexpr double max_surface_slope = 10;
    const std::optional<PickHit> direct_hit = pick_pixel(frame, pixel, radius);
    if (!direct_hit) return direct_hit;
    const float tolerance_pixels = static_cast<float>(radius) / 3;
    const PickHit front_hit = pick_with_tolerance(frame, pixel, radius, tolerance_pixels).value_or(*direct_hit);
    const View& view = frame.opaque.view;
    const double depth = compute_depth(front_hit, view);
    const double depth_gap_pixels = (compute_depth(*direct_hit, view) - depth) * view.get_pixels_per_unit(depth);
    return depth_gap_pixels > max_surface_slope * tolerance_pixels ? front_hit : direct_hit;
}

std::optional<glm::dvec3> pick_surface_position(const Frame& frame, const glm::ivec2& pixel, int radius) {
    const auto pick_position = [&](const glm::ivec2& center, int search_radius) {
        SurfacePicker picker(center, search_radius, 0);
        picker.search(frame.opaque);
        return picker.get_surface_position(frame.opaque.view);
    };
    std::optional<glm::dvec3> position = pick_position(pixel, radius);
    if (frame.opaque.quads.empty()) return position;

    // A ray finds a quad only at its own pixel, so cast more rays on two rings around `pixel`.
    for (const int offset : {radius / 3, radius}) {
        for (const glm::ivec2 direction :
             {glm::ivec2(0, -1), {0, 1}, {-1, 0}, {1, 0}, {-1, -1}, {1, -1}, {-1, 1}, {1, 1}}) {
            if (!position) position = pick_position(pixel + direction * offset, 0);
        }
    }
    return position;
}

std::optional<double> pick_center_depth(const Frame& frame) {
    const View& view = frame.opaque.view;
    const std::optional<PickHit> hit = pick_pixel(frame, view.size / 2, view.size.y / 16);
    return hit ? std::optional(compute_depth(*hit, view)) : std::nullopt;
}

}  // namespace cairn
