#include "app/gui/widgets/range_editor.h"

#include "app/engine/settings/quantity.h"
#include "app/gui/widgets/widgets.h"

namespace cairn {
namespace {

constexpr std::size_t bin_count = 50;

enum class DragHandle : std::uint8_t { low, high, both };

/// Returns the inlier range of `distribution` plus a margin, excluding distant outliers.
Interval compute_axis_range(const ValueDistribution& distribution) {
    Interval sample_range = distribution.typical_range;
    for (const double value : distribution.samples) sample_range.expand(value);
    const double margin = distribution.typical_range.get_length() / 2;
    if (!(margin > 0)) return {distribution.typical_range.low - 1, distribution.typical_range.high + 1};
    return {std::max(sample_range.low, distribution.typical_range.low - margin),
            std::min(sample_range.high, distribution.typical_range.high + margin)};
}

/// Maps values to the rectangle of the last ImGui item.
struct HistogramPlot {
    Interval axis_range;
    ImVec2 min_corner{ImGui::GetItemRectMin().x + from_em(0.3F), ImGui::GetItemRectMin().y};
    ImVec2 max_corner{ImGui::GetItemRectMax().x - from_em(0.3F), ImGui::GetItemRectMax().y};

    float to_screen_x(double value) const {
        return std::lerp(min_corner.x, max_corner.x,
                         static_cast<float>(std::clamp((value - axis_range.low) / axis_range.get_length(), 0.0, 1.0)));
    }

    double to_value(float x) const {
        const double step = round_down_to_step(axis_range.get_length() / 300);
        return std::round(std::lerp(axis_range.low, axis_range.high,
                                    std::clamp((x - min_corner.x) / (max_corner.x - min_corner.x), 0.0F, 1.0F)) /
                          step) *
               step;
    }
};

bool handle_drag(Interval& range, const HistogramPlot& plot, bool allows_unbounded) {
    ImGuiStorage& storage = *ImGui::GetStateStorage();
    const ImGuiID handle_key = ImGui::GetID("handle");
    const ImGuiID offset_key = ImGui::GetID("offset");
    const float x = ImGui::GetIO().MousePos.x;
    if (ImGui::IsItemActivated()) {
        const float low_distance = x - plot.to_screen_x(range.low);
        const float high_distance = plot.to_screen_x(range.high) - x;
        const DragHandle nearest_handle = low_distance < high_distance ? DragHandle::low : DragHandle::high;
        const bool is_between =
            std::min(low_distance, high_distance) > from_em(0.4F) && std::isfinite(range.get_length());
        storage.SetInt(handle_key, static_cast<int>(is_between ? DragHandle::both : nearest_handle));
        storage.SetFloat(offset_key, low_distance);
    }
    // The last move event of a fast drag arrives in the same frame as the button release.
    if (!ImGui::IsItemActive() && !ImGui::IsItemDeactivated()) return false;
    const auto handle = static_cast<DragHandle>(storage.GetInt(handle_key));
    if (handle == DragHandle::both) {
        const double start = plot.to_value(x - storage.GetFloat(offset_key));
        range = {start, start + range.get_length()};
    } else if (handle == DragHandle::low) {
        range.low = allows_unbounded && x <= plot.min_corner.x ? Interval::make_unbounded().low
                                                               : std::min(plot.to_value(x), range.high);
    } else {
        range.high = allows_unbounded && x >= plot.max_corner.x ? Interval::make_unbounded().high
                                                                : std::max(plot.to_value(x), range.low);
    }
    return true;
}

ImU32 get_bar_color(double value, const Interval& range, const Palette* color_ramp) {
    if (color_ramp == nullptr)
        return range.contains(value) ? pack_color(theme::accent, 0.85F) : pack_color(theme::muted, 0.5F);
    const double fraction =
        range.get_length() > 0 ? std::clamp((value - range.low) / range.get_length(), 0.0, 1.0) : 0.5;
    return (*color_ramp)[static_cast<std::size_t>(fraction * 255)] | IM_COL32_A_MASK;
}

void draw_histogram(const Interval& range, const ValueDistribution& distribution, const Palette* color_ramp,
                    const HistogramPlot& plot) {
    std::array<float, bin_count> counts{};
    for (const double value : distribution.samples) {
        if (plot.axis_range.contains(value)) {
            ++counts[std::min(
                static_cast<std::size_t>((value - plot.axis_range.low) / plot.axis_range.get_length() * bin_count),
                bin_count - 1)];
        }
    }
    const float max_count = std::max(std::ranges::max(counts), 1.0F);
    ImDrawList& draw_list = *ImGui::GetWindowDrawList();
    draw_list.AddRectFilled(ImGui::GetItemRectMin(), ImGui::GetItemRectMax(), pack_color(theme::control),
                            from_em(0.3F));
    for (std::size_t bin = 0; bin < bin_count; ++bin) {
        const Interval bin_range = make_unit_subinterval(bin, bin_count);
        const auto interpolate_axis = [&](double fraction) {
            return std::lerp(plot.axis_range.low, plot.axis_range.high, fraction);
        };
        const float top_y = std::lerp(plot.max_corner.y - from_em(0.2F), plot.min_corner.y + from_em(0.3F),
                                      std::sqrt(counts[bin] / max_count));
        draw_list.AddRectFilled({plot.to_screen_x(interpolate_axis(bin_range.low)), top_y},
                                {plot.to_screen_x(interpolate_axis(bin_range.high)), plot.max_corner.y},
                                get_bar_color(interpolate_axis(bin_range.get_midpoint()), range, color_ramp));
    }
    for (const float x : {plot.to_screen_x(range.low), plot.to_screen_x(range.high)}) {
        draw_list.AddLine({x, plot.min_corner.y}, {x, plot.max_corner.y}, pack_color(theme::text), from_em(1) / 8);
        draw_list.AddCircleFilled({x, (plot.min_corner.y + plot.max_corner.y) / 2}, from_em(0.3F),
                                  pack_color(theme::text));
    }
}

}  // namespace

bool draw_range_editor(Interval& range, const ValueDistribution& distribution, const Palette* color_ramp) {
    const bool allows_unbounded = color_ramp == nullptr;
    const float width = ImGui::GetContentRegionAvail().x;
    draw_invisible_button("histogram", {width, from_em(3)});
    bool has_changed = false;
    if (!distribution.typical_range.empty()) {
        const HistogramPlot plot{compute_axis_range(distribution)};
        has_changed = handle_drag(range, plot, allows_unbounded);
        draw_histogram(range, distribution, color_ramp, plot);
    }

    const Interval unbounded_range = Interval::make_unbounded();
    Interval edited_range = range;
    ImGui::SetNextItemWidth(width * 0.46F);
    if (draw_number_field("##low", edited_range.low, "minimum",
                          allows_unbounded ? std::optional(unbounded_range.low) : std::nullopt)) {
        range = {edited_range.low, edited_range.low <= range.high ? range.high : edited_range.low + range.get_length()};
        has_changed = true;
    }
    align_right(width * 0.46F);
    ImGui::SetNextItemWidth(width * 0.46F);
    if (draw_number_field("##high", edited_range.high, "maximum",
                          allows_unbounded ? std::optional(unbounded_range.high) : std::nullopt)) {
        range = {edited_range.high >= range.low ? range.low : edited_range.high - range.get_length(),
                 edited_range.high};
        has_changed = true;
    }
    return has_changed;
}

}  // namespace cairn
