#pragma once

#include "support/expectations.h"
#include "support/window_driver.h"
#include "writers/tree_writers.h"

namespace cairn::test {

inline constexpr glm::dvec3 marker_world_position{45, 20, 0};

/// Returns a red square with a green marker, whose screen position reveals the camera pose.
inline PointCloud make_marked_plane() {
    return with_colors(make_plane({}, 60, 300), [](const glm::dvec3& position) {
        return glm::distance(position, marker_world_position) < 1.5 ? glm::u16vec3(0, 255, 0) : glm::u16vec3(255, 0, 0);
    });
}

inline bool has_marker(const TestImage& image) {
    return image.compute_color_fraction(green) > 0;
}

/// Relative positions within a slider widget.
inline constexpr glm::dvec2 slider_min_position{0.01, 0.5};
inline constexpr glm::dvec2 slider_max_position{0.99, 0.5};

struct WindowTest : testing::Test {
    TemporaryDirectory temporary_directory;
    Path dataset_path = write_potree2(ReferenceOctree(make_marked_plane(), 32), temporary_directory / "plane");
    VirtualDisplay display;
    std::unique_ptr<WindowDriver> window;

    /// Terminates the previous window, if any, and waits for the first frame of a new one.
    void start_window(const Arguments& arguments, const Arguments& environment = {}) {
        window.reset();
        window = std::make_unique<WindowDriver>(display, arguments, environment);
    }

    /// Starts a window on `dataset_path` and returns the screen once the window is idle.
    TestImage open_marked_plane(const Arguments& arguments = {}, const Arguments& environment = {}) {
        start_window(Arguments{dataset_path, "--no-edl", "--no-antialias"} + arguments, environment);
        return window->wait_for_idle_frame(has_marker);
    }

    /// Returns a predicate that is true once the marker has moved or changed size relative to the current screen.
    WindowDriver::FramePredicate make_marker_change_predicate() const {
        const TestImage screen = display.capture_screen();
        return [fraction = screen.compute_color_fraction(green),
                centroid = screen.compute_color_centroid(green)](const TestImage& frame) {
            return frame.compute_color_fraction(green) != fraction || frame.compute_color_centroid(green) != centroid;
        };
    }

    /// Sends the xdotool `script`, and waits until the marker has changed and the window is idle.
    TestImage send_view_input(const std::string& script,
                              const std::source_location& caller = std::source_location::current()) const {
        const WindowDriver::FramePredicate has_marker_changed = make_marker_change_predicate();
        display.send_input(script);
        return window->wait_for_idle_frame(has_marker_changed, caller);
    }

    void expect_no_errors() const { EXPECT_THAT(window->read_state().error_messages, testing::IsEmpty()); }

    TestImage take_screenshot() const {
        window->wait_until_idle();
        display.send_input("key F12");
        Path screenshot_path;
        EXPECT_TRUE(wait_until([&] {
            for (const auto& entry : std::filesystem::directory_iterator(window->get_process().get_home_directory())) {
                if (entry.path().extension() == ".png") screenshot_path = entry;
            }
            return !screenshot_path.empty();
        }));
        window->wait_until_idle();  // Until then, quitting would ask whether to stop writing.
        TestImage image = TestImage::read_png(screenshot_path);
        remove(screenshot_path);
        return image;
    }
};

}  // namespace cairn::test
