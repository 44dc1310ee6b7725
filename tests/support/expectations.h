#pragma once

#include "support/point_cloud.h"
#include "support/process.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace cairn::test {

inline std::string format_point(const glm::dvec3& point) {
    return fmt::format("{},{},{}", point.x, point.y, point.z);
}

inline Arguments make_camera_arguments(const glm::dvec3& eye, const glm::dvec3& target) {
    return {"--eye", format_point(eye), "--target", format_point(target)};
}

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

inline ProcessResult run_cairn_scan(const Arguments& arguments, const Arguments& environment = {}) {
    return run_cairn(Arguments{"info", "--scan", "--json"} + arguments, environment);
}

inline void expect_near(const nlohmann::json& actual, const glm::dvec3& expected, double tolerance) {
    ASSERT_EQ(actual.size(), 3);
    EXPECT_LE(
        glm::distance(glm::dvec3(actual[0].get<double>(), actual[1].get<double>(), actual[2].get<double>()), expected),
        tolerance)
        << actual << " differs from the expected " << expected.x << ", " << expected.y << ", " << expected.z;
}

/// Checks that the scan output in `result` matches the point count, bounds and means of `cloud`. Assumes 8-bit colors.
inline void expect_scan_matches(const PointCloud& cloud, const ProcessResult& result, bool should_check_color = true,
                                double tolerance = 1e-4) {
    EXPECT_EQ(result.exit_code, 0) << result.stderr_text;
    const nlohmann::json json = result.parse_json();
    EXPECT_EQ(json["points"], cloud.size());
    if (cloud.empty()) return;
    Box bounds;
    glm::dvec3 offset_sum(0);
    glm::dvec3 rgb_sum(0);
    for (const Point& point : cloud) {
        bounds.expand(point.position);
        offset_sum += point.position - cloud.front().position;
        rgb_sum += point.rgb;
    }
    const auto point_count = static_cast<double>(cloud.size());
    expect_near(json["min"], bounds.min, tolerance);
    expect_near(json["max"], bounds.max, tolerance);
    expect_near(json["mean"], cloud.front().position + offset_sum / point_count, tolerance);
    if (should_check_color) expect_near(json.value("mean_rgb", nlohmann::json()), rgb_sum / point_count, 1e-6);
}

}  // namespace cairn::test
