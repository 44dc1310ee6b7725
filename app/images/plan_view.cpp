#include "app/images/plan_view.h"

#include "app/engine/scene/scene.h"
#include "app/images/png.h"
#include "loaders/crs/coordinate_system.h"
#include "loaders/io/output/staged_output.h"
#include "octree/tree/framing_points.h"

#include <QString>
#include <glm/matrix.hpp>

namespace cairn {
namespace {

/// The result is along the level axes of `scene`.
Box compute_plan_bounds(const Scene& scene) {
    constexpr double max_outlier_ratio = 3;
    Box full_bounds;
    Box focus_bounds;
    for (const auto& [tree, style] : scene.get_styled_trees()) {
        const glm::dmat3 to_level = glm::transpose(scene.get_level_axes()) * tree->get_rotation();
        if (const Box extent = tree->get_extent().intersect(style->filter.clip.get_bounds()); !extent.empty()) {
            for (const glm::dvec3& corner : extent.get_corners()) full_bounds.expand(to_level * corner);
        }
        if (tree->get_info().point_count == 0) continue;
        for (const glm::dvec3& point : compute_inlier_points(*tree, style->filter.clip))
            focus_bounds.expand(to_level * point);
    }
    if (!full_bounds.empty() &&
        !(full_bounds.get_diagonal_length() > max_outlier_ratio * focus_bounds.get_diagonal_length()))
        return full_bounds;
    return focus_bounds.empty() ? Box{glm::dvec3(0), glm::dvec3(0)} : focus_bounds;
}

}  // namespace

void PlanView::configure_request(RenderRequest& request, const Scene& scene) const {
    const Box bounds = compute_plan_bounds(scene);
    const glm::dmat3 level_axes = scene.get_level_axes();
    const glm::dvec3 scene_center = center ? (*center * scene.get_axis_scale()) * level_axes : bounds.get_center();
    const glm::dvec2 half_extent =
        center ? glm::max(bounds.max - scene_center, scene_center - bounds.min) : bounds.size() / 2.0;
    glm::dvec2 origin_pixel = glm::floor((glm::dvec2(scene_center) - half_extent) / pixel_size);
    glm::dvec2 image_size = glm::floor((glm::dvec2(scene_center) + half_extent) / pixel_size) - origin_pixel + 1.0;
    if (size) {
        image_size = *size;
        origin_pixel = glm::round(glm::dvec2(scene_center) / pixel_size - image_size / 2.0);
    }
    if (!(std::max(image_size.x, image_size.y) <= max_image_dimension)) {
        throw_error(DiagnosticCode::limit_exceeded,
                    "image size is {:.0f} by {:.0f} pixels (maximum {} per side); increase the pixel size, or set a "
                    "clip or an image size",
                    image_size.x, image_size.y, max_image_dimension);
    }
    request.size = image_size;
    request.settings.is_orthographic = true;
    // Depth rounding depends on the camera's height, which a few outliers should therefore not change.
    std::vector<glm::dvec3> focus_points = scene.get_focus_points();
    for (glm::dvec3& point : focus_points) point = point * level_axes;
    const double height_step = 256 * pixel_size;
    const double height = (focus_points.empty() ? bounds : Box::from_points(focus_points)).get_center().z;
    request.camera = {level_axes * glm::dvec3((origin_pixel + image_size / 2.0) * pixel_size,
                                              std::round(height / height_step) * height_step),
                      1, *Orientation::from_name("top"), level_axes};
    request.camera.distance = request.get_view().focal_pixels * pixel_size;
}

bool is_plan_view(const RenderRequest& request) {
    return request.settings.is_orthographic &&
           std::abs(request.camera.orientation.pitch - Orientation::from_name("top")->pitch) < 1e-9;
}

bool can_georeference(const Scene& scene) {
    return (scene.get_up_axis() == UpAxis::z || scene.get_up_axis() == UpAxis::negative_z) &&
           !scene.has_rotated_layers();
}

std::optional<Georeference> Georeference::from_request(const RenderRequest& request, const Scene& scene) {
    if (!can_georeference(scene)) return std::nullopt;
    const View view = request.get_view();
    const glm::dvec3 column_step = view.right / view.focal_pixels / scene.get_axis_scale();
    const glm::dvec3 row_step = -view.up / view.focal_pixels / scene.get_axis_scale() + 0.0;
    const glm::dvec3 first_pixel_center =
        view.unproject({0.5, view.size.y - 0.5}, request.camera.distance) / scene.get_axis_scale();
    return Georeference{fmt::format("{:.14g}\n{:.14g}\n{:.14g}\n{:.14g}\n{:.15g}\n{:.15g}\n", column_step.x,
                                    column_step.y, row_step.x, row_step.y, first_pixel_center.x, first_pixel_center.y),
                        to_wkt(scene.get_coordinate_system())};
}

void save_image(const Image& image, StagedOutput& output, const std::optional<Georeference>& georeference) {
    const std::filesystem::path world_file = std::filesystem::path(output.get_target_path()).replace_extension(".pgw");
    const std::filesystem::path aux_xml_file = output.get_target_path().string() + ".aux.xml";
    const bool is_overwriting = exists(output.get_target_path());
    write_png(image, output);
    if (is_overwriting) {
        remove(world_file);
        remove(aux_xml_file);
    }
    if (georeference) write_file_atomically(world_file, georeference->world_file);
    if (!georeference || georeference->wkt.empty()) return;
    const std::string escaped_wkt = QString::fromStdString(georeference->wkt).toHtmlEscaped().toStdString();
    write_file_atomically(aux_xml_file, fmt::format("<PAMDataset><SRS>{}</SRS></PAMDataset>\n", escaped_wkt));
}

}  // namespace cairn
