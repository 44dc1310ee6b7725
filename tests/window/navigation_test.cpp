#include "support/test_http_server.h"
#include "support/window_fixture.h"
#include "writers/las_writer.h"

#include <fmt/core.h>

#include <cmath>

namespace cairn::test {
namespace {

struct NavigationTest : WindowTest {
    /// Returns the bounds of the red pixels, with z = 0.
    static Box find_red_bounds(const TestImage& image) {
        Box bounds;
        for (int y = 0; y < image.size.y; ++y) {
            for (int x = 0; x < image.size.x; ++x) {
                if (image.at(x, y) == red) bounds.expand(glm::dvec3(x, y, 0));
            }
        }
        return bounds;
    }

    WindowState click_and_wait(const std::string& widget_name) const {
        window->click_widget(widget_name);
        return window->wait_until_idle();
    }

    /// Holds `key` until the eye has moved, and returns the direction of the movement.
    glm::dvec3 hold_key(const std::string& key) const {
        const glm::dvec3 initial_eye = window->wait_until_idle().eye;
        display.send_input("keydown " + key);
        window->wait_for_state("movement",
                               [&](const WindowState& state) { return glm::distance(state.eye, initial_eye) > 0.05; });
        return glm::normalize(window->send_input_and_wait("keyup " + key).eye - initial_eye);
    }

    void set_keyboard_layout(const Arguments& arguments) const {
        ASSERT_EQ(display.start_process(Arguments{"setxkbmap"} + arguments)->wait().exit_code, 0);
    }

    /// Returns a hall of 20 by 20 m, whose floor rises by 1 m from y = 12 to y = 16. It has a ceiling at z = 4, and a
    /// wall at y = 8.
    Path write_hall() const {
        PointCloud hall = make_plane({}, 20, 100);
        for (Point& point : hall) point.position.z = std::clamp((point.position.y - 12) / 4, 0.0, 1.0);
        for (Point point : make_plane({}, 20, 100)) {
            point.position.z = 4;
            hall.push_back(point);
            point.position = {point.position.x, 8, point.position.y / 5};
            hall.push_back(point);
        }
        return write_potree2(ReferenceOctree(hall, 32), temporary_directory / "hall");
    }
};

TEST_F(NavigationTest, FramesDataInAreaThatPanelsLeaveFree) {
    const Box bounds = find_red_bounds(open_marked_plane({"--point-size", "2"}));
    const WindowState state = window->read_state();
    const glm::dvec2 top_left(state.panels.at("sidebar").get_bottom_right().x,
                              state.panels.at("toolbar").get_bottom_right().y);
    const glm::dvec2 bottom_right(state.view.get_bottom_right().x, state.panels.at("status").top_left.y);
    EXPECT_LT(glm::distance(glm::dvec2(bounds.get_center()), (top_left + bottom_right) / 2.0), 12);
    EXPECT_NEAR(bounds.size().x / (bottom_right.x - top_left.x), 0.9, 0.03);
    EXPECT_EQ(window->send_input_and_wait("key z").eye, state.eye) << "a tool's panel must not move the camera";

    window->send_input_and_wait("key Escape click --repeat 3 4");
    EXPECT_LT(glm::distance(window->send_input_and_wait("key Return").eye, state.eye), 0.5);
    window->send_input_and_wait("key p");
    const Box full_view_bounds = find_red_bounds(send_view_input("key Return"));
    EXPECT_NEAR(full_view_bounds.get_center().x, state.view.get_center().x, 5);
}

TEST_F(NavigationTest, ViewKeysAndGizmoKeepZoom) {
    const TestImage fitted_frame = open_marked_plane({"--view", "top", "--ortho"});
    const TestImage zoomed_frame =
        send_view_input(format_mouse_move(fitted_frame.compute_color_centroid(green)) + "click --repeat 3 4");
    const auto expect_zoomed_top_view = [&] {
        const TestImage frame = window->wait_for_idle_frame(has_marker);
        EXPECT_LT(glm::distance(frame.compute_color_centroid(green), zoomed_frame.compute_color_centroid(green)), 1);
        EXPECT_NEAR(frame.compute_color_fraction(green) / zoomed_frame.compute_color_fraction(green), 1, 0.02);
    };
    EXPECT_LT(glm::distance(window->send_input_and_wait("key 3").forward, {-1, 0, 0}), 1e-9);
    window->send_input_and_wait("key 7");
    expect_zoomed_top_view();

    const ScreenRectangle handle = window->wait_for_widget("gizmo/+Y");
    const TestImage plain_handle = display.capture_screen().crop(handle.top_left, handle.size);
    window->hover_widget("gizmo/+Y");
    EXPECT_GT(display.capture_screen().crop(handle.top_left, handle.size).compute_difference(plain_handle), 0);
    EXPECT_LT(glm::distance(click_and_wait("gizmo/+Y").forward, {0, -1, 0}), 1e-9);
    EXPECT_LT(glm::distance(click_and_wait("gizmo/+Y").forward, {0, 1, 0}), 1e-9);
    click_and_wait("gizmo/+Z");
    expect_zoomed_top_view();
}

TEST_F(NavigationTest, OpeningLayerKeepsCameraAndReportsLayerOutOfView) {
    write_file(temporary_directory / "near.las", make_las_file(make_plane({10, 10, 5}, 10, 20)));
    write_file(temporary_directory / "far.las", make_las_file(make_plane({5000, -5000, 0}, 10, 20)));
    const TestHttpServer server(temporary_directory.get_path());
    open_marked_plane();
    const glm::dvec3 initial_eye = window->read_state().eye;

    window->open_url(server.get_url("near.las"));
    window->wait_for_widget("sidebar/layer 1/menu");
    EXPECT_THAT(window->wait_until_idle().other_messages, testing::IsEmpty());
    window->open_url(server.get_url("far.las"));
    const WindowState state = window->wait_for_state(
        "a notification", [](const WindowState& state) { return !state.other_messages.empty(); });
    EXPECT_THAT(state.other_messages, testing::ElementsAre(HasSubstr("far.las is out of view")));
    EXPECT_EQ(state.eye, initial_eye);
    EXPECT_LT(glm::distance(click_and_wait("sidebar/layer 2/name").eye, {5000, -5000, 0}), 50);
}

TEST_F(NavigationTest, LookAroundRotatesAboutEyeUntilEscape) {
    const glm::dvec2 marker_position = open_marked_plane().compute_color_centroid(green);
    const WindowState initial_state = click_and_wait("toolbar/Look Around");
    const glm::dvec2 end_position = marker_position + glm::dvec2(-60, 40);
    const TestImage frame = send_view_input(format_mouse_move(marker_position) + "mousedown 1" +
                                            format_mouse_move(end_position) + "mouseup 1");
    EXPECT_LT(glm::distance(frame.compute_color_centroid(green), end_position), 25);
    EXPECT_LT(glm::distance(window->read_state().eye, initial_state.eye), 1e-6);
    EXPECT_GT(glm::distance(window->read_state().forward, initial_state.forward), 0.05);

    window->send_input_and_wait("key m");
    EXPECT_TRUE(window->send_input_and_wait("key Escape").panels.contains("hint")) << "the tool must exit first";
    EXPECT_FALSE(window->send_input_and_wait("key Escape").panels.contains("hint"));
}

TEST_F(NavigationTest, WalkFollowsFloorAtEyeHeight) {
    start_window({write_hall(), "--eye", "10,5,3", "--target", "10,15,0", "--point-size", "3"});
    window->wait_until_idle();
    EXPECT_LT(glm::distance(window->send_input_and_wait("key k").eye, {10, 5, 1.7}), 0.01);
    EXPECT_LT(glm::distance(window->send_input_and_wait("click --repeat 6 --delay 5 4").eye, {10, 10.1, 1.7}), 0.01)
        << "the wall must not raise the eye";
    EXPECT_LT(glm::distance(hold_key("s"), {0, -1, 0}), 0.001) << "the pitch must not affect the movement";

    // The platform at z = 1 is at the center of the view.
    const WindowState state = window->send_input_and_wait("click --repeat 2 --delay 5 4" +
                                                          format_mouse_move(window->read_state().view.get_center()));
    ASSERT_NEAR(std::stod(state.texts.at("status/Z")), 1, 0.1);
    EXPECT_NEAR(window->send_input_and_wait("click --repeat 2 --delay 50 1").eye.z, 2.7, 0.25);
    EXPECT_NEAR(window->send_input_and_wait("click --repeat 14 --delay 5 5").eye.z, 1.7, 0.01);

    EXPECT_GT(window->send_input_and_wait("key Return").eye.z, 2.7);
    EXPECT_FALSE(window->read_state().panels.contains("hint")) << "a fit must end the walk mode";
    EXPECT_NEAR(window->send_input_and_wait("key k").eye.z, 1.7, 0.3) << "a walk from outside must start on the floor";
}

TEST_F(NavigationTest, StatusBarShowsCoordinatesAndStoresStatisticsToggle) {
    const Arguments environment{"XDG_CONFIG_HOME=" + (temporary_directory / "config").string()};
    const TestImage frame = open_marked_plane({"--view", "top"}, environment);
    const WindowState state = window->send_input_and_wait(format_mouse_move(frame.compute_color_centroid(green)));
    EXPECT_NEAR(std::stod(state.texts.at("status/X")), marker_world_position.x, 0.3);
    EXPECT_NEAR(std::stod(state.texts.at("status/Y")), marker_world_position.y, 0.3);
    EXPECT_EQ(state.texts.at("status/Z"), "0.00");
    EXPECT_FALSE(state.texts.contains("status/nodes"));

    window->hover_widget("toolbar/Distance");
    EXPECT_THAT(window->wait_until_idle().texts,
                AllOf(testing::Contains(testing::Pair("toolbar/tooltip", "Distance M")),
                      testing::Not(testing::Contains(testing::Key("status/X")))));
    window->send_input_and_wait("key F3");
    ASSERT_EQ(window->quit().exit_code, 0);

    const LasOptions utm_options{.vlrs = {make_geo_keys_vlr({{1024, 1}, {3072, 32632}})}};
    start_window({write_file(temporary_directory / "utm.las", make_las_file(make_plane({}, 10, 20), utm_options))},
                 environment);
    EXPECT_THAT(window->wait_until_idle().texts,
                AllOf(testing::Contains(testing::Key("status/nodes")),
                      testing::Contains(testing::Pair("status/crs", "WGS 84 / UTM zone 32N (m)"))));
}

TEST_F(NavigationTest, EscapeClosesOnlyTheOpenList) {
    open_marked_plane();
    window->send_input_and_wait("key m");
    for (const char* widget_name : {"sidebar/color/combo", "sidebar/layer 0/menu"}) {
        const std::size_t closed_widget_count = window->read_state().visible_widgets.size();
        ASSERT_GT(click_and_wait(widget_name).visible_widgets.size(), closed_widget_count);
        const WindowState state = window->send_input_and_wait("key Escape");
        EXPECT_EQ(state.visible_widgets.size(), closed_widget_count);
        EXPECT_EQ(state.active_tool, "distance");
    }
    click_and_wait("sidebar/color/combo");
    EXPECT_EQ(window->send_input_and_wait("keydown Escape sleep 1 keyup Escape").active_tool, "distance");
    EXPECT_EQ(window->send_input_and_wait("key Escape").active_tool, "");
}

TEST_F(NavigationTest, MovementKeysKeepTheirPositionsInOtherLayouts) {
    set_keyboard_layout({"fr"});
    open_marked_plane();
    const WindowState state = window->send_input_and_wait("key h");
    EXPECT_EQ(state.texts.at("keys/Fly or walk"), "Z Q S D");
    EXPECT_EQ(state.texts.at("keys/Slice"), "W");
    // xdotool takes a number as a key code. 25 is the position of W in QWERTY, and 39 that of S.
    EXPECT_LT(glm::distance(hold_key("25"), state.forward), 0.001);
    EXPECT_EQ(window->read_state().active_tool, "");
    EXPECT_EQ(window->send_input_and_wait("key w").active_tool, "slice");

    set_keyboard_layout({"us", "-variant", "dvorak"});
    EXPECT_LT(glm::distance(hold_key("39"), -state.forward), 0.001);
    EXPECT_EQ(window->read_state().active_tool, "slice");
    EXPECT_EQ(window->read_state().texts.at("keys/Fly or walk"), ", A O E");
    EXPECT_EQ(window->read_state().texts.at("keys/Polygon"), "S");
    EXPECT_EQ(window->send_input_and_wait("key s").active_tool, "polygon");
}

}  // namespace
}  // namespace cairn::test
