#include "support/point_table.h"
#include "support/window_fixture.h"

#include <csignal>
#include <functional>

namespace cairn::test {
namespace {

using Json = nlohmann::json;

constexpr Pixel accent_color{0xf0, 0xb4, 0x5a, 255};
constexpr Pixel clip_blue{0x6f, 0xd3, 0xff, 255};
constexpr Pixel white{255, 255, 255, 255};

/// Uses a top-down orthographic view, so that plane coordinates map linearly to screen coordinates.
struct ToolsTest : WindowTest {
    Arguments plan_view_arguments{"--ortho", "--eye", "30,25,75", "--target", "30,25,0"};
    glm::dvec2 marker_screen_position{0};
    double pixels_per_meter = 0;

    void open_plan_view(double scale = 1) {
        const TestImage image = open_marked_plane(
            plan_view_arguments,
            {fmt::format("QT_SCALE_FACTOR={}", scale), "XDG_STATE_HOME=" + (temporary_directory / "state").string()});
        marker_screen_position = image.compute_color_centroid(green);
        int edge_x = static_cast<int>(marker_screen_position.x);
        while (image.at(edge_x, static_cast<int>(marker_screen_position.y)).b == 0) ++edge_x;
        pixels_per_meter = (edge_x - marker_screen_position.x) / (60 - marker_world_position.x);
    }

    std::string make_move_command(double x, double y) const {
        return format_mouse_move(marker_screen_position +
                                 glm::dvec2(x - marker_world_position.x, marker_world_position.y - y) *
                                     pixels_per_meter);
    }
    void click_point(double x, double y) const { window->send_input_and_wait(make_move_command(x, y) + "click 1"); }
    void drag_mouse(const std::string& start_command, const std::string& end_command) const {
        // Moving the pointer away first prevents a double click after a click at the start position.
        window->send_input_and_wait(end_command);
        window->send_input_and_wait(start_command + "mousedown 1" + end_command + "mouseup 1");
    }

    void save_with_dialog(const std::string& shortcut, const std::string& dialog_title, const Path& file) const {
        window->wait_until_idle();
        display.send_input("key " + shortcut);
        window->submit_dialog(dialog_title, file);
        ASSERT_TRUE(wait_until([&] { return exists(file); }));
    }

    /// Saves the project under a new name and returns the parsed file.
    Json save_and_read_project() {
        const Path file = temporary_directory / fmt::format("work{}.cairn", ++save_count);
        save_with_dialog("ctrl+shift+s", "Save.Project", file);
        return Json::parse(read_file(file));
    }

    static void expect_on_plane(const Json& point, double x, double y) {
        expect_near(point, {x, y, 0}, 0.4);
        for (const double value : point)
            EXPECT_NEAR(std::remainder(value, 0.1), 0, 1e-9) << "the vertex must snap to a point of the cloud";
    }

    int save_count = 0;
};

TEST_F(ToolsTest, ProjectRoundTripsThroughSaveAndReopen) {
    open_plan_view();
    window->send_input_and_wait("key m");
    click_point(10, 10);
    click_point(40, 50);
    window->send_input_and_wait("key Return");
    window->send_input_and_wait("key o");
    for (const glm::dvec2 corner : {glm::dvec2(20, 5), {55, 5}, {55, 30}, {20, 30}, {20, 5}})
        click_point(corner.x, corner.y);
    save_with_dialog("ctrl+e", "Export.Points", temporary_directory / "clipped.csv");
    window->send_input_and_wait("key Escape");
    const Json project = save_and_read_project();
    const TestImage original_image = take_screenshot();
    EXPECT_EQ(window->quit().exit_code, 0);

    expect_on_plane(project["measurements"][0]["points"][1], 40, 50);
    EXPECT_EQ(project["layers"][0]["sources"][0], "plane/metadata.json");
    EXPECT_NEAR(static_cast<double>(read_point_table(temporary_directory / "clipped.csv").at("x").size()), 35 * 25 * 25,
                500);
    const std::string file = temporary_directory / "work1.cairn";
    EXPECT_NEAR(run_cairn({"measure", file, "--json"}).parse_json()["measurements"][0]["length"], 50, 0.4);
    EXPECT_EQ(run_cairn({"export", file, "--json", "-o", temporary_directory / "reexported.csv"}).parse_json()["bytes"],
              file_size(temporary_directory / "clipped.csv"));

    EXPECT_GT(original_image.compute_color_fraction(accent_color), 0);
    ASSERT_EQ(run_cairn({"render", file, "-o", temporary_directory / "rendered.png"}).exit_code, 0);
    EXPECT_LT(TestImage::read_png(temporary_directory / "rendered.png").compute_difference(original_image), 0.001);
    start_window({file});
    window->wait_for_idle_frame(has_marker);
    EXPECT_EQ(take_screenshot().compute_difference(original_image), 0);
    EXPECT_EQ(save_and_read_project(), project);
}

TEST_F(ToolsTest, VerticesSnapDragAndUndoAtAnyDisplayScale) {
    for (const double scale : {1.0, 1.5}) {
        open_plan_view(scale);
        window->send_input_and_wait("key g");
        for (const glm::dvec2 point : {glm::dvec2(20, 10), {30, 10}, {30, 20}}) click_point(point.x, point.y);
        drag_mouse(make_move_command(30, 20), make_move_command(35, 15));
        drag_mouse(make_move_command(20, 10), make_move_command(25, 5));
        window->send_input_and_wait("key ctrl+z key ctrl+z key ctrl+shift+z");
        const Json points = save_and_read_project()["measurements"][0]["points"];
        expect_on_plane(points[0], 20, 10);
        expect_on_plane(points[2], 35, 15);
    }
}

TEST_F(ToolsTest, ClipBoxHandlesMoveResizeAndRotate) {
    open_plan_view();
    window->send_input_and_wait("key x");
    click_point(30, 20);
    drag_mouse(make_move_command(30, 20), make_move_command(35, 25));
    drag_mouse(make_move_command(45, 25), make_move_command(55, 25));
    const glm::dvec2 rotation_handle =
        glm::dvec2(400, 200) +
        display.capture_screen().crop({400, 200}, {500, 500}).compute_color_centroid({0x8b, 0xe0, 0x6a, 255});
    EXPECT_GT(display.capture_screen().compute_color_fraction(clip_blue), 0);
    drag_mouse(format_mouse_move(rotation_handle + glm::dvec2(0, 8)), make_move_command(58, 25));
    const Json box = save_and_read_project()["clip"]["box"];
    EXPECT_NEAR(box["min"][0], 25, 0.5);
    EXPECT_NEAR(box["max"][0], 55, 0.5);
    EXPECT_NEAR(box["max"][1], 35, 0.5);
    EXPECT_NEAR(box["turn"], 90, 2);
    const TestImage clipped_image = take_screenshot();
    EXPECT_NEAR(1 - clipped_image.compute_color_fraction(clipped_image.at(0, 0)),
                30 * 20 * std::pow(pixels_per_meter, 2) / static_cast<double>(clipped_image.pixels.size()), 0.003);
}

TEST_F(ToolsTest, ProfileLoadsAndTracksCursor) {
    open_plan_view();
    window->send_input_and_wait("key c");
    click_point(5, 20);
    click_point(55, 20);
    window->send_input_and_wait("key Return");
    const ScreenRectangle plot = window->wait_for_widget("profile/plot");
    const auto crop_plot = [&](const TestImage& frame) { return frame.crop(plot.top_left, plot.size); };
    const TestImage section =
        crop_plot(window->wait_for_idle_frame([&](const TestImage& frame) { return has_marker(crop_plot(frame)); }));
    window->click_widget("profile/Image…");
    window->submit_dialog("Save.Section", temporary_directory / "section.png");
    ASSERT_TRUE(wait_until([&] { return exists(temporary_directory / "section.png"); }));
    EXPECT_TRUE(has_marker(TestImage::read_png(temporary_directory / "section.png")));

    const WindowState state = window->read_state();
    const glm::ivec2 viewport_top_left(state.panels.at("sidebar").get_bottom_right().x,
                                       state.panels.at("toolbar").get_bottom_right().y);
    const glm::ivec2 viewport_bottom_right(state.view.get_bottom_right().x, state.panels.at("profile").top_left.y);
    const auto crop_viewport = [&](const TestImage& frame) {
        return frame.crop(viewport_top_left, viewport_bottom_right - viewport_top_left);
    };
    display.send_input(format_mouse_move(glm::dvec2(plot.top_left) + section.compute_color_centroid(green)));
    const TestImage hover_frame = window->wait_for_idle_frame(
        [&](const TestImage& frame) { return crop_viewport(frame).compute_color_fraction(white) > 0; });
    EXPECT_LT(glm::distance(glm::dvec2(viewport_top_left) + crop_viewport(hover_frame).compute_color_centroid(white),
                            marker_screen_position),
              8);
    display.send_input("click --repeat 5 4");
    window->wait_for_idle_frame([&](const TestImage& frame) {
        return has_marker(crop_plot(frame)) &&
               crop_plot(frame).compute_color_fraction(red) < 0.7 * section.compute_color_fraction(red);
    });
}

TEST_F(ToolsTest, CopiesPickedPositionAndIgnoresHiddenClasses) {
    open_plan_view();
    window->send_input_and_wait("key i");
    click_point(45, 20);
    window->click_widget("tool/Copy x, y, z");
    window->wait_until_idle();
    window->send_input_and_wait("key n");
    click_point(10, 10);
    window->send_input_and_wait("key ctrl+v key Return");
    window->click_widget("sidebar/Filter");
    window->click_widget("sidebar/classes/0 Never classified");
    window->wait_for_idle_frame(std::not_fn(has_marker));
    display.send_input(make_move_command(30, 30) + "click 1");
    const Json project = save_and_read_project();
    ASSERT_EQ(project["measurements"].size(), 1);
    expect_on_plane(Json::parse("[" + project["measurements"][0]["name"].get<std::string>() + "]"), 45, 20);
    EXPECT_EQ(project["classes"].size(), 255);
}

TEST_F(ToolsTest, ScaleBarScalesWithScreenshotSize) {
    plan_view_arguments.emplace_back("--scale-bar");
    open_plan_view();
    const auto measure_bar_length = [](const TestImage& image, int scale) {
        return image.crop({0, image.size.y - 24 * scale}, {image.size.x, 1}).compute_color_fraction(white) *
               image.size.x;
    };
    EXPECT_NEAR(measure_bar_length(take_screenshot(), 1), 20 * pixels_per_meter, 3);
    window->send_input_and_wait("key shift+F12");
    window->click_widget("screenshot/4× view");
    EXPECT_NEAR(measure_bar_length(take_screenshot(), 4), 4 * 20 * pixels_per_meter, 12);
}

TEST_F(ToolsTest, PromptsForUnsavedChangesAndRecoversAutosaveWithMissingLayer) {
    open_plan_view();
    window->send_input_and_wait("key n");
    click_point(10, 10);
    display.type_text("Gate");
    window->send_input_and_wait("key Return");
    display.send_input("key ctrl+q");
    display.focus_window("Unsaved");
    display.send_input("key Escape");
    const auto read_autosaves = [&] {
        std::string contents;
        std::error_code error_code;
        for (const auto& directory :
             std::filesystem::directory_iterator(temporary_directory / "state/cairn/autosave", error_code)) {
            if (exists(directory.path() / "unsaved.cairn")) contents += read_file(directory.path() / "unsaved.cairn");
        }
        return contents;
    };
    ASSERT_TRUE(wait_until([&] { return read_autosaves().find("Gate") != std::string::npos; }));
    window->get_process().send_signal(SIGKILL);
    EXPECT_EQ(window->get_process().wait().exit_code, 128 + SIGKILL);

    // Glyphs missing from the font trigger an atlas rebuild, after which the panels must still work.
    const Path autosave_path =
        std::filesystem::directory_iterator(temporary_directory / "state/cairn/autosave")->path() / "unsaved.cairn";
    write_file(autosave_path, read_autosaves().insert(read_autosaves().find("Gate"), "門"));
    rename(temporary_directory / "plane", temporary_directory / "moved");
    start_window({}, {"XDG_STATE_HOME=" + (temporary_directory / "state").string()});
    window->click_widget("messages/recovery/Recover");
    window->wait_for_error("plane/metadata.json");
    const Json project = save_and_read_project();
    EXPECT_EQ(project["measurements"][0]["name"], "門Gate");
    EXPECT_EQ(project["layers"][0]["sources"][0], "plane/metadata.json");
    expect_near(project["camera"]["target"], {30, 25, 0}, 1e-6);
    EXPECT_EQ(read_autosaves(), "");
}

}  // namespace
}  // namespace cairn::test
