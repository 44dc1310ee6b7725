#include "app/gui/tools/profile/section_plot.h"

#include "app/gui/widgets/widgets.h"
#include "renderer/pick.h"

namespace cairn {
namespace {

constexpr std::uint64_t sparse_point_threshold = 20'000;

glm::dvec2 to_dvec2(const ImVec2& pixel) {
    return {pixel.x, pixel.y};
}

}  // namespace

void SectionPlot::draw_controls() {
    for (const int factor : {1, 2, 5, 10}) {
        ImGui::SameLine(0, from_em(factor == 1 ? 1.0F : 0.25F));
        if (draw_chip(fmt::format("{}×", factor), exaggeration_ == factor)) exaggeration_ = factor;
        draw_tooltip("Vertical exaggeration");
    }
    ImGui::SameLine();
    if (draw_chip("Fit", is_auto_fit_)) is_auto_fit_ = true;
}

std::optional<glm::dvec3> SectionPlot::draw(const ToolContext& context, double length, float height,
                                            const std::optional<glm::dvec3>& cursor) {
    draw_invisible_button("plot", {std::max(std::floor(ImGui::GetContentRegionAvail().x), 1.0F), height});
    top_left_ = to_dvec2(ImGui::GetItemRectMin());
    size_ = to_dvec2(ImGui::GetItemRectSize());
    handle_pan_and_zoom();
    const Interval distance_range =
        is_auto_fit_ ? Interval{0, length} : Interval{from_screen(top_left_).x, from_screen(top_left_ + size_).x};
    section_.update(context.document, context.executor, distance_range, distance_range.get_length() / size_.x,
                    !ImGui::IsItemActive());
    context.section_region = {top_left_, size_};
    if (is_auto_fit_) fit_to_section(length);
    const RenderRequest request = context.viewport.make_request();
    const Scene& scene = context.document.get_scene();
    const std::optional<Legend> legend = make_legend(scene.get_styled_trees(), request.get_color_scheme());
    const ColorScale color_scale = legend ? legend->scale : ColorScale{};
    if (section_.get_revision() != rendered_revision_ || get_view() != frame_.opaque.view ||
        request.settings != rendered_settings_ || color_scale != rendered_color_scale_) {
        rendered_color_scale_ = color_scale;
        render(request, scene);
    }

    ImDrawList& draw_list = *ImGui::GetWindowDrawList();
    draw_list.PushClipRect(to_imvec2(top_left_), to_imvec2(top_left_ + size_), true);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): ImTextureID is a pointer type.
    draw_list.AddImage(reinterpret_cast<ImTextureID>(std::uintptr_t{framebuffer_.get_texture()}), to_imvec2(top_left_),
                       to_imvec2(top_left_ + size_), {0, 1}, {1, 0});
    draw_grid();
    std::optional<glm::dvec3> hovered_point;
    if (ImGui::IsItemHovered()) {
        const glm::ivec2 pixel(to_dvec2(ImGui::GetMousePos()) - top_left_);
        const std::optional<PickHit> hit =
            pick_pixel(frame_, {pixel.x, get_view().size.y - 1 - pixel.y}, static_cast<int>(from_em(1.5F)));
        if (hit) hovered_point = hit->position;
    }
    if (const std::optional<glm::dvec3> marked_point = hovered_point ? hovered_point : cursor) {
        const glm::dvec2 marker_position = to_screen({marked_point->x, marked_point->z});
        draw_list.AddLine(to_imvec2({marker_position.x, top_left_.y}),
                          to_imvec2({marker_position.x, top_left_.y + size_.y}), pack_color(theme::text, 0.5F));
        draw_list.AddCircle(to_imvec2(marker_position), from_em(0.35F), pack_color(0xffffff), 0, from_em(1) / 8);
        const std::string text = fmt::format("distance {:.3f}   height {:.3f}", marked_point->x, marked_point->z);
        const glm::dvec2 label_position(top_left_.x + size_.x - measure_text_width(text) - from_em(1), top_left_.y);
        draw_list.AddRectFilled(to_imvec2(label_position),
                                to_imvec2({top_left_.x + size_.x, top_left_.y + from_em(1.5F)}),
                                pack_color(theme::surface, 0.85F));
        draw_list.AddText(to_imvec2(label_position + glm::dvec2(from_em(0.5F), from_em(0.25F))),
                          pack_color(theme::text), text.c_str());
    }
    draw_list.PopClipRect();
    return hovered_point;
}

void SectionPlot::fit_to_section(double length) {
    const Box& bounds = section_.get_bounds();
    const double height = bounds.empty() ? 0 : bounds.size().z * exaggeration_;
    center_ = {length / 2, bounds.empty() ? 0 : bounds.get_center().z};
    pixels_per_unit_ = std::min(0.9 * size_.x / length, 0.8 * size_.y / height);
}

void SectionPlot::handle_pan_and_zoom() {
    const ImGuiIO& io = ImGui::GetIO();
    if (ImGui::IsItemActive() && ImGui::IsMouseDragging(ImGuiMouseButton_Left, 2)) {
        center_ -= to_dvec2(io.MouseDelta) / get_axis_scales();
        is_auto_fit_ = false;
    }
    if (!ImGui::IsItemHovered() || io.MouseWheel == 0) return;
    const glm::dvec2 zoom_anchor = from_screen(to_dvec2(io.MousePos));
    pixels_per_unit_ = std::clamp(pixels_per_unit_ * std::pow(1.25, io.MouseWheel), 1e-6, 1e8);
    center_ += zoom_anchor - from_screen(to_dvec2(io.MousePos));
    is_auto_fit_ = false;
}

View SectionPlot::get_view() const {
    return {{center_.x, 0, center_.y}, {1, 0, 0}, {0, 0, exaggeration_}, {0, -1, 0}, size_, pixels_per_unit_, true};
}

void SectionPlot::render(const RenderRequest& request, const Scene& scene) {
    const std::vector<StyledTree> trees = scene.get_styled_trees();
    rendered_settings_ = request.settings;
    rendered_revision_ = section_.get_revision();
    colorizer_.begin_frame(trees, request.get_color_scheme());
    frame_.opaque = make_draw_list(
        section_.make_sized_points(trees, (section_.get_point_count() < sparse_point_threshold ? 2.9 : 1.9) *
                                              request.pixel_scale / pixels_per_unit_),
        colorizer_, get_view(), {});
    frame_.lighting = {0, 1, parse_rgb(request.settings.background).value_or(0), request.settings.get_tone()};

    GLint previous_framebuffer = 0;
    glGetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &previous_framebuffer);
    renderer_.select_rasterizer(request.settings.rasterizer);
    renderer_.rasterize(frame_, {{0, 0}, get_view().size});
    renderer_.march_fog(frame_, FogQuality::full);
    renderer_.shade(frame_, framebuffer_.resize_and_bind(get_view().size));
    glBindFramebuffer(GL_FRAMEBUFFER, static_cast<GLuint>(previous_framebuffer));
}

void SectionPlot::draw_grid() const {
    ImDrawList& draw_list = *ImGui::GetWindowDrawList();
    const glm::dvec2 min_visible = from_screen(top_left_ + glm::dvec2(0, size_.y));
    for (const int axis : {0, 1}) {
        const double step = round_down_to_step(from_em(axis == 0 ? 11.0F : 5.0F) / std::abs(get_axis_scales()[axis]));
        const auto line_count = static_cast<int>(size_[axis] / std::abs(get_axis_scales()[axis]) / step);
        for (int line_index = 0; line_index <= line_count; ++line_index) {
            const double value = (std::ceil(min_visible[axis] / step) + line_index) * step;
            glm::dvec2 line_start = top_left_;
            glm::dvec2 line_end = top_left_ + size_;
            line_start[axis] = line_end[axis] = std::round(to_screen(glm::dvec2(value))[axis]);
            draw_list.AddLine(to_imvec2(line_start), to_imvec2(line_end), pack_color(theme::muted, 0.22F));
            if (axis == 0 ? line_start.x < top_left_.x + from_em(3)
                          : line_start.y > top_left_.y + size_.y - from_em(0.3F) ||
                                line_start.y < top_left_.y + from_em(1.1F))
                continue;
            draw_list.AddText(to_imvec2({line_start.x + from_em(0.2F), line_end.y - from_em(1.1F)}),
                              pack_color(theme::muted), format_to_step(value, step).c_str());
        }
    }
}

}  // namespace cairn
