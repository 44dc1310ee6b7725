#include "app/gui/state/walker.h"

#include "app/engine/scene/scene.h"

#include <algorithm>
#include <cmath>

namespace cairn {
namespace {

constexpr double default_eye_height_meters = 1.7;
constexpr double eye_lag_time_constant_seconds = 0.1;
constexpr int max_substep_count = 32;

// In multiples of the eye height.
constexpr double substep_length = 0.25;
constexpr double max_step_height = 0.25;
constexpr double max_distance_per_sampling = 0.5;
constexpr double surface_clearance = 0.5;
constexpr double min_eye_lag = 0.002;

/// Data without a unit is assumed to be in meters, unless a person would not fit in it.
double compute_eye_height(const CoordinateSystem& system, const Box& bounds) {
    for (const LengthUnit* unit : {&system.vertical_unit, &system.horizontal_unit}) {
        if (unit->meters_per_unit > 0) return default_eye_height_meters / unit->meters_per_unit;
    }
    const double size = bounds.empty() ? 0 : bounds.get_diagonal_length();
    return size > 0 ? std::min(default_eye_height_meters, size / 3) : default_eye_height_meters;
}

double get_max_voxel_size(const Scene& scene) {
    double max_size = 0;
    for (const Tree* tree : scene.get_visible_trees())
        max_size = std::max(max_size, tree->get_info().get_element_size());
    return max_size;
}

}  // namespace

Walker::Walker(const Scene& scene, const Camera& camera, const glm::dvec3& focus) : level_axes_(camera.level_axes) {
    Box bounds;
    for (const glm::dvec3& point : scene.get_focus_points()) bounds.expand(point * level_axes_);
    eye_height_ = compute_eye_height(scene.get_coordinate_system(), bounds);

    const glm::dvec3 eye = camera.get_eye() * level_axes_;
    const glm::dvec3 floor_position = eye - glm::dvec3(0, 0, eye_height_);
    const Box walkable_bounds{bounds.min, bounds.max + glm::dvec3(0, 0, 2 * eye_height_)};
    if (bounds.empty() || walkable_bounds.contains(eye)) {
        floor_position_ = floor_position;
        placement_ = {eye, FloorSearch::below};
    } else {
        floor_position_ = glm::clamp(focus * level_axes_, bounds.min, bounds.max);
        // The lowest floor of solid voxels would be in a cave.
        placement_ = {{floor_position_.x, floor_position_.y, bounds.max.z},
                      get_max_voxel_size(scene) > 0 ? FloorSearch::below : FloorSearch::lowest};
    }
}

FloorColumn Walker::get_floor_column() const {
    return {level_axes_ * floor_position_, (max_floor_search_radius + max_distance_per_sampling) * eye_height_,
            level_axes_};
}

void Walker::scale_eye_height(double factor) {
    constexpr double min_eye_height = 1e-6;
    constexpr double max_eye_height = 1e7;
    eye_height_ = std::clamp(eye_height_ * factor, min_eye_height, max_eye_height);
}

void Walker::go_to_point(const glm::dvec3& surface_point) {
    const glm::dvec3 point = surface_point * level_axes_;
    const glm::dvec2 offset(point - floor_position_);
    const double distance = glm::length(offset);
    const double clearance = surface_clearance * eye_height_;
    if (distance > clearance) floor_position_ += glm::dvec3(offset * (1 - clearance / distance), 0);
    // A point above the eye may be on the ceiling.
    const double search_height = point.z > floor_position_.z + eye_height_ ? point.z - clearance : point.z;
    placement_ = {{floor_position_.x, floor_position_.y, search_height}, FloorSearch::below};
    sampled_revision_.reset();
}

void Walker::update(Scene& scene, const RenderRequest& request, double elapsed_seconds) {
    if (pending_offset_ != glm::dvec2(0)) placement_.reset();
    // Without new input or a placement, the height is final. Otherwise, each load could move the eye a little.
    if (pending_offset_ != glm::dvec2(0) || (placement_ && sampled_revision_ != scene.get_revision())) {
        const double previous_height = floor_position_.z;
        follow_floor(scene, request);
        eye_lag_ += previous_height - floor_position_.z;
        sampled_revision_ = scene.get_revision();
    }
    eye_lag_ *= std::exp(-elapsed_seconds / eye_lag_time_constant_seconds);
    if (std::abs(eye_lag_) < min_eye_lag * eye_height_) eye_lag_ = 0;
}

void Walker::follow_floor(Scene& scene, const RenderRequest& request) {
    // A long movement is divided into substeps, so that the result does not depend on the frame rate.
    const glm::dvec2 offset = std::exchange(pending_offset_, glm::dvec2(0));
    const auto substep_count = static_cast<int>(
        std::clamp(std::ceil(glm::length(offset) / (substep_length * eye_height_)), 1.0, double{max_substep_count}));
    const double step_height = std::max(max_step_height * eye_height_, 1.1 * get_max_voxel_size(scene));
    std::vector<glm::dvec3> points;
    glm::dvec2 sampled_position(0);
    for (int substep_index = 0; substep_index < substep_count; ++substep_index) {
        floor_position_ += glm::dvec3(offset / static_cast<double>(substep_count), 0);
        if (substep_index == 0 ||
            glm::distance(glm::dvec2(floor_position_), sampled_position) > max_distance_per_sampling * eye_height_) {
            points = floor_sampler_.collect_points(scene, request, get_floor_column());
            sampled_position = floor_position_;
        }
        const FloorPlacement start = placement_.value_or(FloorPlacement{floor_position_, FloorSearch::within_step});
        floor_position_.z = find_floor_height(points, {start.position, start.search, eye_height_, step_height})
                                .value_or(floor_position_.z);
    }
}

}  // namespace cairn
