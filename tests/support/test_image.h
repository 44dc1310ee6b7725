#pragma once

#include "support/process.h"

#include <glm/vec2.hpp>
#include <glm/vec4.hpp>

namespace cairn::test {

using Pixel = glm::u8vec4;

inline constexpr Pixel red{255, 0, 0, 255};
inline constexpr Pixel green{0, 255, 0, 255};
inline constexpr Pixel blue{0, 0, 255, 255};

struct TestImage {
    glm::ivec2 size{0};
    std::vector<Pixel> pixels;  ///< Top row first.

    static TestImage read_png(const Path& png_path);

    const Pixel& at(int x, int y) const;
    TestImage crop(const glm::ivec2& top_left, const glm::ivec2& crop_size) const;
    double compute_fraction(const std::function<bool(const Pixel&)>& predicate) const;
    double compute_color_fraction(const Pixel& color) const;
    double compute_transparent_fraction() const;

    /// Returns the centroid of the pixels equal to `color`, relative to the top left corner.
    glm::dvec2 compute_color_centroid(const Pixel& color) const;

    /// Returns the fraction of pixels that differ from `other` by more than 2 in any channel.
    double compute_difference(const TestImage& other) const;
};

struct RenderResult {
    ProcessResult process_result;
    TestImage image;

    std::uint64_t get_count(const char* key) const { return process_result.parse_json().at(key); }
};

/// Runs `cairn render`. Defaults to 320x240 and a transparent background, which `arguments` can override. Lighting and
/// anti-aliasing are disabled unless `has_lighting` is true.
RenderResult run_cairn_render(const Arguments& arguments, bool has_lighting = false, const Arguments& environment = {});

}  // namespace cairn::test
