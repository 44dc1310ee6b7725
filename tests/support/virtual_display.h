#pragma once

#include "support/test_image.h"

#include <memory>

namespace cairn::test {

/// A private Xvfb server with simulated mouse and keyboard input.
class VirtualDisplay {
public:
    explicit VirtualDisplay(const glm::ivec2& size = {1280, 800});
    ~VirtualDisplay();

    std::unique_ptr<Process> start_process(const Arguments& command, const Arguments& environment = {}) const;

    /// Runs xdotool with `script` split at whitespace as its arguments.
    void send_input(const std::string& script) const;
    void type_text(const std::string& text) const;

    /// Waits for a window whose title matches `title_pattern` and focuses it.
    void focus_window(const std::string& title_pattern) const;
    void wait_until_window_closed(const std::string& title_pattern) const;

    TestImage capture_screen() const;

private:
    struct Connection;

    Process server_;
    std::string display_name_;
    std::unique_ptr<Connection> connection_;
};

}  // namespace cairn::test
