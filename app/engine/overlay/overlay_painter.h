#pragma once

#include "app/engine/overlay/theme_colors.h"

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

#include <cstdint>
#include <span>
#include <string_view>

namespace cairn {

/// RGBA components in [0, 1].
using Color = glm::vec4;

/// `rgb` is 0xRRGGBB, as in `theme`.
constexpr Color make_color(std::uint32_t rgb, float opacity = 1) {
    return {glm::vec3(rgb >> 16U & 255U, rgb >> 8U & 255U, rgb & 255U) / 255.0F, opacity};
}

/// Draws over an image or the window. Coordinates are logical pixels (display scale 1) from the top-left corner.
class OverlayPainter {
public:
    static constexpr double line_height = 16;

    virtual ~OverlayPainter() = default;

    virtual void draw_line(const glm::dvec2& start, const glm::dvec2& end, const Color& color, double width) = 0;
    virtual void fill_rectangle(const glm::dvec2& corner, const glm::dvec2& size, const Color& color,
                                double corner_radius) = 0;

    /// Draws one line of text whose top-left corner is `corner`.
    virtual void draw_text(const glm::dvec2& corner, std::string_view text, const Color& color) = 0;
    virtual double get_text_width(std::string_view text) const = 0;

    void fill_circle(const glm::dvec2& center, double radius, const Color& color) {
        fill_rectangle(center - radius, glm::dvec2(2 * radius), color, radius);
    }
};

}  // namespace cairn
