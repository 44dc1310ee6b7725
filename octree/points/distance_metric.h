#pragma once

#include "octree/points/cloud_info.h"

namespace cairn {

/// Converts coordinate differences to lengths in one unit: the horizontal unit, or meters for geographic coordinates.
/// Heights with no declared unit are assumed to use that unit.
class DistanceMetric {
public:
    explicit DistanceMetric(const CoordinateSystem& coordinate_system = {});

    /// Returns the per-axis factors that convert coordinate differences near `position` to lengths.
    glm::dvec3 get_scale(const glm::dvec3& position) const;
    glm::dvec3 compute_displacement(const glm::dvec3& start, const glm::dvec3& end) const {
        return (end - start) * get_scale((start + end) / 2.0);
    }

    /// Returns the directions east, north and up at `position`, as columns.
    glm::dmat3 get_level_axes(const glm::dvec3& position) const { return compute_level_axes(up_axis_, position); }
    double get_height(const glm::dvec3& position) const { return compute_height(up_axis_, position); }

    /// Like `compute_displacement`, but the components are east, north and up.
    glm::dvec3 compute_level_displacement(const glm::dvec3& start, const glm::dvec3& end) const {
        return compute_displacement(start, end) * get_level_axes((start + end) / 2.0);
    }

    /// Returns "m", "ft", "US ft", the full name of any other unit, or "units" if the unit is unknown.
    const std::string& get_unit() const { return unit_; }

private:
    enum class HorizontalModel : std::uint8_t { cartesian, geographic, web_mercator };

    HorizontalModel horizontal_model_ = HorizontalModel::cartesian;
    UpAxis up_axis_;
    double height_scale_ = 1;
    std::string unit_;
};

}  // namespace cairn
