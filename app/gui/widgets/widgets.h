#pragma once

#include "app/gui/widgets/icons.h"
#include "app/gui/widgets/theme.h"
#include "app/gui/widgets/ui_recording.h"
#include "octree/core/interval.h"

#include <glm/vec2.hpp>
#include <imgui.h>

#include <optional>
#include <string>
#include <string_view>

namespace cairn {

ImVec4 to_imgui_color(std::uint32_t rgb, float alpha = 1);

inline constexpr float sidebar_width_em = 17.5F;

/// Converts `length_em`, in multiples of the body font size, to pixels, so that layouts are independent of the display
/// scale.
float from_em(float length_em);

/// The rectangle of the view that is still available for panels.
struct LayoutArea {
    ImVec2 min_corner;
    ImVec2 max_corner;
    float top_panel_left = 0;  ///< The left edge of the panel that last called `reserve_top`.

    static LayoutArea from_viewport();
    float get_width() const { return max_corner.x - min_corner.x; }

    /// Each method shrinks the area on one side to exclude the current panel.
    void reserve_left();
    void reserve_top();
    void reserve_bottom();
};

/// Begins a panel sized to its content. `anchor` (0 to 1 on each axis) is both the panel's pivot and its relative
/// position in `layout_area`. A `width` of 0 selects the content width. Must be paired with `ImGui::End`.
void begin_panel(const char* id, const LayoutArea& layout_area, const ImVec2& anchor, float width,
                 ImGuiWindowFlags flags = 0);

ImFont* get_font(Typeface typeface);
float measure_text_width(std::string_view text);

/// Returns `text`, with its end replaced by an ellipsis if it is wider than `width`.
std::string elide_text_end(std::string_view text, float width);

ImU32 pack_color(std::uint32_t rgb, float alpha = 1);

/// Draws `text` verbatim, without format processing. Wraps inside `ImGui::PushTextWrapPos`.
void draw_label(std::string_view text, std::uint32_t color = theme::text, Typeface typeface = Typeface::body);

/// Like `draw_label`, but wraps at the edge of the panel.
void draw_paragraph(std::string_view text, std::uint32_t color);

/// Draws a horizontal separator unless the cursor is at the top of the panel.
void draw_separator();

/// Returns the width of each of two equal items that fill a line.
float get_half_width();

inline ImVec2 to_imvec2(const glm::dvec2& pixel) {
    return {static_cast<float>(pixel.x), static_cast<float>(pixel.y)};
}

/// Positions the cursor so that an item of `width` is right-aligned on the current line.
void align_right(float width);
void draw_right_label(std::string_view text, std::uint32_t color = theme::text);

/// Shortens `text` to `width` by eliding its start, where paths differ least.
std::string elide_text(std::string text, float width);

void draw_tooltip(std::string_view text);

/// Draws a collapsible header followed by `status_text`. Returns true if the section is expanded.
bool draw_section_header(std::string_view title, bool is_initially_open, std::string_view status_text = {});

/// Draws `name` as a muted label and right-aligns the next control, of `control_width`, on the same line.
void draw_field_label(std::string_view name, float control_width);

// Interactive widgets. Panels use these functions in place of ImGui's, because they call `record_widget`. A label that
// starts with "##" is not displayed.

bool draw_button(const char* label, const ImVec2& size = {});
bool draw_invisible_button(const char* label, const ImVec2& size);
bool draw_checkbox(const char* label, bool& is_checked);
bool draw_selectable(const char* label);
bool draw_text_field(const char* label, std::string& text, const char* hint = "", ImGuiInputTextFlags flags = 0);

/// Returns true if the user left the last text field by pressing Enter.
bool is_field_submitted();

/// Draws a drop-down list that shows `preview`. Returns true if it is open; `ImGui::EndCombo` must then be called.
bool begin_combo(const char* preview);

/// Draws `text` verbatim as a selectable row. Returns true if clicked.
bool draw_selectable_row(std::string_view text, bool is_selected, float width = 0);

/// Draws a numeric input that updates `value` when it loses focus. An empty field yields `empty_value`, if set.
bool draw_number_field(const char* id, double& value, const char* hint = "",
                       std::optional<double> empty_value = std::nullopt);

bool draw_primary_button(const char* text, const ImVec2& size);

enum class IconButtonState : std::uint8_t {
    disabled,
    normal,
    highlighted,  ///< The icon has the accent color.
    selected,     ///< Like `highlighted`, on a tinted background.
    active,       ///< The background has the accent color.
};

/// Draws a square button that shows only `icon`. `name` is its ID.
bool draw_icon_button(const char* name, Icon icon, float size, IconButtonState state);

/// Draws a close button at the end of the current line.
bool draw_close_button(float height);

/// Draws an ellipsis button on the current line, left of the position used by `draw_close_button`.
bool draw_menu_button(float height);

/// Draws a small toggle button labeled `text`.
bool draw_chip(std::string_view text, bool is_selected);

/// Draws a full-width slider with a logarithmic scale. Both bounds of `range` must be positive.
bool draw_log_slider(double& value, const Interval& range, bool is_dimmed);

/// Occupies the height of a button.
void draw_progress_bar(double progress, float width);

void draw_spinner();

}  // namespace cairn
