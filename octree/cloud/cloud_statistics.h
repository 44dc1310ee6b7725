#pragma once

#include "octree/cloud/point_source.h"
#include "octree/reader/point_reader.h"

namespace cairn {

struct CloudStatistics {
    std::uint64_t point_count = 0;
    Box bounds;
    std::optional<glm::dvec3> mean_position;
    std::optional<glm::dvec3> mean_rgb;  ///< 0 to 255, as displayed.
    /// One for each unreadable page, node or chunk; their points are not counted.
    Diagnostics diagnostics;
};

/// Returns the point count and bounds from the headers. Missing values are computed from the data.
CloudStatistics get_header_statistics(const PointSource& source);
CloudStatistics get_header_statistics(const PointReader& reader);

/// Decodes every point.
CloudStatistics compute_statistics(const PointSource& source);
CloudStatistics compute_statistics(const PointReader& reader);

}  // namespace cairn
