#include "support/window_driver.h"

#include <fmt/core.h>

#include <algorithm>

namespace cairn::test {

std::string format_mouse_move(const glm::dvec2& position) {
    return fmt::format(" mousemove {:.0f} {:.0f} ", position.x, position.y);
}

WindowDriver::WindowDriver(const VirtualDisplay& display, const Arguments& arguments, const Arguments& environment)
    : display_(&display),
      process_(display.start_process(Arguments{get_program_path()} + arguments,
                                     environment + Arguments{"CAIRN_UI_STATE_FILE=" + state_path_.string()})) {
    const WindowState first_state =
        wait_for_state("the first frame", [](const WindowState& state) { return state.frame_count > 0; });
    display.send_input(format_mouse_move(first_state.view.get_position({0.7, 0.87})));
}

WindowState WindowDriver::wait_for_state(const std::string& description,
                                         const std::function<bool(const WindowState&)>& predicate) const {
    WindowState state;
    const bool is_reached = wait_until([&] {
        state = read_state();
        return predicate(state);
    });
    if (!is_reached) {
        throw std::runtime_error(
            fmt::format("timeout waiting for {}; last state: {}", description, read_file(state_path_)));
    }
    return state;
}

ScreenRectangle WindowDriver::wait_for_panel(const std::string& name) const {
    return wait_for_state("panel " + name, [&](const WindowState& state) { return state.panels.contains(name); })
        .panels.at(name);
}

ScreenRectangle WindowDriver::wait_for_widget(const std::string& name) const {
    return wait_for_state("widget " + name,
                          [&](const WindowState& state) { return state.visible_widgets.contains(name); })
        .visible_widgets.at(name);
}

void WindowDriver::wait_for_error(const std::string& fragment) const {
    wait_for_state("an error that contains " + fragment, [&](const WindowState& state) {
        return std::ranges::any_of(state.error_messages, [&](const std::string& message) {
            return message.find(fragment) != std::string::npos;
        });
    });
}

WindowState WindowDriver::wait_until_input_handled() const {
    const int previous_marker_count = read_state().marker_count;
    display_->send_input("key Pause");
    return wait_for_state("the input marker",
                          [&](const WindowState& state) { return state.marker_count > previous_marker_count; });
}

WindowState WindowDriver::wait_until_idle() const {
    wait_until_input_handled();
    return wait_for_state("is_idle", [](const WindowState& state) { return state.is_idle; });
}

TestImage WindowDriver::wait_for_idle_frame(const FramePredicate& predicate, const std::source_location& caller) const {
    wait_until_input_handled();
    TestImage screen;
    wait_for_state(fmt::format("the idle frame expected at {}:{}", caller.file_name(), caller.line()),
                   [&](const WindowState& state) {
                       if (!state.is_idle) return false;
                       screen = display_->capture_screen();
                       return predicate(screen);
                   });
    return screen;
}

TestImage WindowDriver::wait_for_stable_frame(const FramePredicate& predicate,
                                              const std::source_location& caller) const {
    TestImage screen;
    wait_for_state(
        fmt::format("the stable frame expected at {}:{}", caller.file_name(), caller.line()), [&](const WindowState&) {
            screen = display_->capture_screen();
            if (!predicate(screen)) return false;
            wait_until_input_handled();
            return crop_above_status_bar(screen).pixels == crop_above_status_bar(display_->capture_screen()).pixels;
        });
    return screen;
}

TestImage WindowDriver::crop_above_status_bar(const TestImage& screen) const {
    return screen.crop({0, 0}, {screen.size.x, wait_for_panel("status").top_left.y});
}

WindowState WindowDriver::send_input_and_wait(const std::string& script) const {
    display_->send_input(script);
    return wait_until_idle();
}

ScreenRectangle WindowDriver::hover_widget(const std::string& name, const glm::dvec2& relative_position) const {
    ScreenRectangle rectangle;
    wait_for_state("a stable position of widget " + name, [&](const WindowState& state) {
        if (!state.visible_widgets.contains(name)) return false;
        rectangle = state.visible_widgets.at(name);
        display_->send_input(format_mouse_move(rectangle.get_position(relative_position)));
        return wait_until_input_handled().visible_widgets[name] == rectangle;
    });
    return rectangle;
}

void WindowDriver::click_widget(const std::string& name, const glm::dvec2& relative_position) const {
    hover_widget(name, relative_position);
    display_->send_input("click 1");
}

void WindowDriver::submit_dialog(const std::string& title_pattern, const std::string& text) const {
    display_->focus_window(title_pattern);
    display_->type_text(text);
    display_->send_input("key Return");
    display_->wait_until_window_closed(title_pattern);
    display_->focus_window("–.Cairn$");
}

void WindowDriver::open_url(const std::string& url) const {
    display_->send_input("key ctrl+l");
    submit_dialog("Open.URL", url);
}

ProcessResult WindowDriver::quit() {
    display_->send_input("key ctrl+q");
    return process_->wait();
}

}  // namespace cairn::test
