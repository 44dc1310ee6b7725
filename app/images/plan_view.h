#pragma once

#include "app/engine/scene/render_request.h"

namespace cairn {

class StagedOutput;
struct Image;

/// A top-down orthographic image at a fixed scale.
struct PlanView {
    double pixel_size = 1;             ///< In the vertical unit if the coordinates are geographic.
    std::optional<glm::ivec2> size{};  ///< If unset, covers all clipped data except distant outliers.
    std::optional<glm::dvec3> center{};

    /// Sets the camera, projection and size of `request`. Pixels are aligned to multiples of `pixel_size`. Throws if a
    /// side would exceed `max_image_dimension`.
    void configure_request(RenderRequest& request, const Scene& scene) const;
};

bool is_plan_view(const RenderRequest& request);

/// Returns true if a top view of `scene` shows the XY plane of every visible layer, which a world file requires.
bool can_georeference(const Scene& scene);

/// The georeferencing of a plan view, for GIS software.
struct Georeference {
    std::string world_file;
    std::string wkt;  ///< Empty if the coordinate system is unknown.

    /// Returns `std::nullopt` unless `can_georeference(scene)`.
    static std::optional<Georeference> from_request(const RenderRequest& request, const Scene& scene);
};

/// Writes and commits a PNG file. Writes `georeference` to the sidecar files NAME.pgw and NAME.png.aux.xml (the
/// coordinate system, read by GDAL). Removes the sidecar files of an overwritten image.
void save_image(const Image& image, StagedOutput& output, const std::optional<Georeference>& georeference);

}  // namespace cairn
