#include "octree/core/stopwatch.h"
#include "support/nginx_server.h"
#include "support/test_http_server.h"
#include "support/window_fixture.h"
#include "writers/las_writer.h"

#include <fmt/core.h>

#include <atomic>

namespace cairn::test {
namespace {

using SoakTest = WindowTest;

TEST_F(SoakTest, ResumesLoadingAfterServerRestart) {
    NginxServer nginx(temporary_directory.get_path());
    start_window({nginx.get_https_url("plane"), "--no-edl", "--point-size", "1", "--budget", "10k"},
                 {nginx.get_certificate_environment_entry(), short_backoff_environment_entry});
    const double initial_red_fraction = window->wait_for_idle_frame(has_marker).compute_color_fraction(red);
    nginx.stop();
    window->click_widget("sidebar/budget/slider", slider_max_position);
    window->wait_for_error(nginx.get_https_url("plane"));
    const WindowDriver::FramePredicate has_marker_changed = make_marker_change_predicate();
    display.send_input(format_mouse_move(window->read_state().view.get_center()) + "click 5");
    window->wait_for_stable_frame(has_marker_changed);
    nginx.start();
    window->wait_for_idle_frame(
        [&](const TestImage& frame) { return frame.compute_color_fraction(red) > 2 * initial_red_fraction; });
    expect_no_errors();
}

TEST_F(SoakTest, ResumesIndexingAfterHttp503) {
    write_file(temporary_directory / "raw.las", make_las_file(make_marked_plane()));
    std::atomic<bool> is_unavailable = true;
    const TestHttpServer server(
        temporary_directory.get_path(), [&](const RecordedRequest& request, MockResponse& response) {
            if (is_unavailable && !request.headers.find("Range")->second.starts_with("bytes=0-")) response = {503};
        });
    start_window({server.get_url("raw.las"), "--no-edl"}, {short_backoff_environment_entry});
    window->wait_for_error("HTTP 503");
    is_unavailable = false;
    window->wait_for_idle_frame(has_marker);
    expect_no_errors();
}

TEST_F(SoakTest, CloseAndQuitDoNotBlockOnStalledRequests) {
    write_file(temporary_directory / "raw.las", make_las_file(make_marked_plane()));
    std::atomic<int> stalled_request_count = 0;
    std::atomic<bool> has_quit = false;
    const TestHttpServer server(temporary_directory.get_path(), [&](const RecordedRequest& request, MockResponse&) {
        const bool is_header_request =
            !request.has_range_header() || request.headers.find("Range")->second.starts_with("bytes=0-");
        if (is_header_request && !request.path.ends_with("octree.bin")) return;
        ++stalled_request_count;
        EXPECT_TRUE(wait_until([&] { return has_quit.load(); }));
    });
    start_window({server.get_url("plane"), server.get_url("raw.las")});
    ASSERT_TRUE(wait_until([&] { return stalled_request_count > 1; }));
    window->wait_for_panel("sidebar");
    display.send_input("key ctrl+w");
    window->wait_for_panel("welcome");

    // Voxelizing an octree blocks on node requests.
    const int previous_count = stalled_request_count;
    start_window({server.get_url("plane"), "--voxel-size", "1"});
    ASSERT_TRUE(wait_until([&] { return stalled_request_count > previous_count; }));
    window->wait_for_panel("sidebar");
    const ProcessResult result = window->quit();
    has_quit = true;
    EXPECT_EQ(result.exit_code, 0);
    EXPECT_EQ(result.stderr_text, "");
}

/// CAIRN_FLIGHT_SECONDS sets the minimum duration.
TEST_F(SoakTest, RepeatedOpenAndCloseStaysWithinMemoryLimit) {
    constexpr long limit_kb = 512L << 10U;
    write_file(temporary_directory / "raw.las", make_las_file(make_plane({}, 60, 1000)));
    const TestHttpServer server(temporary_directory.get_path());
    const char* duration_text = secure_getenv("CAIRN_FLIGHT_SECONDS");
    const double duration_ms = duration_text != nullptr ? std::stod(duration_text) * 1000 : 0;
    start_window({"--memory", "512M", "--budget", "20M"});
    window->wait_for_panel("welcome");
    const Process& process = window->get_process();

    struct ResourceUsage {
        long rss_kb, thread_count, open_file_count;
    };
    std::vector<ResourceUsage> idle_samples;
    const auto move_camera = [&] {
        display.send_input(format_mouse_move(window->wait_until_idle().view.get_position({0.55, 0.55})) +
                           "click --repeat 8 4 keydown w sleep 1.5 keydown d sleep 1 keyup d keyup w");
    };
    for (const Stopwatch stopwatch; idle_samples.size() < 3 || stopwatch.get_elapsed_ms() < duration_ms;) {
        window->open_url("demo:valley");
        move_camera();
        window->open_url("demo:world");
        move_camera();
        window->click_widget("sidebar/layer 0/close");
        window->wait_for_state("a single layer", [](const WindowState& state) {
            return !state.visible_widgets.contains("sidebar/layer 1/close");
        });
        for (const char* name : {"raw.las", "plane"}) window->open_url(server.get_url(name));
        move_camera();
        display.send_input("key ctrl+w");
        EXPECT_TRUE(window->wait_until_idle().panels.contains("welcome"));
        idle_samples.push_back({process.read_status_field("VmRSS"), process.read_status_field("Threads"),
                                static_cast<long>(process.count_open_files())});
        fmt::print("{:4.0f} s: idle RSS {} MB, peak RSS {} MB\n", stopwatch.get_elapsed_ms() / 1000,
                   idle_samples.back().rss_kb >> 10U, process.read_status_field("VmHWM") >> 10U);
    }
    EXPECT_LT(process.read_status_field("VmHWM"), limit_kb);
    EXPECT_GT(process.read_status_field("VmHWM"), idle_samples.front().rss_kb + limit_kb / 16);
    const ResourceUsage baseline = idle_samples[idle_samples.size() / 3];
    EXPECT_LT(idle_samples.back().rss_kb, baseline.rss_kb + limit_kb / 8);
    EXPECT_LE(idle_samples.back().thread_count, baseline.thread_count + 2);
    EXPECT_LE(idle_samples.back().open_file_count, baseline.open_file_count + 32);  // Connections are kept open.
}

TEST_F(SoakTest, PersistsWindowSizeAndSettingsButNotFlags) {
    const Arguments config_environment{"XDG_CONFIG_HOME=" + (temporary_directory / "config").string()};
    open_marked_plane({"--point-size", "1", "--background", "#0000ff"}, config_environment);
    window->hover_widget("sidebar/budget/slider", slider_min_position);
    send_view_input("click 1");
    display.send_input("search --onlyvisible --name Cairn windowsize --sync 900 600");
    window->wait_for_state("a view width of 900", [](const WindowState& state) { return state.view.size.x == 900; });
    EXPECT_EQ(window->quit().exit_code, 0);

    start_window({dataset_path, "--no-edl", "--point-size", "1"}, config_environment);
    window->wait_for_idle_frame(has_marker);
    const TestImage image = take_screenshot();
    EXPECT_EQ(image.size.x, 900);
    EXPECT_EQ(image.compute_color_fraction(blue), 0);
    EXPECT_LT(image.compute_color_fraction(red) * static_cast<double>(image.pixels.size()), 11'000);
    EXPECT_GT(
        run_cairn_render({dataset_path, "--size", "900x600"}, false, config_environment).get_count("points_drawn"),
        80'000);
}

TEST_F(SoakTest, RendersWithOpenGl33OverEgl) {
    EXPECT_GT(open_marked_plane({}, {"MESA_GL_VERSION_OVERRIDE=3.3", "QT_XCB_GL_INTEGRATION=xcb_egl"})
                  .compute_color_fraction(red),
              0.1);
}

TEST_F(SoakTest, ReportsRequiredPackageWithoutOpenGl) {
    for (const Arguments& broken_environment :
         {Arguments{"LIBGL_DRIVERS_PATH=" + temporary_directory.get_path().string()},
          {"MESA_GL_VERSION_OVERRIDE=2.1"}}) {
        for (const ProcessResult& result :
             {display.start_process({get_program_path(), dataset_path}, broken_environment)->wait(),
              run_cairn_render({dataset_path}, false, broken_environment).process_result}) {
            EXPECT_EQ(result.exit_code, 1) << broken_environment.front();
            EXPECT_THAT(result.stderr_text, HasSubstr("libgl1-mesa-dri")) << broken_environment.front();
        }
    }
}

}  // namespace

}  // namespace cairn::test
