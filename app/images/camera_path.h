#pragma once

#include "renderer/camera.h"

#include <filesystem>
#include <vector>

namespace cairn {

/// Returns one revolution around the target. The path loops: the first camera follows the last.
std::vector<Camera> make_turntable_path(const Camera& start_camera, int frame_count);

/// Returns a smooth path through two or more `keyframes`, with equal time between consecutive keyframes.
std::vector<Camera> make_fly_through_path(std::span<const Camera> keyframes, int frame_count);

/// "turn.png" becomes "turn-0001.png" for frame 0.
std::filesystem::path make_frame_path(const std::filesystem::path& base_path, std::size_t frame_index,
                                      std::size_t frame_count);

/// Throws if a frame file from an earlier, longer sequence exists directly after the last of `frame_count` frames.
void check_no_stale_frames(const std::filesystem::path& base_path, std::size_t frame_count);

}  // namespace cairn
