#pragma once

/// The WGS 84 ellipsoid, in meters. For display and local measurement, the difference to other datums is negligible.
namespace cairn::wgs84 {

inline constexpr double equatorial_radius = 6'378'137;
inline constexpr double eccentricity_squared = 0.00669437999014;

}  // namespace cairn::wgs84
