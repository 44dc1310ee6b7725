#include "app/gui/tools/path_tool.h"

namespace cairn {

std::optional<PathTool::Vertex> PathTool::find_vertex(const glm::dvec2& pixel) const {
    const Projector projector = get_projector();
    std::optional<Vertex> nearest_vertex;
    double min_distance = pick_radius_pixels;
    const auto search_path = [&](const Path& path, std::optional<std::size_t> path_index) {
        for (std::size_t i = 0; i < path.size(); ++i) {
            const std::optional<glm::dvec2> vertex_pixel = projector.project(path[i]);
            if (!vertex_pixel || glm::distance(*vertex_pixel, pixel) > min_distance) continue;
            min_distance = glm::distance(*vertex_pixel, pixel);
            nearest_vertex = {path_index, i, path[i]};
        }
    };
    for (std::size_t path_index = 0; const Path& path : get_paths()) search_path(path, path_index++);
    search_path(draft_, std::nullopt);
    return nearest_vertex;
}

std::optional<glm::dvec3> PathTool::pick_position(const glm::dvec2& pixel) const {
    if (const std::optional<Vertex> vertex = find_vertex(pixel)) return vertex->point;
    const std::optional<glm::dvec3> snapped_position = snap_to_point(pixel);
    if (snapped_position || !is_horizontal_) return snapped_position;
    const Projector projector = get_projector();
    return projector.unproject_near_point(
        pixel, draft_.empty()
                   ? get_context().viewport.get_camera_controller().get_camera().target / projector.get_axis_scale()
                   : draft_.back());
}

bool PathTool::on_press(const glm::dvec2& pixel) {
    dragged_vertex_ = find_vertex(pixel);
    return dragged_vertex_.has_value();
}

void PathTool::on_drag(const glm::dvec2& pixel) {
    const std::optional<glm::dvec3> target_position =
        is_horizontal_ ? get_projector().unproject_near_point(pixel, dragged_vertex_->point) : snap_to_point(pixel);
    // An undo during the drag may have removed the vertex.
    std::vector<Path> paths = get_paths();
    if (!target_position || (dragged_vertex_->path_index && *dragged_vertex_->path_index >= paths.size())) return;
    Path& path = dragged_vertex_->path_index ? paths[*dragged_vertex_->path_index] : draft_;
    if (dragged_vertex_->vertex_index >= path.size()) return;
    path[dragged_vertex_->vertex_index] = *target_position;
    if (dragged_vertex_->path_index) replace_path(*dragged_vertex_->path_index, std::move(path));
}

void PathTool::on_click(const glm::dvec2& pixel) {
    if (const std::optional<Vertex> vertex = find_vertex(pixel); vertex && !vertex->path_index) {
        if (vertex->vertex_index + 1 == draft_.size() || (vertex->vertex_index == 0 && shape_.is_closed)) {
            finish_drawing();
            return;
        }
    }
    const std::optional<glm::dvec3> position = pick_position(pixel);
    if (position) draft_.push_back(*position);
    if (draft_.size() == shape_.max_vertex_count) finish_drawing();
}

void PathTool::finish_drawing() {
    if (draft_.size() >= shape_.min_vertex_count) add_path(std::exchange(draft_, {}));
}

void PathTool::remove_last_point() {
    if (!draft_.empty()) draft_.pop_back();
}

PathTool::Path PathTool::make_preview_path(const std::optional<glm::dvec2>& pointer_position) const {
    Path path = draft_;
    const std::optional<glm::dvec3> next_point = pointer_position ? pick_position(*pointer_position) : std::nullopt;
    if (next_point && (path.empty() || *next_point != path.back())) path.push_back(*next_point);
    return path;
}

std::string_view PathTool::get_drawing_hint() const {
    return draft_.size() < shape_.min_vertex_count
               ? "Click the next point. Backspace removes the last point, and Esc cancels."
               : "Click more points, or finish with a double click or Enter. Backspace removes the last point.";
}

}  // namespace cairn
