#pragma once

#include "app/gui/widgets/fallback_glyphs.h"
#include "octree/core/stopwatch.h"

#include <glm/vec2.hpp>

#include <deque>
#include <functional>
#include <string>

class QEvent;

namespace cairn {

struct UiRecording;

/// Runs Dear ImGui in a Qt window, in device pixels. The window's GL context must be current for the lifetime of the
/// object.
class ImGuiBackend {
public:
    ImGuiBackend();
    ImGuiBackend(const ImGuiBackend&) = delete;
    ImGuiBackend& operator=(const ImGuiBackend&) = delete;
    ~ImGuiBackend();

    /// Forwards `event` to ImGui. Returns true if a panel consumes the event, in which case the view must ignore it.
    bool handle_event(const QEvent& event);

    /// Ensures that the font contains the characters of `text`, starting with the next frame.
    void ensure_glyphs(std::string_view text);

    /// Calls `build_panels` within an ImGui frame and renders the result. If `recording` is not null, it is replaced
    /// with the frame's panels, widgets and messages.
    void draw(const glm::ivec2& size, double scale, UiRecording* recording, const std::function<void()>& build_panels);

    /// ImGui needs several frames to process queued input and for its layout to converge.
    bool needs_another_frame() const { return !input_queue_.empty() || pending_frame_count_ > 0; }
    void request_layout_frames() { pending_frame_count_ = layout_frame_count; }

    static bool is_typing();

    /// While a text field has focus, it consumes all keys except command shortcuts such as Ctrl+S. An open popup
    /// consumes Escape.
    static bool should_consume_key(const QEvent& event);

private:
    static constexpr int layout_frame_count = 2;

    /// Applies one input event. Returns true if a frame must be rendered before the next event is applied.
    using InputCallback = std::function<bool()>;

    bool handle_pointer_event(const QEvent& event);
    bool handle_key_event(const QEvent& event);

    std::deque<InputCallback> input_queue_;
    std::string clipboard_text_;
    FallbackGlyphs fallback_glyphs_;
    bool needs_atlas_rebuild_ = false;
    double scale_ = 0;
    int pending_frame_count_ = layout_frame_count;
    bool is_pointer_on_panel_ = false;
    Stopwatch frame_stopwatch_;
};

}  // namespace cairn
