#pragma once

#include "app/engine/scene/render_request.h"

namespace cairn {

/// Converts between source coordinates and `OverlayPainter` coordinates in double precision.
class Projector {
public:
    Projector(const RenderRequest& request, const glm::dvec3& axis_scale);

    glm::dvec2 get_viewport_size() const { return viewport_size_; }
    const View& get_view() const { return view_; }
    const glm::dvec3& get_axis_scale() const { return axis_scale_; }

    /// Returns `std::nullopt` if `point` is outside the image.
    std::optional<glm::dvec2> project(const glm::dvec3& point) const;

    /// Returns the segment clipped to the image.
    std::optional<std::array<glm::dvec2, 2>> project(const glm::dvec3& segment_start,
                                                     const glm::dvec3& segment_end) const;

    /// Intersects the ray through `pixel` with the plane through `point`. `normal`, like the directions and lengths
    /// below, is in axis-scaled scene space.
    std::optional<glm::dvec3> intersect_plane(const glm::dvec2& pixel, const glm::dvec3& point,
                                              const glm::dvec3& normal) const;

    /// Unprojects `pixel` onto the plane through `point` with the unit vector `normal`, or onto the view plane through
    /// `point` if that plane is nearly edge-on.
    std::optional<glm::dvec3> unproject_near_point(const glm::dvec2& pixel, const glm::dvec3& point,
                                                   const glm::dvec3& normal = {0, 0, 1}) const;

    /// Returns the unit direction from the camera to `point`.
    glm::dvec3 get_view_direction(const glm::dvec3& point) const;
    double get_pixel_length(const glm::dvec3& point) const;

private:
    /// Returns x and y relative to the image center, before division by the third component.
    glm::dvec3 to_homogeneous(const glm::dvec3& point) const;

    View view_;
    glm::dvec3 axis_scale_;
    glm::dvec2 viewport_size_;
    double focal_length_;
};

}  // namespace cairn
