#pragma once

#include "app/engine/scene/render_request.h"
#include "app/engine/scene/scene.h"
#include "loaders/dataset/export/export.h"
#include "octree/measure/measurement.h"

namespace cairn {

struct NamedView {
    std::string name;
    Viewpoint viewpoint;
    bool is_orthographic = false;

    bool operator==(const NamedView&) const = default;
};

/// User-created annotations and named views, in source coordinates.
struct Markup {
    std::vector<Measurement> measurements;
    std::vector<NamedView> views;
    std::vector<glm::dvec3> profile_line;  ///< The z values are used only for drawing.
    double profile_width = 0;
    std::vector<double> polygon_heights;  ///< The z values at which the clip polygon's vertices are drawn.

    std::optional<ProfileLine> get_profile() const;
    std::vector<Camera> get_view_cameras(const Scene& scene) const;

    bool operator==(const Markup&) const = default;
};

/// Returns "`prefix` N" with the lowest N >= 1 that no element of `items` uses.
template <typename Item>
std::string make_unique_name(std::string_view prefix, const std::vector<Item>& items) {
    for (int number = 1;; ++number) {
        std::string name = fmt::format("{} {}", prefix, number);
        if (std::ranges::count(items, name, &Item::name) == 0) return name;
    }
}

/// The contents of a project file.
struct Project {
    std::vector<LayerEntry> layers;
    Settings settings;
    Viewpoint viewpoint;
    glm::ivec2 image_size{1280, 720};
    Markup markup;
    /// The layers' coordinate system at save time, so that measurements keep their units if the layers are hidden or
    /// missing.
    CoordinateSystem coordinate_system{};

    std::vector<std::vector<std::string>> get_visible_layer_uris() const;

    /// Returns the read options of the visible layers. Throws if no layer is visible or their options differ.
    ReadOptions get_common_read_options() const;

    /// Includes hidden layers.
    std::vector<std::string> get_all_uris() const;

    bool operator==(const Project&) const = default;
};

}  // namespace cairn
