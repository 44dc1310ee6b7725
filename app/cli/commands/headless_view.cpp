#include "app/cli/commands/headless_view.h"

#include "app/engine/scene/still_budget.h"
#include "octree/core/string_utils.h"
#include "octree/measure/earthwork.h"

#include <fmt/format.h>

#include <algorithm>

namespace cairn {

HeadlessView::HeadlessView(const Options& options, FileSystem& file_system)
    : options_(&options),
      request_{{}, options.settings, options.image_size},
      scene_(file_system, options.load_options) {
    scene_.open_layers(options.layers, options.coordinate_system);
    scene_.open_layers(options.sources);
}

void HeadlessView::fit_camera_to_data() {
    if (options_->plan_view) {
        options_->plan_view->configure_request(request_, scene_);
    } else {
        request_.camera = options_->viewpoint.to_scene_space(scene_).make_camera(
            scene_.get_focus_points(), request_.get_projection(), request_.size);
    }
    request_.settings.point_budget = get_still_budget(request_);
}

Frame HeadlessView::load_initial_view(const std::function<void(Frame)>& on_first_points) {
    bool has_checked_attributes = false;
    const auto update_camera = [&] {
        if (!std::exchange(has_checked_attributes, true)) check_attributes();
        fit_camera_to_data();
    };
    bool has_reported_first_points = false;
    const auto is_loaded = [&](const Selection& selection) {
        if (scene_.get_pending_count() == 0) return true;
        if (scene_.get_resident_bytes() > 0 && !std::exchange(has_reported_first_points, true))
            on_first_points(frame_builder_.build_frame(request_, scene_, selection));
        return false;
    };
    const Selection selection =
        run_until(scene_, request_, {.update_camera = update_camera, .waits_for_all_trees = true}, is_loaded);
    return frame_builder_.build_frame(request_, scene_, selection);
}

Frame HeadlessView::load_view(const Camera& camera) {
    request_.camera = camera;
    const auto is_loaded = [&](const Selection&) { return scene_.get_pending_count() == 0; };
    return frame_builder_.build_frame(request_, scene_, run_until(scene_, request_, {}, is_loaded));
}

std::vector<EvaluatedMeasurement> HeadlessView::compute_measurements() {
    run_until(scene_, request_, {.loads_nodes = false},
              [&](const Selection&) { return std::ranges::none_of(scene_.get_layers(), &Layer::is_opening); });
    return measure_all(options_->markup.measurements, scene_.make_measurement_context(request_.settings.filter), {});
}

Frame HeadlessView::compose_frame(const Camera& camera) {
    request_.camera = camera;
    return frame_builder_.build_frame(request_, scene_, run_load_step(scene_, request_, {}),
                                      get_interactive_measurement_limit());
}

void HeadlessView::check_attributes() const {
    const std::vector<Tree*> trees = scene_.get_visible_trees();
    std::vector<std::string> attribute_names;
    for (const Tree* tree : trees) {
        for (const Attribute& attribute : tree->get_info().attributes) {
            if (std::ranges::count(attribute_names, attribute.name) == 0) attribute_names.push_back(attribute.name);
        }
    }
    for (const std::string& name : options_->cli_settings.filter.get_filtered_attributes()) {
        const auto has_attribute = [&](const Tree* tree) {
            return tree->get_info().traits.supports_attributes &&
                   find_attribute(tree->get_info().attributes, name) != nullptr;
        };
        if (trees.empty() || std::ranges::any_of(trees, has_attribute)) continue;
        throw_error(DiagnosticCode::usage, "no layer has the attribute \"{}\" to filter by{}; available: {}", name,
                    format_suggestion(name, attribute_names), fmt::join(attribute_names, ", "));
    }
    const std::string& color_mode = options_->cli_settings.color_mode;
    const auto supports_color_mode = [&](const Tree* tree) {
        return !select_display_attribute(*tree, color_mode).empty();
    };
    if (is_universal_color_mode(color_mode) || trees.empty() || std::ranges::any_of(trees, supports_color_mode)) return;
    attribute_names.emplace_back(color_mode_elevation);
    if (std::ranges::any_of(trees, [](const Tree* tree) { return has_color(tree->get_info().attributes); }))
        attribute_names.emplace_back(rgb_attribute);
    throw_diagnostic({DiagnosticCode::usage,
                      fmt::format("no layer has the attribute \"{}\"{}; available: {}", color_mode,
                                  format_suggestion(color_mode, attribute_names), fmt::join(attribute_names, ", ")),
                      "--color"});
}

Diagnostics HeadlessView::get_diagnostics() const {
    Diagnostics diagnostics;
    for (const Layer& layer : scene_.get_layers()) {
        std::ranges::copy(layer.diagnostics, std::back_inserter(diagnostics));
        std::ranges::copy(layer.outage_diagnostics, std::back_inserter(diagnostics));
    }
    if (options_->plan_view && !can_georeference(scene_)) {
        diagnostics.push_back({DiagnosticCode::incompatible,
                               "no world file is written, because the image is not in the XY plane of every layer; use "
                               "--up-axis z for a georeferenced image",
                               "--pixel-size", Severity::warning});
    }
    return diagnostics;
}

std::uint64_t HeadlessView::get_failed_node_count() const {
    std::uint64_t failed_count = 0;
    for (const Tree* tree : scene_.get_visible_trees()) failed_count += tree->count_failed_nodes();
    return failed_count;
}

bool HeadlessView::has_read_data() const {
    // An overview does not count as loaded data.
    return std::ranges::any_of(scene_.get_layers(), [&](const Layer& layer) {
        return (layer.is_visible && layer.diagnostics.empty() && layer.outage_diagnostics.empty()) ||
               (layer.tree && !layer.is_overview() && scene_.get_resident_bytes() > 0);
    });
}

}  // namespace cairn
