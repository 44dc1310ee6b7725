#pragma once

#include "octree/core/diagnostic.h"

#include <imgui.h>

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace cairn {

struct NamedRectangle {
    std::string name;
    ImVec2 position;  ///< The top-left corner, in device pixels of the view.
    ImVec2 size;
    bool is_visible = true;  ///< False if the center is scrolled out of the panel.
};

/// What one ImGui frame displayed, so that tests can address widgets by name. See `ImGuiBackend::draw`.
struct UiRecording {
    std::vector<NamedRectangle> panels;
    std::vector<NamedRectangle> widgets;       ///< Named "panel/scope/label".
    std::map<std::string, std::string> texts;  ///< Displayed values, named like `widgets`.
    Diagnostics messages;
    std::string name_prefix;  ///< The current panel and the open scopes.
};

// These functions do nothing unless the current frame is being recorded.

/// Records the current ImGui window.
void record_panel(std::string_view name);

/// Records the last ImGui item. A leading "##" in `label` is ignored.
void record_widget(std::string_view label);
void record_widget(std::string_view label, const ImVec2& position, const ImVec2& size);
void record_text(std::string_view name, std::string_view text);
void record_message(const Diagnostic& diagnostic);

/// Distinguishes the widgets created during its lifetime from others with the same labels, in their ImGui IDs and in
/// their recorded names. Must be destroyed before the enclosing panel or popup ends.
class WidgetScope {
public:
    explicit WidgetScope(std::string_view name);

    /// For the element at `index` of a list.
    WidgetScope(std::string_view name, std::size_t index) : WidgetScope(name, index, index) {}

    /// `element_id` keeps the focus and open popups with the element if `index` changes.
    WidgetScope(std::string_view name, std::size_t index, std::uint64_t element_id);

    WidgetScope(const WidgetScope&) = delete;
    WidgetScope& operator=(const WidgetScope&) = delete;
    ~WidgetScope();

private:
    std::size_t outer_prefix_length_ = 0;
};

}  // namespace cairn
