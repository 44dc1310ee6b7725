#include "app/gui/widgets/ui_recording.h"

#include <fmt/core.h>

namespace cairn {
namespace {

UiRecording* get_active_recording() {
    return static_cast<UiRecording*>(ImGui::GetIO().UserData);
}

}  // namespace

void record_panel(std::string_view name) {
    UiRecording* recording = get_active_recording();
    if (recording == nullptr) return;
    recording->panels.push_back({std::string(name), ImGui::GetWindowPos(), ImGui::GetWindowSize()});
    recording->name_prefix = fmt::format("{}/", name);
}

void record_widget(std::string_view label) {
    record_widget(label, ImGui::GetItemRectMin(), ImGui::GetItemRectSize());
}

void record_widget(std::string_view label, const ImVec2& position, const ImVec2& size) {
    UiRecording* recording = get_active_recording();
    if (recording == nullptr) return;
    if (label.starts_with("##")) label.remove_prefix(2);
    const ImVec2 center(position.x + size.x / 2, position.y + size.y / 2);
    recording->widgets.push_back(
        {recording->name_prefix + std::string(label), position, size, ImGui::IsRectVisible(center, center)});
}

void record_text(std::string_view name, std::string_view text) {
    if (UiRecording* recording = get_active_recording())
        recording->texts[recording->name_prefix + std::string(name)] = text;
}

void record_message(const Diagnostic& diagnostic) {
    if (UiRecording* recording = get_active_recording()) recording->messages.push_back(diagnostic);
}

WidgetScope::WidgetScope(std::string_view name) {
    ImGui::PushID(name.begin(), name.end());
    if (UiRecording* recording = get_active_recording()) {
        outer_prefix_length_ = recording->name_prefix.size();
        recording->name_prefix += fmt::format("{}/", name);
    }
}

WidgetScope::WidgetScope(std::string_view name, std::size_t index, std::uint64_t element_id) {
    ImGui::PushID(fmt::format("{} {}", name, element_id).c_str());
    if (UiRecording* recording = get_active_recording()) {
        outer_prefix_length_ = recording->name_prefix.size();
        recording->name_prefix += fmt::format("{} {}/", name, index);
    }
}

WidgetScope::~WidgetScope() {
    ImGui::PopID();
    if (UiRecording* recording = get_active_recording()) recording->name_prefix.resize(outer_prefix_length_);
}

}  // namespace cairn
