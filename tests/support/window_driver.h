#pragma once

#include "support/virtual_display.h"
#include "support/window_state.h"

#include <source_location>

namespace cairn::test {

/// Returns the xdotool command that moves the pointer to `position`, with a space on either side.
std::string format_mouse_move(const glm::dvec2& position);

/// Runs the cairn window and operates it through its state file. Each wait throws on timeout, with a message that
/// contains the last state.
class WindowDriver {
public:
    using FramePredicate = std::function<bool(const TestImage&)>;

    /// Waits for the first frame, and moves the pointer to a part of the 3D view that no panel covers.
    WindowDriver(const VirtualDisplay& display, const Arguments& arguments, const Arguments& environment = {});

    Process& get_process() { return *process_; }
    WindowState read_state() const { return WindowState::read(state_path_); }

    /// `description` names the expected state in the timeout message.
    WindowState wait_for_state(const std::string& description,
                               const std::function<bool(const WindowState&)>& predicate) const;
    ScreenRectangle wait_for_panel(const std::string& name) const;
    ScreenRectangle wait_for_widget(const std::string& name) const;

    /// Waits for an error message that contains `fragment`.
    void wait_for_error(const std::string& fragment) const;

    /// Waits until all preceding input has been handled and drawn. No dialog may be open.
    WindowState wait_until_input_handled() const;

    /// Like `wait_until_input_handled`, and also waits for loads, jobs and animations.
    WindowState wait_until_idle() const;

    /// Waits until the window is idle and the screen satisfies `predicate`, and returns the screen.
    TestImage wait_for_idle_frame(const FramePredicate& predicate,
                                  const std::source_location& caller = std::source_location::current()) const;

    /// For a window that cannot become idle. Waits until the screen satisfies `predicate` and a later frame is
    /// identical above the status bar, which has an animated spinner.
    TestImage wait_for_stable_frame(const FramePredicate& predicate,
                                    const std::source_location& caller = std::source_location::current()) const;

    /// Returns the rows of `screen` above the status bar.
    TestImage crop_above_status_bar(const TestImage& screen) const;

    /// Sends the xdotool `script` and waits until the window is idle.
    WindowState send_input_and_wait(const std::string& script) const;

    /// Waits for the widget and moves the pointer to `relative_position` within it, until the layout no longer changes.
    ScreenRectangle hover_widget(const std::string& name, const glm::dvec2& relative_position = {0.5, 0.5}) const;

    /// Does not wait for the result, because the click may open a dialog.
    void click_widget(const std::string& name, const glm::dvec2& relative_position = {0.5, 0.5}) const;

    /// Types `text` into the dialog whose title matches `title_pattern`, accepts it, and focuses the main window, which
    /// must then have a layer.
    void submit_dialog(const std::string& title_pattern, const std::string& text) const;
    void open_url(const std::string& url) const;

    /// Presses the quit shortcut and waits for the process to exit.
    ProcessResult quit();

private:
    const VirtualDisplay* display_;
    TemporaryDirectory state_directory_;
    Path state_path_ = state_directory_ / "state.json";
    std::unique_ptr<Process> process_;
};

}  // namespace cairn::test
