#include "app/images/camera_path.h"

#include "octree/core/error.h"

#include <fmt/format.h>
#include <glm/mat2x3.hpp>

#include <numbers>

namespace cairn {
namespace {

constexpr double two_pi = 2 * std::numbers::pi;

/// Target, logarithm of distance, yaw and pitch: camera parameters suitable for interpolation.
using Pose = glm::dmat2x3;

/// Evaluates a cubic Hermite spline with Catmull-Rom tangents and zero velocity at both ends.
Pose interpolate_pose(std::span<const Pose> poses, double position) {
    const std::size_t segment_index = std::min(static_cast<std::size_t>(position), poses.size() - 2);
    const auto get_tangent = [&](std::size_t i) {
        return i == 0 || i + 1 == poses.size() ? Pose(0) : (poses[i + 1] - poses[i - 1]) / 2.0;
    };
    const double t = position - static_cast<double>(segment_index);
    return poses[segment_index] + (poses[segment_index + 1] - poses[segment_index]) * (t * t * (3 - 2 * t)) +
           get_tangent(segment_index) * (t * (1 - t) * (1 - t)) - get_tangent(segment_index + 1) * (t * t * (1 - t));
}

}  // namespace

std::vector<Camera> make_turntable_path(const Camera& start_camera, int frame_count) {
    std::vector<Camera> cameras(static_cast<std::size_t>(frame_count), start_camera);
    for (int frame_index = 0; Camera& camera : cameras) camera.orientation.yaw += two_pi * frame_index++ / frame_count;
    return cameras;
}

std::vector<Camera> make_fly_through_path(std::span<const Camera> keyframes, int frame_count) {
    std::vector<Pose> poses;
    for (double yaw = keyframes.front().orientation.yaw; const Camera& keyframe : keyframes) {
        yaw += std::remainder(keyframe.orientation.yaw - yaw, two_pi);
        poses.emplace_back(keyframe.target, glm::dvec3(std::log(keyframe.distance), yaw, keyframe.orientation.pitch));
    }
    std::vector<Camera> cameras(static_cast<std::size_t>(frame_count));
    for (double frame_index = 0; Camera& camera : cameras) {
        const Pose pose = interpolate_pose(
            poses, frame_index++ * static_cast<double>(poses.size() - 1) / std::max(frame_count - 1, 1));
        camera = {pose[0],
                  std::exp(pose[1].x),
                  {pose[1].y, std::clamp(pose[1].z, -two_pi / 4, two_pi / 4)},
                  keyframes.front().level_axes};
    }
    return cameras;
}

std::filesystem::path make_frame_path(const std::filesystem::path& base_path, std::size_t frame_index,
                                      std::size_t frame_count) {
    const std::size_t digit_count = std::max<std::size_t>(fmt::to_string(frame_count).size(), 4);
    return base_path.parent_path() / fmt::format("{}-{:0{}}{}", base_path.stem().string(), frame_index + 1, digit_count,
                                                 base_path.extension().string());
}

void check_no_stale_frames(const std::filesystem::path& base_path, std::size_t frame_count) {
    if (const std::filesystem::path next_frame_path = make_frame_path(base_path, frame_count, frame_count);
        exists(next_frame_path)) {
        throw_diagnostic(
            {DiagnosticCode::invalid_argument,
             fmt::format(
                 "frame {} of an earlier, longer sequence exists; delete that sequence or choose another output name",
                 frame_count + 1),
             next_frame_path.string()});
    }
}

}  // namespace cairn
