#pragma once

#include "octree/core/box.h"
#include "octree/select/view.h"

#include <optional>
#include <string_view>

namespace cairn {

/// Camera orientation in radians, relative to `Camera::level_axes`. At zero the camera looks horizontally along +Y.
/// Positive `yaw` rotates counterclockwise, and positive `pitch` upward.
struct Orientation {
    double yaw = 0;
    double pitch = 0;

    /// `name` is "top", "front", "side" or "iso". Returns nullopt for any other value.
    static std::optional<Orientation> from_name(std::string_view name);

    bool operator==(const Orientation&) const = default;
};

struct Projection {
    double fov_degrees = 60;  ///< Vertical field of view.
    /// An orthographic projection has the scale of the perspective projection at the camera target.
    bool is_orthographic = false;

    /// Returns the projection that covers `fraction` of the image height at the same scale.
    Projection with_cropped_height(double fraction) const;

    bool operator==(const Projection&) const = default;
};

/// An orbit camera that never rolls.
struct Camera {
    glm::dvec3 target{0};
    double distance = 1;
    Orientation orientation{0.6, -0.55};
    /// The scene directions of the X, Y and Z axes that `orientation` refers to. The last column is up.
    glm::dmat3 level_axes{1};

    static Camera from_eye_and_target(const glm::dvec3& eye, const glm::dvec3& target,
                                      const glm::dmat3& level_axes = glm::dmat3(1));

    /// Returns `start` for a `fraction` of 0, and `end` for 1. The result has the `level_axes` of `end`.
    static Camera interpolate(const Camera& start, const Camera& end, double fraction);

    glm::dvec3 get_forward() const;
    glm::dvec3 get_right() const;
    glm::dvec3 get_eye() const { return target - get_forward() * distance; }
    View make_view(const Projection& projection, const glm::ivec2& image_size) const;

    /// Sets `target` and `distance` so that `points` fill the image. Keeps `orientation`.
    void fit_points(std::span<const glm::dvec3> points, const Projection& projection, const glm::ivec2& image_size);

    /// Sets `distance` so that all `points` are inside the image. Keeps `orientation` and `target`.
    void fit_distance(std::span<const glm::dvec3> points, const Projection& projection, const glm::ivec2& image_size);

    /// Moves `target` along the view axis to `depth` from the eye. The rendered image does not change.
    void set_target_depth(double depth, const Projection& projection);

    /// `orbit` and `zoom` keep the screen position of `pivot` fixed.
    void orbit(const glm::dvec3& pivot, const Orientation& rotation);
    void zoom(const glm::dvec3& pivot, double distance_factor);

    bool operator==(const Camera&) const = default;
};

}  // namespace cairn
