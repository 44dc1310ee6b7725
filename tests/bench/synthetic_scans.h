#pragma once

#include "support/point_cloud.h"

namespace cairn::test {

/// A point cloud generator, and the camera arguments for a typical view of its output.
struct SyntheticScan {
    std::string_view name;
    PointCloud (*generate)(std::size_t point_count);
    std::vector<std::string> camera_arguments;
};

std::span<const SyntheticScan> get_synthetic_scans();

}  // namespace cairn::test
