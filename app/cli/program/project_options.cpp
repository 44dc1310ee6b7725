#include "app/cli/program/project_options.h"

#include "app/engine/project/project_file.h"
#include "loaders/io/file_system.h"
#include "octree/core/string_utils.h"

#include <fmt/format.h>

namespace cairn {
namespace {

void restore_credentials(Options& options) {
    std::erase_if(options.sources, [&](const std::string& source) {
        bool is_layer = false;
        for (LayerEntry& layer : options.layers) {
            for (std::string& uri : layer.uris) {
                if (uri != redact_credentials(source)) continue;
                uri = source;
                is_layer = true;
            }
        }
        return is_layer;
    });
}

/// Parsing has already overwritten individual values. Removes the project's values that conflict with `cli_options`.
void apply_cli_overrides(Options& merged_options, const Project& saved_project, const Options& cli_options) {
    if (cli_options.viewpoint != Viewpoint{} || !cli_options.view_name.empty())
        merged_options.viewpoint = cli_options.viewpoint;
    Settings& settings = merged_options.settings;
    if (settings.color_mode != saved_project.settings.color_mode)
        settings.color_range = cli_options.settings.color_range;
    const PointFilter& cli_filter = cli_options.settings.filter;
    if (cli_filter.clip.is_set()) {
        settings.filter.clip = cli_filter.clip;
        merged_options.markup.polygon_heights.clear();
    }
    settings.filter.ranges = cli_filter.ranges;
    std::ranges::copy_if(saved_project.settings.filter.ranges, std::back_inserter(settings.filter.ranges),
                         [&](const AttributeRange& saved_range) {
                             return std::ranges::count(cli_filter.ranges, get_canonical_name(saved_range.attribute),
                                                       [](const AttributeRange& cli_range) {
                                                           return get_canonical_name(cli_range.attribute);
                                                       }) == 0;
                         });
    for (LayerEntry& layer : merged_options.layers) {
        if (!cli_options.load_options.read_options.columns.empty())
            layer.read_options.columns = cli_options.load_options.read_options.columns;
        if (!cli_options.load_options.read_options.grid_name.empty())
            layer.read_options.grid_name = cli_options.load_options.read_options.grid_name;
        if (cli_options.load_options.read_options.voxel_size > 0)
            layer.read_options.voxel_size = cli_options.load_options.read_options.voxel_size;
        if (cli_options.has_up_axis) layer.up_axis = cli_options.load_options.up_axis;
    }
}

Options merge_with_project(const std::string& project_path, const Options& cli_options,
                           const std::function<void(Options&)>& parse) {
    const Project saved_project = read_project(project_path);
    Options merged_options;
    static_cast<Project&>(merged_options) = saved_project;
    merged_options.project_file = project_path;
    parse(merged_options);
    if (const std::size_t project_count = std::erase_if(merged_options.sources, is_project_file); project_count > 1)
        throw_error(DiagnosticCode::usage, "the sources include {} project files (maximum 1)", project_count);
    apply_cli_overrides(merged_options, saved_project, cli_options);
    merged_options.plan_view = cli_options.plan_view;
    const bool modifies_project = merged_options.layers != saved_project.layers ||
                                  merged_options.settings.filter != saved_project.settings.filter;
    restore_credentials(merged_options);
    merged_options.modifies_project = modifies_project || !merged_options.sources.empty();
    return merged_options;
}

void apply_view_name(Options& options) {
    if (options.view_name.empty()) return;
    const auto named_view = std::ranges::find(options.markup.views, options.view_name, &NamedView::name);
    if (named_view != options.markup.views.end()) {
        options.viewpoint = named_view->viewpoint;
        options.settings.is_orthographic = named_view->is_orthographic || options.cli_settings.is_orthographic;
    } else if (const std::optional<Orientation> orientation = Orientation::from_name(options.view_name)) {
        options.viewpoint.orientation = *orientation;
        options.viewpoint.is_orientation_automatic = false;
    } else {
        std::vector<std::string> names{"top", "front", "side", "iso"};
        std::ranges::transform(options.markup.views, std::back_inserter(names), &NamedView::name);
        throw_error(DiagnosticCode::usage, "--view: unknown view \"{}\" (expected one of {}){}", options.view_name,
                    fmt::join(names, ", "), format_suggestion(options.view_name, names));
    }
}

}  // namespace

Options parse_options_with_project(const std::function<void(Options&)>& parse) {
    Options options;
    parse(options);
    if (options.plan_view) {
        options.plan_view = {options.plan_view->pixel_size,
                             options.has_size ? std::optional(options.image_size) : std::nullopt,
                             options.viewpoint.target};
    }
    const Settings cli_settings = options.settings;
    if (const auto project_path = std::ranges::find_if(options.sources, is_project_file);
        project_path != options.sources.end())
        options = merge_with_project(*project_path, options, parse);
    options.cli_settings = cli_settings;
    apply_view_name(options);
    return options;
}

}  // namespace cairn
