#include "app/gui/widgets/imgui_painter.h"

#include "app/gui/widgets/widgets.h"

#include <glm/packing.hpp>

namespace cairn {

void ImGuiPainter::draw_line(const glm::dvec2& start, const glm::dvec2& end, const Color& color, double width) {
    // Compensates for the half-pixel offset that `AddLine` applies.
    ImGui::GetBackgroundDrawList()->AddLine(to_imvec2(start * pixel_scale_ - 0.5), to_imvec2(end * pixel_scale_ - 0.5),
                                            glm::packUnorm4x8(color), static_cast<float>(width * pixel_scale_));
}

void ImGuiPainter::fill_rectangle(const glm::dvec2& corner, const glm::dvec2& size, const Color& color,
                                  double corner_radius) {
    ImDrawList& draw_list = *ImGui::GetBackgroundDrawList();
    const auto radius_pixels = static_cast<float>(corner_radius * pixel_scale_);
    if (size == glm::dvec2(2 * corner_radius)) {
        draw_list.AddCircleFilled(to_imvec2((corner + corner_radius) * pixel_scale_), radius_pixels,
                                  glm::packUnorm4x8(color));
    } else {
        draw_list.AddRectFilled(to_imvec2(corner * pixel_scale_), to_imvec2((corner + size) * pixel_scale_),
                                glm::packUnorm4x8(color), radius_pixels);
    }
}

void ImGuiPainter::draw_text(const glm::dvec2& corner, std::string_view text, const Color& color) {
    ImGui::GetBackgroundDrawList()->AddText(to_imvec2(corner * pixel_scale_), glm::packUnorm4x8(color), text.begin(),
                                            text.end());
}

double ImGuiPainter::get_text_width(std::string_view text) const {
    return cairn::measure_text_width(text) / pixel_scale_;
}

}  // namespace cairn
