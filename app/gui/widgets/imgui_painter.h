#pragma once

#include "app/engine/overlay/overlay_painter.h"

namespace cairn {

/// Draws into the background draw list of the current ImGui frame: above the view and below the panels.
class ImGuiPainter final : public OverlayPainter {
public:
    explicit ImGuiPainter(double pixel_scale) : pixel_scale_(pixel_scale) {}

    void draw_line(const glm::dvec2& start, const glm::dvec2& end, const Color& color, double width) override;
    void fill_rectangle(const glm::dvec2& corner, const glm::dvec2& size, const Color& color,
                        double corner_radius) override;
    void draw_text(const glm::dvec2& corner, std::string_view text, const Color& color) override;
    double get_text_width(std::string_view text) const override;

private:
    double pixel_scale_;
};

}  // namespace cairn
