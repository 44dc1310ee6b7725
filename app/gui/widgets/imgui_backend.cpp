#include "app/gui/widgets/imgui_backend.h"

#include "app/gui/widgets/theme.h"
#include "app/gui/widgets/ui_recording.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QKeyEvent>
#include <QMouseEvent>
#include <backends/imgui_impl_opengl3.h>
#include <imgui.h>
#include <imgui_internal.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace cairn {
namespace {

/// Keys used by text fields. ImGui key codes are indices into this table.
constexpr auto editing_keys = std::to_array<std::pair<ImGuiKey, Qt::Key>>({
    {ImGuiKey_Tab, Qt::Key_Tab},
    {ImGuiKey_LeftArrow, Qt::Key_Left},
    {ImGuiKey_RightArrow, Qt::Key_Right},
    {ImGuiKey_Home, Qt::Key_Home},
    {ImGuiKey_End, Qt::Key_End},
    {ImGuiKey_Delete, Qt::Key_Delete},
    {ImGuiKey_Backspace, Qt::Key_Backspace},
    {ImGuiKey_Enter, Qt::Key_Return},
    {ImGuiKey_KeyPadEnter, Qt::Key_Enter},
    {ImGuiKey_Escape, Qt::Key_Escape},
    {ImGuiKey_A, Qt::Key_A},
    {ImGuiKey_C, Qt::Key_C},
    {ImGuiKey_V, Qt::Key_V},
    {ImGuiKey_X, Qt::Key_X},
    {ImGuiKey_Z, Qt::Key_Z},
});

bool is_popup_open() {
    return !ImGui::GetCurrentContext()->OpenPopupStack.empty();
}

bool close_top_popup() {
    if (is_popup_open()) ImGui::ClosePopupToLevel(ImGui::GetCurrentContext()->OpenPopupStack.Size - 1, true);
    return true;
}

/// ImGui's hover state lags by one frame, so it is wrong for a click that immediately follows a pointer move.
bool is_on_panel(const ImVec2& point) {
    const ImGuiContext& context = *ImGui::GetCurrentContext();
    return is_popup_open() || std::ranges::any_of(context.Windows, [&](const ImGuiWindow* window) {
               return window->Active && (window->Flags & ImGuiWindowFlags_NoMouseInputs) == 0 &&
                      window->OuterRectClipped.Contains(point);
           });
}

/// ImGui sizes a panel from its content in the previous frame.
bool is_layout_unstable(const ImGuiWindow* window) {
    const float width = window->DC.CursorMaxPos.x - window->DC.CursorStartPos.x;
    const float height = window->DC.CursorMaxPos.y - window->DC.CursorStartPos.y;
    return window->Active && !window->IsFallbackWindow &&
           (window->Hidden || std::abs(width - window->ContentSize.x) > 1 ||
            std::abs(height - window->ContentSize.y) > 1);
}

}  // namespace

ImGuiBackend::ImGuiBackend() {
    ImGui::CreateContext();
    ImGuiIO& io = ImGui::GetIO();
    io.IniFilename = nullptr;
    for (int index = 0; const auto& mapping : editing_keys) io.KeyMap[mapping.first] = index++;
    io.ClipboardUserData = &clipboard_text_;
    io.SetClipboardTextFn = [](void*, const char* text) { QGuiApplication::clipboard()->setText(text); };
    io.GetClipboardTextFn = [](void* user_data) {
        return (*static_cast<std::string*>(user_data) = QGuiApplication::clipboard()->text().toStdString()).c_str();
    };
    ImGui_ImplOpenGL3_Init("#version 330 core");
}

ImGuiBackend::~ImGuiBackend() {
    ImGui_ImplOpenGL3_Shutdown();
    ImGui::DestroyContext();
}

bool ImGuiBackend::is_typing() {
    return ImGui::GetIO().WantTextInput;
}

bool ImGuiBackend::should_consume_key(const QEvent& event) {
    const auto& key_event = dynamic_cast<const QKeyEvent&>(event);
    const bool is_editing_key =
        std::ranges::any_of(editing_keys, [&](const auto& mapping) { return mapping.second == key_event.key(); });
    const bool is_command = key_event.modifiers().testFlag(Qt::ControlModifier) ||
                            (key_event.key() >= Qt::Key_F1 && key_event.key() <= Qt::Key_F35);
    return is_typing() ? is_editing_key || !is_command : is_popup_open() && key_event.key() == Qt::Key_Escape;
}

bool ImGuiBackend::handle_event(const QEvent& event) {
    switch (event.type()) {
        case QEvent::MouseMove:
        case QEvent::MouseButtonPress:
        case QEvent::MouseButtonRelease:
        case QEvent::Wheel: return handle_pointer_event(event);
        case QEvent::MouseButtonDblClick: return is_pointer_on_panel_;
        case QEvent::KeyPress:
        case QEvent::KeyRelease: return handle_key_event(event);
        default: return false;
    }
}

bool ImGuiBackend::handle_pointer_event(const QEvent& event) {
    const auto& pointer_event = dynamic_cast<const QSinglePointEvent&>(event);
    const ImVec2 position(static_cast<float>(pointer_event.position().x() * scale_),
                          static_cast<float>(pointer_event.position().y() * scale_));

    // A drag stays with the panel or view in which it started.
    const bool was_on_panel = is_pointer_on_panel_;
    const bool is_dragging =
        pointer_event.buttons() != pointer_event.button() || event.type() == QEvent::MouseButtonRelease;
    if (!is_dragging) is_pointer_on_panel_ = is_on_panel(position);
    if (!is_pointer_on_panel_ && !was_on_panel && !is_typing()) return false;

    const auto* wheel_event = dynamic_cast<const QWheelEvent*>(&event);
    const float wheel_steps = wheel_event == nullptr ? 0
                                                     : static_cast<float>(wheel_event->angleDelta().y()) /
                                                           float{QWheelEvent::DefaultDeltasPerStep};
    input_queue_.emplace_back([position, wheel_steps, is_down = pointer_event.buttons().testFlag(Qt::LeftButton)] {
        ImGuiIO& io = ImGui::GetIO();
        io.MousePos = position;
        io.MouseWheel += wheel_steps;
        return std::exchange(io.MouseDown[0], is_down) != is_down;
    });
    return is_pointer_on_panel_;
}

bool ImGuiBackend::handle_key_event(const QEvent& event) {
    const auto& key_event = dynamic_cast<const QKeyEvent&>(event);
    const auto* editing_key =
        std::ranges::find_if(editing_keys, [&](const auto& mapping) { return mapping.second == key_event.key(); });
    const bool is_down = event.type() == QEvent::KeyPress;
    if (is_down && !should_consume_key(event)) return false;
    if (is_down && key_event.key() == Qt::Key_Escape && !is_typing()) {
        input_queue_.emplace_back(close_top_popup);
        return true;
    }
    input_queue_.emplace_back(
        [editing_key, is_down, text = key_event.text().toStdString(), modifiers = key_event.modifiers()] {
            ImGuiIO& io = ImGui::GetIO();
            io.KeyCtrl = is_down && modifiers.testFlag(Qt::ControlModifier);
            io.KeyShift = is_down && modifiers.testFlag(Qt::ShiftModifier);
            if (is_down) io.AddInputCharactersUTF8(text.c_str());
            if (editing_key != editing_keys.end()) io.KeysDown[editing_key - editing_keys.begin()] = is_down;
            return true;
        });
    return is_down;
}

void ImGuiBackend::ensure_glyphs(std::string_view text) {
    if (!fallback_glyphs_.add_missing_characters(text)) return;
    needs_atlas_rebuild_ = true;
    request_layout_frames();
}

void ImGuiBackend::draw(const glm::ivec2& size, double scale, UiRecording* recording,
                        const std::function<void()>& build_panels) {
    if (scale != scale_ || needs_atlas_rebuild_) {
        scale_ = scale;
        needs_atlas_rebuild_ = false;
        apply_theme(static_cast<float>(scale));
        fallback_glyphs_.build_atlas();
        // Recreate only the font texture: after recreating all device objects, the OpenGL backend would keep stale
        // buffer sizes.
        ImGui_ImplOpenGL3_NewFrame();
        ImGui_ImplOpenGL3_DestroyFontsTexture();
        ImGui_ImplOpenGL3_CreateFontsTexture();
    }
    pending_frame_count_ = input_queue_.empty() ? std::max(pending_frame_count_ - 1, 0) : layout_frame_count - 1;
    for (bool needs_frame = false; !needs_frame && !input_queue_.empty(); input_queue_.pop_front())
        needs_frame = input_queue_.front()();

    ImGuiIO& io = ImGui::GetIO();
    if (recording != nullptr) *recording = {};
    io.UserData = recording;
    io.DisplaySize = {static_cast<float>(size.x), static_cast<float>(size.y)};
    io.DeltaTime = static_cast<float>(std::max(std::exchange(frame_stopwatch_, {}).get_elapsed_ms(), 1.0) / 1000);
    ImGui_ImplOpenGL3_NewFrame();
    ImGui::NewFrame();
    build_panels();
    ImGui::Render();
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());

    const ImGuiContext& context = *ImGui::GetCurrentContext();
    const bool is_focus_changing =
        context.NavMoveSubmitted || (context.WantTextInputNextFrame == 1) != io.WantTextInput;
    if (is_focus_changing || std::ranges::any_of(context.Windows, is_layout_unstable))
        pending_frame_count_ = std::max(pending_frame_count_, 1);
}

}  // namespace cairn
