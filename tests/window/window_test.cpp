#include "support/test_http_server.h"
#include "support/voxel_fixture.h"
#include "support/window_fixture.h"
#include "writers/las_writer.h"
#include "writers/raw_writers.h"

#include <fmt/core.h>

#include <atomic>
#include <random>
#include <thread>

namespace cairn::test {
namespace {

TEST_F(WindowTest, AppliesBudgetSliderAndSavesScreenshots) {
    open_marked_plane({"--point-size", "1", "--view", "top"});
    const double initial_red_fraction = take_screenshot().compute_color_fraction(red);
    const ScreenRectangle slider = window->hover_widget("sidebar/budget/slider", slider_max_position);
    send_view_input("mousedown 1" + format_mouse_move(slider.get_position(slider_min_position)) + "mouseup 1");
    const TestImage low_budget_image = take_screenshot();

    const auto pixel_count = static_cast<double>(low_budget_image.pixels.size());
    EXPECT_EQ(low_budget_image.size.x, 1280);
    EXPECT_NEAR(initial_red_fraction * pixel_count, 90'000, 2000);
    EXPECT_NEAR(low_budget_image.compute_color_fraction(red) * pixel_count, 9000, 1000);
    EXPECT_EQ(low_budget_image.crop({0, 0}, {280, 500}).compute_color_fraction(low_budget_image.at(0, 0)), 1)
        << "the screenshot must not contain the sidebar";

    EXPECT_EQ(window->quit().exit_code, 0);
}

TEST_F(WindowTest, ExportsMagnifiedTransparentScreenshotWithMoreDetail) {
    open_marked_plane({"--point-size", "1", "--point-shape", "square", "--view", "top", "--budget", "10k"});
    window->send_input_and_wait("key shift+F12");
    window->click_widget("screenshot/4× view");
    window->click_widget("screenshot/Transparent background");
    const TestImage large_image = take_screenshot();
    EXPECT_EQ(large_image.size.x, 4 * 1280);
    EXPECT_EQ(large_image.at(0, 0).a, 0);
    EXPECT_NEAR(large_image.compute_color_fraction(red) * static_cast<double>(large_image.pixels.size()), 16 * 90'000,
                16 * 2000);
}

TEST_F(WindowTest, NavigationAnchorsToPointUnderCursorAtAnyDisplayScale) {
    for (const double scale : {1.0, 1.5}) {
        const TestImage initial_frame = open_marked_plane({}, {fmt::format("QT_SCALE_FACTOR={}", scale)});
        glm::dvec2 marker_position = initial_frame.compute_color_centroid(green);

        const TestImage zoomed_frame = send_view_input(format_mouse_move(marker_position) + "click --repeat 3 4");
        EXPECT_LT(glm::distance(zoomed_frame.compute_color_centroid(green), marker_position), 4);
        EXPECT_GT(zoomed_frame.compute_color_fraction(green), 2 * initial_frame.compute_color_fraction(green));

        marker_position = zoomed_frame.compute_color_centroid(green);
        const TestImage orbited_frame =
            send_view_input(format_mouse_move(marker_position) + "mousedown 1" +
                            format_mouse_move(marker_position + glm::dvec2(90, 60)) + "mouseup 1");
        EXPECT_LT(glm::distance(orbited_frame.compute_color_centroid(green), marker_position), 6);

        const TestImage panned_frame =
            send_view_input(format_mouse_move(marker_position) + "mousedown 3" +
                            format_mouse_move(marker_position + glm::dvec2(100, -80)) + "mouseup 3");
        EXPECT_LT(glm::distance(panned_frame.compute_color_centroid(green), marker_position + glm::dvec2(100, -80)), 8);

        const TestImage recentered_frame = send_view_input("click --repeat 2 --delay 50 1");
        EXPECT_LT(glm::distance(recentered_frame.compute_color_centroid(green), window->read_state().view.get_center()),
                  25);
    }
}

TEST_F(WindowTest, ShortcutsRotateFitAndMoveCamera) {
    open_marked_plane();
    const TestImage top_frame = send_view_input("key 7 key Return");
    // The 60 m plane spans 90% of the height between the toolbar and the status bar.
    const WindowState state = window->read_state();
    const double pixels_per_meter =
        0.9 * (state.panels.at("status").top_left.y - state.panels.at("toolbar").get_bottom_right().y) / 60;
    EXPECT_LT(glm::distance(top_frame.compute_color_centroid(green),
                            top_frame.compute_color_centroid(red) + glm::dvec2(15, 10) * pixels_per_meter),
              10);
    EXPECT_GT(send_view_input("keydown a sleep 0.3 keyup a").compute_color_centroid(green).x,
              top_frame.compute_color_centroid(green).x + 10);
    EXPECT_LT(glm::distance(send_view_input("key Return").compute_color_centroid(green),
                            top_frame.compute_color_centroid(green)),
              1);
    display.send_input("key 5 key 1");
    window->wait_for_idle_frame([](const TestImage& frame) {
        return frame.compute_color_fraction(red) > 0 && frame.compute_color_fraction(red) < 0.02;
    });
}

TEST_F(WindowTest, BlendsWhenIdleThenUsesNoCpuTime) {
    open_marked_plane({"--high-quality", "--rasterizer", "compute", "--point-size", "8"});
    window->wait_for_idle_frame([](const TestImage& frame) {
        return frame.compute_fraction([](const Pixel& pixel) { return pixel.r > 60 && pixel.g > 60 && pixel.b == 0; }) >
               0;
    });
    EXPECT_TRUE(wait_until([&] {
        const long previous_ticks = window->get_process().read_cpu_ticks();
        std::this_thread::sleep_for(std::chrono::seconds(1));
        return window->get_process().read_cpu_ticks() == previous_ticks;
    }));
}

TEST_F(WindowTest, ReportsHttp503AndResumesAfterRecovery) {
    std::atomic<bool> is_unavailable = true;
    const TestHttpServer server(temporary_directory.get_path(),
                                [&](const RecordedRequest& request, MockResponse& response) {
                                    if (is_unavailable && request.path.ends_with("octree.bin")) response = {503};
                                });
    start_window({server.get_url("plane"), "--no-edl"}, {short_backoff_environment_entry});
    window->wait_for_error("HTTP 503");
    is_unavailable = false;
    window->wait_for_idle_frame(has_marker);
    expect_no_errors();
}

TEST_F(WindowTest, ShowsErrorsAndContinuesRendering) {
    open_marked_plane({temporary_directory / "missing.js"});
    EXPECT_THAT(window->read_state().error_messages,
                testing::ElementsAre(AllOf(HasSubstr("missing.js"), HasSubstr("No such file"))));
}

TEST_F(WindowTest, ShowsOverviewDuringCancellableIndexing) {
    PointCloud cloud = make_plane({}, 60, 1300);
    std::ranges::shuffle(cloud, std::mt19937(1));
    const std::size_t size_bytes = file_size(write_file(temporary_directory / "raw.las", make_las_file(cloud)));
    // The delay ends sampling early, and the second half of the file is withheld while `is_stalled` is set.
    std::atomic<std::size_t> sent_bytes = 0;
    std::atomic<bool> is_stalled = true;
    const TestHttpServer server(temporary_directory.get_path(), [&](const RecordedRequest&, MockResponse& response) {
        std::this_thread::sleep_for(std::chrono::milliseconds(30));
        if (sent_bytes.fetch_add(response.body.size()) > size_bytes / 2) wait_until([&] { return !is_stalled; });
    });

    start_window({server.get_url("raw.las"), "--no-edl", "--view", "top", "--point-size", "2", "--budget", "2M"});
    ASSERT_TRUE(wait_until([&] { return sent_bytes > size_bytes / 2; }));
    const ScreenRectangle view = window->read_state().view;
    const auto compute_top_edge_coverage = [&](const TestImage& frame) {
        return frame.crop(view.top_left + glm::ivec2(500, 1), {400, 8}).compute_color_fraction(red);
    };
    const auto has_points = [](const TestImage& frame) { return frame.compute_color_fraction(red) > 0; };
    EXPECT_EQ(compute_top_edge_coverage(window->wait_for_stable_frame(has_points)), 0);
    display.send_input(format_mouse_move(view.get_center()) + "click --repeat 2 4");
    window->wait_for_stable_frame([&](const TestImage& frame) { return compute_top_edge_coverage(frame) > 0; });

    window->click_widget("messages/layer 0/Cancel");
    window->wait_for_error("cancelled; only an overview is shown");
    window->wait_for_stable_frame(has_points);
    is_stalled = false;
    window->click_widget("messages/layer 0/Retry");
    EXPECT_TRUE(wait_until([&] { return sent_bytes > size_bytes + size_bytes / 2; }));
    window->wait_for_idle_frame([&](const TestImage& frame) { return compute_top_edge_coverage(frame) > 0.99; });
    expect_no_errors();
}

TEST_F(WindowTest, PromptsForColumnsOfAmbiguousFile) {
    const Path file = write_file(temporary_directory / "points.csv",
                                 format_text_rows(make_marked_plane(), "7,{x},{y},{z},{r},{g},{b}\n"));
    start_window({file, "--no-edl"});
    window->wait_for_error("--columns");
    window->click_widget("messages/layer 0/columns");
    window->wait_until_idle();
    display.type_text("-,x,y,z,r,g,b");
    display.send_input("key Return");
    window->wait_for_idle_frame(has_marker);
}

TEST_F(WindowTest, ParsesNumbersIdenticallyInDecimalCommaLocale) {
    ASSERT_EQ(
        Process({"localedef", "-i", "de_DE", "-f", "UTF-8", temporary_directory / "de_DE.UTF-8"}).wait().exit_code, 0);
    const TestImage default_locale_frame = open_marked_plane({"--fov", "40.5"});
    const TestImage german_locale_frame = open_marked_plane(
        {"--fov", "40.5"}, {"LC_ALL=de_DE.UTF-8", "LOCPATH=" + temporary_directory.get_path().string()});
    EXPECT_EQ(window->crop_above_status_bar(german_locale_frame)
                  .compute_difference(window->crop_above_status_bar(default_locale_frame)),
              0);
}

TEST_F(WindowTest, LayerMenuVoxelizesPoints) {
    open_marked_plane();
    window->click_widget("sidebar/layer 0/menu");
    window->click_widget("sidebar/layer 0/voxel size");
    window->wait_until_idle();
    window->send_input_and_wait("key ctrl+a");
    display.type_text("10");
    window->click_widget("sidebar/layer 0/Voxelize");
    // The marker is averaged into one large voxel, and shaded side faces appear.
    window->wait_for_idle_frame([](const TestImage& frame) {
        return !has_marker(frame) && frame.compute_fraction([](const Pixel& pixel) {
            return pixel.r > 120 && pixel.r < 230 && pixel.g == 0;
        }) > 0.01;
    });
}

TEST_F(WindowTest, RefinesFogWhenIdleAndSwitchesGrid) {
    VdbGrid stripe_grid = make_fog_sphere(100);
    stripe_grid.get_value = [](const glm::vec3& position) {
        return glm::length(position) < 100 && std::sin(position.x / 2) > 0 ? 1.0F : 0.0F;
    };
    VdbGrid color_grid = make_fog_sphere(60);
    color_grid.name = "Cd";
    color_grid.type = VdbGrid::Type::color;
    const std::string file = write_vdb(temporary_directory / "two.vdb", {stripe_grid, color_grid});
    const Arguments view_arguments{file, "--eye", "0,-300,0", "--target", "0,0,0", "--background", "#000000"};
    start_window(view_arguments);
    const ScreenRectangle view = window->wait_until_idle().view;
    const auto measure_sharpness = [](const TestImage& image) {
        const TestImage center_region = image.crop(image.size / 2 - glm::ivec2(60, 5), {120, 10});
        int max_gradient = 0;
        for (int x = 1; x < 120; ++x)
            max_gradient = std::max(max_gradient, center_region.at(x, 5).g - center_region.at(x - 1, 5).g);
        return max_gradient;
    };
    const int expected_sharpness = measure_sharpness(
        run_cairn_render(view_arguments + Arguments{"--size", fmt::format("{}x{}", view.size.x, view.size.y)}).image);
    ASSERT_GT(expected_sharpness, 30);
    window->wait_for_idle_frame(
        [&](const TestImage& frame) { return measure_sharpness(frame) > 0.9 * expected_sharpness; });

    window->click_widget("sidebar/layer 0/menu");
    window->click_widget("sidebar/layer 0/grid 1/Cd");
    window->wait_for_idle_frame(
        [](const TestImage& frame) { return frame.at(640, 400).r > 100 && frame.at(640, 400).g == 0; });
}

TEST_F(WindowTest, WelcomeViewOpensDemoAndUrlAndStoresRecentSources) {
    const TestHttpServer server(temporary_directory.get_path());

    start_window({"--no-edl", "--budget", "300k"});
    window->click_widget("welcome/Explore the demo valley");
    window->wait_for_idle_frame([](const TestImage& frame) {
        return frame.compute_fraction(
                   [](const Pixel& pixel) { return pixel.g > pixel.r + 15 && pixel.g > pixel.b + 30; }) > 0.05;
    });

    display.send_input("key ctrl+w");
    window->wait_for_panel("welcome");
    window->open_url(server.get_url("plane"));
    window->wait_for_idle_frame(has_marker);
    EXPECT_THAT(read_file(window->get_process().get_home_directory() / ".config/cairn/cairn.conf"),
                HasSubstr(server.get_url("plane")));
}

}  // namespace
}  // namespace cairn::test
