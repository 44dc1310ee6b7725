#include "app/engine/overlay/overlays.h"

#include "app/engine/scene/scene.h"
#include "renderer/pick.h"

#include <glm/packing.hpp>

namespace cairn {
namespace {

constexpr double padding = 9;
constexpr double row_height = 19;

Color to_display_color(Rgb color, const Settings& settings) {
    return glm::unpackUnorm4x8(settings.get_tone()(color) | 0xff000000U);
}

/// Lays out panels from left to right.
struct PanelRow {
    OverlayPainter& painter;
    glm::dvec2 next_position;

    /// Returns the top-left corner of the panel's content area.
    glm::dvec2 add_panel(const glm::dvec2& content_size) {
        const glm::dvec2 size = content_size + 2 * padding;
        const glm::dvec2 corner(next_position.x, next_position.y - size.y);
        draw_label_background(painter, corner, size);
        next_position.x += size.x + padding;
        return corner + padding;
    }
};

std::string format_legend_title(const Legend& legend) {
    const std::string title =
        format_title(legend.attribute == elevation_attribute ? color_mode_elevation : legend.attribute);
    return legend.unit.empty() ? title : fmt::format("{} ({})", title, legend.unit);
}

void draw_ramp_legend(PanelRow& row, const Legend& legend, const Settings& settings) {
    constexpr int step_count = 64;
    OverlayPainter& painter = row.painter;
    const Interval& range = legend.scale.range;
    const std::string title = format_legend_title(legend);
    const std::string min_label = format_to_step(range.low, range.get_length() / 50);
    const std::string max_label = format_to_step(range.high, range.get_length() / 50);
    const double width =
        std::max({160.0, painter.get_text_width(title), painter.get_text_width(min_label + max_label) + 20});
    const glm::dvec2 corner = row.add_panel({width, 2 * row_height + 12});
    painter.draw_text(corner, title, make_color(theme::text));
    for (int step = 0; step < step_count; ++step) {
        // Each step extends to the right edge to avoid visible seams.
        const double start_x = width * step / step_count;
        painter.fill_rectangle(
            corner + glm::dvec2(start_x, row_height), {width - start_x, 12},
            to_display_color((*legend.scale.ramp)[static_cast<std::size_t>(step * 255 / (step_count - 1))], settings),
            0);
    }
    painter.draw_text(corner + glm::dvec2(0, row_height + 15), min_label, make_color(theme::text));
    painter.draw_text(corner + glm::dvec2(width - painter.get_text_width(max_label), row_height + 15), max_label,
                      make_color(theme::text));
}

void draw_category_legend(PanelRow& row, const Legend& legend, const Settings& settings) {
    constexpr double max_listed_count = 24;
    const auto max_row_count =
        static_cast<std::size_t>(std::clamp(row.next_position.y * 0.7 / row_height - 1, 2.0, max_listed_count));
    const std::size_t category_count = legend.categories.size();
    if (category_count == 0) return;
    const CategoryPalette& palette = legend.scale.category_palette;
    std::vector<std::pair<Color, std::string>> lines;
    for (const std::int64_t value : std::span(legend.categories).first(std::min(category_count, max_row_count)))
        lines.emplace_back(to_display_color(palette.get_color(value), settings), palette.format_label(value));
    if (category_count > max_row_count) {
        lines.back() = {Color(0), fmt::format("and {}{} more", legend.distribution.is_exact ? "" : "at least ",
                                              category_count - max_row_count + 1)};
    }
    const std::string title = format_legend_title(legend);
    double width = row.painter.get_text_width(title);
    for (const auto& [color, label] : lines) width = std::max(width, row_height + row.painter.get_text_width(label));
    glm::dvec2 position =
        row.add_panel({width, row_height * static_cast<double>(lines.size()) + OverlayPainter::line_height});
    row.painter.draw_text(position, title, make_color(theme::text));
    for (const auto& [color, label] : lines) {
        position.y += row_height;
        row.painter.fill_rectangle(position + glm::dvec2(0, 2), glm::dvec2(12), color, 3);
        row.painter.draw_text(position + glm::dvec2(row_height, 0), label, make_color(theme::text));
    }
}

void draw_scale_bar(PanelRow& row, const Overlays& overlays) {
    const Projector& projector = overlays.projector;
    const glm::dvec3 target = overlays.request.camera.target / projector.get_axis_scale();
    const double length_per_pixel =
        projector.get_pixel_length(target) *
        glm::length(projector.get_view().right / projector.get_axis_scale() * overlays.metric.get_scale(target));
    const double length = round_down_to_step(length_per_pixel * std::min(projector.get_viewport_size().x / 4, 220.0));
    const std::string text = fmt::format("{} {}{}", format_to_step(length, length), overlays.metric.get_unit(),
                                         projector.get_view().is_orthographic ? "" : " at the center");
    const double width = length / length_per_pixel;
    const glm::dvec2 corner = row.add_panel({std::max(width, row.painter.get_text_width(text)), row_height + 6});
    row.painter.draw_text(corner, text, make_color(theme::text));
    row.painter.fill_rectangle(corner + glm::dvec2(0, row_height), {width, 6}, make_color(0xffffff), 0);
}

void draw_axes(PanelRow& row, const View& view) {
    constexpr double axis_length = 21;
    constexpr std::array<std::uint32_t, 3> colors{0xff7a70, 0x7ddc7a, 0x74b4ff};
    const glm::dvec2 center = row.add_panel(glm::dvec2(2 * axis_length + 20)) + axis_length + 10.0;
    for (int axis = 0; axis < 3; ++axis) {
        const glm::dvec2 direction(view.right[axis], -view.up[axis]);
        if (glm::length(direction) < 0.2) continue;
        const std::string name{"XYZ"[axis]};
        const Color color = make_color(colors[static_cast<std::size_t>(axis)]);
        row.painter.draw_line(center, center + direction * axis_length, color, 2);
        row.painter.draw_text(center + direction * axis_length + glm::normalize(direction) * 9.0 -
                                  glm::dvec2(row.painter.get_text_width(name), OverlayPainter::line_height) / 2.0,
                              name, color);
    }
}

}  // namespace

Overlays::Overlays(const RenderRequest& request, const Scene& scene, const Frame& frame,
                   std::vector<EvaluatedMeasurement> measurements, std::vector<glm::dvec3> profile_line)
    : request(request),
      projector(request, scene.get_axis_scale()),
      metric(scene.get_coordinate_system()),
      legend(request.settings.shows_legend ? make_legend(scene.get_styled_trees(), request.get_color_scheme())
                                           : std::nullopt),
      measurements(request.settings.shows_measurements ? std::move(measurements) : std::vector<EvaluatedMeasurement>{}),
      profile_line(request.settings.shows_measurements ? std::move(profile_line) : std::vector<glm::dvec3>{}) {
    if (request.settings.shows_scale_bar && !request.settings.is_orthographic) {
        this->request.camera.set_target_depth(pick_center_depth(frame).value_or(request.camera.distance),
                                              request.get_projection());
    }
}

double compute_overlay_scale(const glm::ivec2& size) {
    const glm::dvec2 ratios = glm::dvec2(size) / glm::dvec2(1280, 720);
    return std::max(std::min(ratios.x, ratios.y), 1.0);
}

void Overlays::draw(OverlayPainter& painter, const glm::dvec2& row_start) const {
    AnnotationRenderer{painter, projector}.draw_path(profile_line, false, profile_color);
    AnnotationRenderer{painter, projector}.draw_measurements(measurements, metric);
    PanelRow row{painter, row_start};
    if (legend) (legend->scale.ramp ? draw_ramp_legend : draw_category_legend)(row, *legend, request.settings);
    if (request.settings.shows_axes) draw_axes(row, projector.get_view());
    if (request.settings.shows_scale_bar) draw_scale_bar(row, *this);
}

}  // namespace cairn
