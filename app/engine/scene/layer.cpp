#include "app/engine/scene/layer.h"

#include "app/engine/scene/render_request.h"
#include "loaders/io/file_system.h"
#include "octree/tree/framing_points.h"

namespace cairn {

std::string Layer::get_name() const {
    if (tree) return tree->get_info().name;
    return uris.size() == 1 ? redact_credentials(uris.front()) : fmt::format("{} sources", uris.size());
}

void Layer::update_styles(const RenderRequest& request) {
    const auto make_style = [&](const Tree& styled_tree) {
        return make_tree_style(styled_tree, select_display_attribute(styled_tree, request.settings.color_mode),
                               request.settings.filter, request.prefetched_attributes);
    };
    if (tree && is_visible) style = make_style(*tree);
    if (pending_tree) pending_style = make_style(*pending_tree);
}

std::vector<glm::dvec3> Layer::compute_framing_points() const {
    if (!tree) return {};
    std::vector<glm::dvec3> points = cairn::compute_framing_points(*tree, style.filter.clip);
    for (glm::dvec3& point : points) point = tree->get_rotation() * point;
    return points;
}

}  // namespace cairn
