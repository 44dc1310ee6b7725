#include "octree/query/clip.h"

namespace cairn {
namespace {

bool is_in_polygon(const glm::dvec2& point, std::span<const glm::dvec2> polygon) {
    bool is_inside = false;
    for (glm::dvec2 start = polygon.back(); const glm::dvec2& end : polygon) {
        const bool straddles_y = (start.y > point.y) != (end.y > point.y);
        if (straddles_y && point.x < start.x + (point.y - start.y) * (end.x - start.x) / (end.y - start.y))
            is_inside = !is_inside;
        start = end;
    }
    return is_inside;
}

Overlap classify_polygon_overlap(const Box& box, std::span<const glm::dvec2> polygon) {
    if (polygon.empty()) return Overlap::full;
    for (glm::dvec2 start = polygon.back(); const glm::dvec2& end : polygon) {
        if (intersects_segment(start, end, box)) return Overlap::partial;
        start = end;
    }
    return is_in_polygon(box.get_center(), polygon) ? Overlap::full : Overlap::none;
}

}  // namespace

bool intersects_segment(const glm::dvec2& start, const glm::dvec2& end, const Box& box) {
    const Box segment_bounds{{glm::min(start, end), box.min.z}, {glm::max(start, end), box.max.z}};
    if (segment_bounds.intersect(box).empty()) return false;
    const glm::dvec2 normal(start.y - end.y, end.x - start.x);
    return std::abs(glm::dot(normal, glm::dvec2(box.get_center()) - start)) <=
           glm::dot(glm::abs(normal), glm::dvec2(box.size())) / 2;
}

bool Clip::contains(const glm::dvec3& point) const {
    if (!is_set()) return true;
    glm::dvec3 local_point = point;
    if (rotation.is_set())
        local_point = {glm::dvec2(box.get_center() + rotation.get_inverse()(point - box.get_center())), point.z};
    const bool is_inside = height_range.contains(point[height_axis]) && box.contains(local_point) &&
                           (polygon.empty() || is_in_polygon(point, polygon));
    return is_inside != is_inverted;
}

Box Clip::get_axis_aligned_bounds() const {
    Box bounds = rotation.is_set() ? Box{} : box;
    for (unsigned corner = 0; corner < 8 && rotation.is_set(); ++corner) bounds.expand(get_box_corner(corner));
    bounds.min.z = box.min.z;
    bounds.max.z = box.max.z;
    bounds.min[height_axis] = std::max(bounds.min[height_axis], height_range.low);
    bounds.max[height_axis] = std::min(bounds.max[height_axis], height_range.high);
    return bounds;
}

Box Clip::get_bounds() const {
    if (is_inverted) return unbounded_box;
    Box prism = polygon.empty() ? unbounded_box : Box{};
    for (const glm::dvec2& vertex : polygon)
        prism.expand({{vertex, unbounded_box.min.z}, {vertex, unbounded_box.max.z}});
    return prism.intersect(get_axis_aligned_bounds());
}

Overlap Clip::classify_overlap(const Box& query_box) const {
    if (!is_set()) return Overlap::full;
    const Box intersection = query_box.intersect(get_axis_aligned_bounds());
    Overlap overlap = intersection.empty() ? Overlap::none : classify_polygon_overlap(intersection, polygon);
    if (rotation.is_set() && overlap != Overlap::none) {
        const std::array<glm::dvec2, 4> outline{get_box_corner(0), get_box_corner(4), get_box_corner(6),
                                                get_box_corner(2)};
        overlap = std::min(overlap, classify_polygon_overlap(intersection, outline));
    }
    if (overlap == Overlap::full && intersection != query_box) overlap = Overlap::partial;
    if (!is_inverted || overlap == Overlap::partial) return overlap;
    return overlap == Overlap::full ? Overlap::none : Overlap::full;
}

Clip Clip::with_axis_scale(const glm::dvec3& axis_scale) const {
    Clip result = *this;
    result.box = {box.min * axis_scale, box.max * axis_scale};
    result.height_range = {height_range.low * axis_scale[height_axis], height_range.high * axis_scale[height_axis]};
    if (rotation.is_set()) result.rotation.aspect_ratio *= axis_scale.y / axis_scale.x;
    for (glm::dvec2& vertex : result.polygon) vertex *= glm::dvec2(axis_scale);
    return result;
}

}  // namespace cairn
