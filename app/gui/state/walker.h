#pragma once

#include "app/gui/state/floor_sampler.h"
#include "app/gui/state/floor_search.h"

namespace cairn {

/// Moves an eye horizontally at a constant height above the floor. Positions are in scene space.
class Walker {
public:
    /// Starts under the eye of `camera` if that is within the data, and otherwise at `focus`: on the lowest floor of
    /// points, or on top of voxels.
    Walker(const Scene& scene, const Camera& camera, const glm::dvec3& focus);

    glm::dvec3 get_eye() const { return level_axes_ * (floor_position_ + glm::dvec3(0, 0, eye_height_ + eye_lag_)); }
    double get_eye_height() const { return eye_height_; }
    const glm::dmat3& get_level_axes() const { return level_axes_; }

    /// Returns the region whose points `update` needs.
    FloorColumn get_floor_column() const;

    /// Returns true while the eye is still approaching its height after a change of the floor.
    bool is_adjusting_height() const { return eye_lag_ != 0; }

    /// The next `update` applies the horizontal part of `offset`.
    void add_movement(const glm::dvec3& offset) { pending_offset_ += glm::dvec2(offset * level_axes_); }
    void scale_eye_height(double factor);

    /// Moves to the floor just in front of `surface_point`.
    void go_to_point(const glm::dvec3& surface_point);

    void update(Scene& scene, const RenderRequest& request, double elapsed_seconds);

private:
    /// A search for the floor, which is repeated as points load until the walker moves.
    struct FloorPlacement {
        glm::dvec3 position{0};
        FloorSearch search = FloorSearch::below;
    };

    void follow_floor(Scene& scene, const RenderRequest& request);

    glm::dmat3 level_axes_;
    glm::dvec3 floor_position_{0};  ///< Coordinates along `level_axes_`, as are `pending_offset_` and `placement_`.
    glm::dvec2 pending_offset_{0};
    std::optional<FloorPlacement> placement_;
    double eye_height_ = 1;
    double eye_lag_ = 0;  ///< The part of a change in floor height that the eye has yet to follow, negated.
    std::optional<std::uint64_t> sampled_revision_;
    FloorSampler floor_sampler_;
};

}  // namespace cairn
