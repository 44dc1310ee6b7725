#include "app/engine/document/document.h"
#include "app/gui/panels/panels.h"
#include "app/gui/state/ui_state.h"
#include "app/gui/widgets/widgets.h"
#include "octree/volume/source/voxel_source.h"

#include <cmath>

namespace cairn {
namespace {

/// Returns a rounded voxel size at which the longest edge of `tree` spans about 400 voxels.
double compute_default_voxel_size(const Tree& tree) {
    const Box& bounds = tree.get_info().inlier_bounds.empty() ? tree.get_extent() : tree.get_info().inlier_bounds;
    const double voxel_size = std::max(bounds.get_max_edge_length(), 1e-6) / 400;
    const double magnitude = std::pow(10, std::floor(std::log10(voxel_size)));
    return std::round(voxel_size / magnitude) * magnitude;
}

/// This function and `draw_grid_selector` return true if the layer should be reopened with `read_options`.
bool draw_voxelize_controls(ReadOptions& read_options, double& voxel_size, const Tree& tree) {
    if (voxel_size == 0)
        voxel_size = read_options.voxel_size > 0 ? read_options.voxel_size : compute_default_voxel_size(tree);
    ImGui::AlignTextToFramePadding();
    draw_label("Voxel size", theme::muted);
    ImGui::SameLine();
    ImGui::SetNextItemWidth(from_em(5));
    ImGui::InputDouble("##size", &voxel_size, 0, 0, "%g");
    record_widget("voxel size");
    const bool is_enter_pressed = is_field_submitted();
    ImGui::SameLine();
    const bool should_voxelize = (draw_button("Voxelize") || is_enter_pressed) && voxel_size > 0;
    const bool should_restore_points = read_options.voxel_size > 0 && draw_selectable("Show as points");
    if (should_voxelize || should_restore_points) read_options.voxel_size = should_voxelize ? voxel_size : 0;
    return should_voxelize || should_restore_points;
}

bool draw_grid_selector(ReadOptions& read_options, const VolumeInfo& volume) {
    draw_label("Grid", theme::muted);
    bool is_selected = false;
    for (std::size_t index = 0; const std::string& grid : volume.grid_names) {
        const WidgetScope scope("grid", index++);
        if (draw_selectable_row(grid.empty() ? "(no name)" : grid, grid == volume.grid_name,
                                std::max(from_em(5), measure_text_width(grid)))) {
            read_options.grid_name = grid;
            is_selected = true;
        }
    }
    return is_selected;
}

void draw_up_axis_selector(const Layer& layer, Document& document) {
    const WidgetScope scope("up");
    const auto draw_choice = [&](std::string_view label, std::optional<UpAxis> up_axis) {
        ImGui::SameLine();
        if (draw_chip(label, layer.up_axis == up_axis)) document.execute(SetLayerUpAxis{layer.id, up_axis});
    };
    draw_label("Up axis", theme::muted);
    draw_choice(fmt::format("auto ({})", get_up_axis_name(layer.detected_up_axis.value_or(UpAxis::z))), std::nullopt);
    for (const UpAxis up_axis : selectable_up_axes) draw_choice(get_up_axis_name(up_axis), up_axis);
}

}  // namespace

void draw_layer_menu(const Layer& layer, Document& document, LayerDrafts& drafts) {
    const VolumeInfo* volume = find_volume(*layer.tree->get_source());
    const bool is_point_source = volume == nullptr || volume->is_from_points;
    if (draw_menu_button(ImGui::GetFrameHeight())) ImGui::OpenPopup("menu");
    if (!ImGui::BeginPopup("menu")) return;
    draw_up_axis_selector(layer, document);
    if (is_point_source || volume->grid_names.size() > 1) ImGui::Separator();
    ReadOptions read_options = layer.read_options;
    if (is_point_source ? draw_voxelize_controls(read_options, drafts.voxel_sizes[layer.id], *layer.tree)
                        : volume->grid_names.size() > 1 && draw_grid_selector(read_options, *volume)) {
        document.execute(ReopenLayer{layer.id, layer.uris, std::move(read_options)});
        ImGui::CloseCurrentPopup();
    }
    ImGui::EndPopup();
}

}  // namespace cairn
