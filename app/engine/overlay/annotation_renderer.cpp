#include "app/engine/overlay/annotation_renderer.h"

namespace cairn {
namespace {

constexpr double max_line_width = 320;

/// Wraps `text` at word boundaries.
void append_wrapped_lines(std::string_view text, const OverlayPainter& painter, std::vector<std::string_view>& lines) {
    constexpr std::size_t max_line_count = 14;
    while (!text.empty() && lines.size() < max_line_count) {
        const std::string_view paragraph = text.substr(0, text.find('\n'));
        const auto find_word_end = [&](std::size_t start_index) {
            return std::min(paragraph.find(' ', start_index), paragraph.size());
        };
        std::size_t end = find_word_end(0);
        while (end < paragraph.size() &&
               painter.get_text_width(text.substr(0, find_word_end(end + 1))) <= max_line_width)
            end = find_word_end(end + 1);
        lines.push_back(text.substr(0, end));
        text.remove_prefix(std::min(end + 1, text.size()));
    }
}

std::vector<std::string> format_summary_lines(const EvaluatedMeasurement& result, const DistanceMetric& metric) {
    const std::vector<Quantity>& quantities = result.quantities;
    if (quantities.empty()) return {};
    if (result.kind != MeasurementKind::volume) return {format_quantity(quantities.front(), metric)};
    if (quantities.front().dimension != Dimension::volume) return {};
    return {"cut " + format_quantity(quantities[0], metric), "fill " + format_quantity(quantities[1], metric)};
}

/// Returns the position at which the label occludes `measurement` least.
glm::dvec3 get_label_anchor(const Measurement& measurement, const Projector& projector) {
    if (measurement.kind == MeasurementKind::angle && measurement.points.size() == 3) return measurement.points[1];
    if (measurement.kind == MeasurementKind::distance)
        return measurement.points.size() == 2 ? compute_centroid(measurement.points) : measurement.points.back();
    return std::ranges::min(measurement.points, {}, [&](const glm::dvec3& point) {
        return projector.project(point).value_or(2.0 * projector.get_viewport_size()).y;
    });
}

struct LabelLayout {
    OverlayPainter& painter;
    const Projector& projector;
    std::vector<Box> occupied_boxes{};

    /// Draws `lines` on a background above `point`. If that position is occupied, skips the label unless `is_required`
    /// is set.
    void add_label(const glm::dvec3& point, std::span<const std::string> lines, bool is_required) {
        constexpr glm::dvec2 padding(7, 3);
        constexpr double gap = 10;
        const std::optional<glm::dvec2> screen_position = projector.project(point);
        std::vector<std::string_view> wrapped_lines;
        for (const std::string& line : lines) append_wrapped_lines(line, painter, wrapped_lines);
        if (!screen_position || wrapped_lines.empty()) return;
        glm::dvec2 size(0, OverlayPainter::line_height * static_cast<double>(wrapped_lines.size()));
        for (const std::string_view line : wrapped_lines) size.x = std::max(size.x, painter.get_text_width(line));
        size += 2.0 * padding;
        const glm::dvec2 preferred_corner = glm::max(
            glm::min(*screen_position - glm::dvec2(size.x / 2, size.y + gap), projector.get_viewport_size() - size),
            0.0);
        const glm::dvec2 corner = find_free_position(preferred_corner, size);
        if (corner != preferred_corner && !is_required) return;
        if (corner != preferred_corner) {
            painter.draw_line(*screen_position, {screen_position->x, corner.y + size.y}, make_color(theme::text, 0.6F),
                              1);
        }
        occupied_boxes.push_back({{corner, 0}, {corner + size, 0}});
        draw_label_background(painter, corner, size);
        for (glm::dvec2 text_position = corner + padding; const std::string_view line : wrapped_lines) {
            painter.draw_text(text_position, line, make_color(theme::text));
            text_position.y += OverlayPainter::line_height;
        }
    }

    /// Searches upward from `preferred_corner`. Returns `preferred_corner` if no free position is inside the image.
    glm::dvec2 find_free_position(const glm::dvec2& preferred_corner, const glm::dvec2& size) const {
        for (glm::dvec2 corner = preferred_corner; corner.y >= 0;) {
            const Box candidate_box{{corner, 0}, {corner + size, 0}};
            const auto overlapping_box = std::ranges::find(
                occupied_boxes, false, [&](const Box& box) { return box.intersect(candidate_box).empty(); });
            if (overlapping_box == occupied_boxes.end()) return corner;
            corner.y = overlapping_box->min.y - size.y - 2;
        }
        return preferred_corner;
    }
};

void add_segment_labels(std::span<const glm::dvec3> points, const DistanceMetric& metric, LabelLayout& labels) {
    constexpr double min_segment_pixels = 90;
    for (std::size_t i = 1; i < points.size(); ++i) {
        const auto endpoints = labels.projector.project(points[i - 1], points[i]);
        if (!endpoints || glm::distance(endpoints->front(), endpoints->back()) < min_segment_pixels) continue;
        const Quantity segment_length{"length", Dimension::length,
                                      glm::length(metric.compute_displacement(points[i - 1], points[i]))};
        labels.add_label((points[i - 1] + points[i]) / 2.0, std::array{format_quantity(segment_length, metric)}, false);
    }
}

}  // namespace

void draw_label_background(OverlayPainter& painter, const glm::dvec2& corner, const glm::dvec2& size) {
    painter.fill_rectangle(corner, size, make_color(theme::surface, 0.88F), 6);
}

void AnnotationRenderer::draw_path(std::span<const glm::dvec3> points, bool is_closed, const Color& color) const {
    for (const auto& [stroke_color, width] :
         {std::pair(make_color(theme::surface, 0.6F * color.a), 4.0), {color, 2.0}}) {
        for (std::size_t i = is_closed ? 0 : 1; i < points.size(); ++i) {
            if (const auto endpoints = projector.project(i == 0 ? points.back() : points[i - 1], points[i]))
                painter.draw_line(endpoints->front(), endpoints->back(), stroke_color, width);
        }
    }
}

void AnnotationRenderer::draw_point(const glm::dvec3& point, const Color& color, double radius) const {
    const std::optional<glm::dvec2> screen_position = projector.project(point);
    if (!screen_position) return;
    painter.fill_circle(*screen_position, radius + 1.5, make_color(theme::surface));
    painter.fill_circle(*screen_position, radius, color);
}

void AnnotationRenderer::draw_measurements(std::span<const EvaluatedMeasurement> results,
                                           const DistanceMetric& metric) const {
    for (const EvaluatedMeasurement& result : results) {
        draw_path(result.points, get_kind_info(result.kind).shape.is_closed, make_color(theme::accent));
        for (const glm::dvec3& point : result.points) draw_point(point, make_color(theme::accent));
    }
    LabelLayout labels{painter, projector};
    for (const EvaluatedMeasurement& result : results) {
        std::vector<std::string> lines{result.name};
        std::ranges::move(format_summary_lines(result, metric), std::back_inserter(lines));
        lines.insert(lines.end(), {result.warning, result.note});
        labels.add_label(get_label_anchor(result, projector), lines, true);
    }
    for (const EvaluatedMeasurement& result : results) {
        if (result.kind == MeasurementKind::distance && result.points.size() > 2)
            add_segment_labels(result.points, metric, labels);
    }
}

}  // namespace cairn
