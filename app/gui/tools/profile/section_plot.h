#pragma once

#include "app/engine/settings/settings.h"
#include "app/gui/tools/profile/profile_section.h"
#include "app/gui/tools/tool.h"
#include "renderer/tiled_image_renderer.h"

namespace cairn {

/// Draws a `ProfileSection` in a panel, with the rasterizer and colors of the 3D view, and handles panning and zooming.
/// The GL context must be current for the lifetime of the object.
class SectionPlot {
public:
    /// Fills the width of the current panel and marks `cursor`. Returns the point under the mouse pointer. Both points
    /// are (distance, offset, height).
    std::optional<glm::dvec3> draw(const ToolContext& context, double length, float height,
                                   const std::optional<glm::dvec3>& cursor);

    /// Draws the vertical exaggeration and Fit buttons.
    void draw_controls();

    void enable_auto_fit() { is_auto_fit_ = true; }

    const ProfileSection& get_section() const { return section_; }

private:
    void fit_to_section(double length);
    void handle_pan_and_zoom();
    void render(const RenderRequest& request, const Scene& scene);
    void draw_grid() const;
    View get_view() const;

    /// Convert between (distance, height) and ImGui screen pixels.
    glm::dvec2 to_screen(const glm::dvec2& position) const {
        return top_left_ + size_ / 2.0 + (position - center_) * get_axis_scales();
    }
    glm::dvec2 from_screen(const glm::dvec2& pixel) const {
        return center_ + (pixel - top_left_ - size_ / 2.0) / get_axis_scales();
    }
    glm::dvec2 get_axis_scales() const { return glm::dvec2(1, -exaggeration_) * pixels_per_unit_; }

    ProfileSection section_;
    glm::dvec2 top_left_{0};
    glm::dvec2 size_{1};
    glm::dvec2 center_{0};
    double pixels_per_unit_ = 1;
    int exaggeration_ = 1;
    bool is_auto_fit_ = true;  ///< Cleared when the user pans or zooms.
    Renderer renderer_;
    OffscreenFramebuffer framebuffer_;
    PointColorizer colorizer_;
    Frame frame_;
    Settings rendered_settings_;
    ColorScale rendered_color_scale_;      ///< Changes while the sample of the automatic range loads.
    std::uint64_t rendered_revision_ = 0;  ///< Of `section_`.
};

}  // namespace cairn
