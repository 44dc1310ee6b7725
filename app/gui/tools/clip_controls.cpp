#include "app/gui/tools/clip_controls.h"

#include "app/engine/document/document.h"
#include "app/gui/widgets/widgets.h"

namespace cairn {

Box compute_data_bounds(const Scene& scene) {
    const std::vector<Tree*> trees = scene.get_visible_trees();
    Box bounds;
    for (const Tree* tree : trees) {
        bounds.expand(
            {tree->get_extent().min / tree->get_axis_scale(), tree->get_extent().max / tree->get_axis_scale()});
    }
    if (const Interval inlier_range = estimate_unfiltered_distribution(trees, height_attribute).typical_range;
        inlier_range.get_length() > 0) {
        constexpr double max_margin_factor = 5;
        bounds.min.z = std::max(bounds.min.z, inlier_range.low - max_margin_factor * inlier_range.get_length());
        bounds.max.z = std::min(bounds.max.z, inlier_range.high + max_margin_factor * inlier_range.get_length());
    }
    return bounds;
}

void draw_clip_controls(Document& document, void (*remove_shape)(Clip&), const ActionRunner& run_action) {
    Clip clip = document.get_settings().filter.clip;
    draw_label("Keep", theme::muted);
    for (const bool is_outside : {false, true}) {
        ImGui::SameLine();
        if (draw_chip(is_outside ? "Outside" : "Inside", clip.is_inverted == is_outside)) clip.is_inverted = is_outside;
    }
    if (static_cast<int>(clip.has_box()) + static_cast<int>(clip.has_slice()) +
            static_cast<int>(!clip.polygon.empty()) >
        1) {
        draw_paragraph("The clips are combined: inside is their intersection.", theme::muted);
    }
    const ImVec2 button_size(get_half_width(), 0);
    if (draw_button("Remove", button_size)) {
        remove_shape(clip);
        clip.is_inverted = clip.is_inverted && clip.is_set();
    }
    ImGui::SameLine();
    if (draw_button("Export…", button_size)) run_action("export-points");
    document.execute(SetClip{std::move(clip)});
}

}  // namespace cairn
