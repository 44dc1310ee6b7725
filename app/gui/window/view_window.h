#pragma once

#include "app/gui/actions/actions.h"
#include "app/gui/tools/tool.h"
#include "app/gui/widgets/imgui_backend.h"
#include "app/gui/window/camera_input.h"
#include "app/gui/window/live_view.h"
#include "app/gui/window/tool_input.h"

#include <QOpenGLWindow>
#include <QTimer>

namespace cairn {

/// The GL surface. Routes input to the panels, the active tool or the camera, and repaints on demand.
class ViewWindow final : public QOpenGLWindow {
public:
    struct Callbacks {
        ActionRunner run_action;
        /// Receives key and drop events that the view does not consume. Returns true if it handled the event.
        std::function<bool(QEvent&)> on_unhandled_event;
        /// Receives each key press before it is routed.
        std::function<void(const QKeyEvent&)> on_key_press;
        std::function<void()> on_frame_finished;
        std::function<void(const Diagnostic&)> on_render_error;
    };

    ViewWindow(const WindowContext& context, Callbacks callbacks);
    ~ViewWindow() override;

    /// Call when the scene has completed loads to process.
    void on_load_completed();

    /// Call after changing the state of the window outside a frame.
    void refresh();

    /// Starts appending the interval between frames to `frame_times_ms` while the camera is animated.
    void record_frame_times(std::vector<double>& frame_times_ms) { frame_times_ms_ = &frame_times_ms; }

    /// Starts replacing `recording` in each frame, and counting presses of the marker key. See `UiStateReport`.
    void record_ui(UiRecording& recording) { ui_recording_ = &recording; }
    std::uint64_t get_drawn_marker_count() const { return drawn_marker_count_; }

    /// Returns true if no load, job, animation, refinement or further frame was pending after the last frame.
    bool is_idle() const { return is_idle_; }

protected:
    void paintGL() override;
    bool event(QEvent* event) override;

private:
    struct GraphicsState {
        explicit GraphicsState(const WindowContext& context)
            : live_view(context.document, context.viewport, context.background_work, context.ui_state) {}

        LiveView live_view;
        ImGuiBackend imgui;
        std::unique_ptr<Tool> tool;
        std::string_view tool_name;
    };

    /// Returns the tool named by `UiState::active_tool_name`, or nullptr.
    Tool* get_active_tool();
    bool route_event(QEvent& event);

    /// Returns true if the status bar must be redrawn.
    bool track_cursor(const QEvent& event, bool is_for_panel);
    bool handle_marker_key(const QEvent& event);
    bool is_repeated_escape(const QKeyEvent& event);
    void draw_frame();
    void finish_frame();

    /// Increases whenever the panels would show different content without any input.
    std::uint64_t get_panel_revision() const;

    void save_section_image();
    void schedule_repaint(double max_delay_ms);

    WindowContext context_;
    Callbacks callbacks_;
    CameraInput camera_input_;
    ToolInput tool_input_;
    std::unique_ptr<GraphicsState> graphics_;
    std::vector<double>* frame_times_ms_ = nullptr;
    std::optional<Stopwatch> moving_frame_stopwatch_;
    QTimer repaint_timer_;
    bool is_idle_ = false;
    std::optional<std::uint64_t> escape_release_ms_;
    UiRecording* ui_recording_ = nullptr;
    std::uint64_t received_marker_count_ = 0;
    std::uint64_t drawn_marker_count_ = 0;
};

}  // namespace cairn
