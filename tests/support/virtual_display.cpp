#include "support/virtual_display.h"

#include <fmt/core.h>

#include <iterator>
#include <sstream>

// Included last because Xlib defines conflicting macros.
#include <X11/Xlib.h>
#include <X11/Xutil.h>

namespace cairn::test {

struct VirtualDisplay::Connection {
    std::unique_ptr<Display, decltype(&XCloseDisplay)> display;
    glm::ivec2 size;
};

VirtualDisplay::VirtualDisplay(const glm::ivec2& size)
    : server_(
          {"Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", fmt::format("{}x{}x24", size.x, size.y)}) {
    if (!wait_until([&] { return server_.read_stdout().ends_with('\n'); }))
        throw std::runtime_error("Xvfb did not start");
    display_name_ = fmt::format(":{}", std::stoi(server_.read_stdout()));
    connection_ = std::make_unique<Connection>(Connection{{XOpenDisplay(display_name_.c_str()), XCloseDisplay}, size});
    if (!connection_->display) throw std::runtime_error("cannot connect to Xvfb display " + display_name_);
}

VirtualDisplay::~VirtualDisplay() = default;

std::unique_ptr<Process> VirtualDisplay::start_process(const Arguments& command, const Arguments& environment) const {
    return std::make_unique<Process>(command, environment + Arguments{"DISPLAY=" + display_name_});
}

void VirtualDisplay::send_input(const std::string& script) const {
    std::istringstream argument_stream(script);
    const ProcessResult result =
        start_process(Arguments{"xdotool"} + Arguments(std::istream_iterator<std::string>(argument_stream), {}))
            ->wait();
    if (result.exit_code != 0) throw std::runtime_error("xdotool: " + result.stderr_text);
}

void VirtualDisplay::focus_window(const std::string& title_pattern) const {
    // Retry, because the xdotool search fails if any window closes during the search.
    const Arguments command{"xdotool", "search", "--onlyvisible", "--name", title_pattern, "windowfocus", "--sync"};
    if (!wait_until([&] { return start_process(command)->wait().exit_code == 0; }))
        throw std::runtime_error("no window title matches " + title_pattern);
}

void VirtualDisplay::wait_until_window_closed(const std::string& title_pattern) const {
    const Arguments command{"xdotool", "search", "--onlyvisible", "--name", title_pattern};
    if (!wait_until([&] { return start_process(command)->wait().exit_code != 0; }))
        throw std::runtime_error("timeout waiting for a window to close; title pattern: " + title_pattern);
}

void VirtualDisplay::type_text(const std::string& text) const {
    start_process({"xdotool", "type", "--", text})->wait();
}

TestImage VirtualDisplay::capture_screen() const {
    Display* display = connection_->display.get();
    const glm::uvec2 size(connection_->size);
    XImage* x_image = XGetImage(display, XDefaultRootWindow(display), 0, 0, size.x, size.y, XAllPlanes(), ZPixmap);
    TestImage image{connection_->size, std::vector<Pixel>(std::size_t{size.x} * size.y)};
    std::memcpy(image.pixels.data(), x_image->data, image.pixels.size() * sizeof(Pixel));
    XDestroyImage(x_image);
    for (Pixel& pixel : image.pixels) pixel = {pixel.b, pixel.g, pixel.r, 255};
    return image;
}

}  // namespace cairn::test
