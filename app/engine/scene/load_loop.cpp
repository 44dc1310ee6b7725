#include "app/engine/scene/load_loop.h"

#include "app/engine/scene/scene.h"
#include "renderer/color/legend.h"

#include <algorithm>
#include <array>

namespace cairn {
namespace {

/// Approximately the point count of an overview.
constexpr double pending_tree_budget = 1'500'000;

/// Reduces `budget` if necessary, so that the view fits in the memory limit without reloading.
Selection select_tree_nodes(std::span<const StyledTree> trees, const RenderRequest& request, double budget) {
    // A filter needs its attribute as doubles, and a copy of the matching points.
    const auto filter_attribute_count = static_cast<double>(
        std::max(request.settings.filter.get_filtered_attributes().size(), request.prefetched_attributes.size()));
    const double filter_bytes = filter_attribute_count > 0 ? 20 + 8 * filter_attribute_count : 0;
    for (const StyledTree& styled_tree : trees) {
        const ContentTraits& traits = styled_tree.tree->get_info().traits;
        const double bytes_per_primitive = traits.bytes_per_primitive + (traits.supports_attributes ? filter_bytes : 0);
        budget = std::min(budget, request.get_node_memory_bytes() / bytes_per_primitive);
    }
    return select_nodes(trees, request.get_view(), static_cast<std::uint64_t>(budget));
}

struct LoadStepResult {
    Selection selection{};
    bool has_promoted_trees = false;
};

LoadStepResult perform_load_step(Scene& scene, const RenderRequest& request, const LoadStepOptions& options) {
    scene.process_completed_loads();
    if (!options.loads_nodes) return {};
    if (options.retries_outages) scene.retry_after_outage();
    if (options.waits_for_all_trees && std::ranges::count(scene.get_layers(), LayerState::opening, &Layer::state) > 0)
        return {};
    scene.update_styles(request);  // Before the camera, because framing depends on the clip.
    if (options.update_camera) options.update_camera();

    LoadStepResult result;
    std::vector<Selection> other_selections;
    for (const Layer& layer : scene.get_layers()) {
        if (!layer.pending_tree) continue;
        Selection pending_selection =
            select_tree_nodes(std::array{StyledTree{layer.pending_tree.get(), &layer.pending_style}}, request,
                              std::min(request.settings.point_budget, pending_tree_budget));
        const auto is_missing = [](const SelectedNode& selected_node) {
            return selected_node.style->needs_content(*selected_node.node);
        };
        if (layer.is_visible && std::ranges::any_of(pending_selection.nodes, is_missing)) {
            other_selections.push_back(std::move(pending_selection));
        } else {
            scene.promote_pending_tree(layer.id);
            result.has_promoted_trees = true;
        }
    }
    if (options.secondary_request != nullptr) {
        other_selections.push_back(select_scene_nodes(*options.secondary_request, scene));
        scene.update_styles(request);
    }
    result.selection = select_tree_nodes(scene.get_styled_trees(), request, request.settings.point_budget);

    other_selections.push_back(
        select_color_sample_nodes(scene.get_styled_trees(), request.get_color_scheme(),
                                  std::ranges::count(request.prefetched_attributes, class_attribute) > 0));

    std::vector<const Selection*> selections{&result.selection};
    for (const Selection& selection : other_selections) selections.push_back(&selection);
    scene.request_nodes(selections, request.get_node_memory_bytes());
    return result;
}

}  // namespace

Selection run_load_step(Scene& scene, const RenderRequest& request, const LoadStepOptions& options) {
    return perform_load_step(scene, request, options).selection;
}

Selection run_until(Scene& scene, const RenderRequest& request, const LoadStepOptions& options,
                    const std::function<bool(const Selection&)>& is_done) {
    while (true) {
        LoadStepResult result = perform_load_step(scene, request, options);
        if (result.has_promoted_trees) continue;  // The camera was updated for the replaced trees.
        if (is_done(result.selection)) return std::move(result.selection);
        scene.wait_for_update();
    }
}

Selection select_scene_nodes(const RenderRequest& request, Scene& scene) {
    scene.update_styles(request);
    return select_tree_nodes(scene.get_styled_trees(), request, request.settings.point_budget);
}

}  // namespace cairn
