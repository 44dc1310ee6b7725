#include "support/window_fixture.h"

#include <fmt/core.h>

namespace cairn::test {
namespace {

TEST_F(WindowTest, StillViewMatchesRenderAfterSlowMotion) {
    const std::string source =
        write_potree2(ReferenceOctree(make_hills({}, 300'000), 64), temporary_directory / "hills");
    // The `points` rasterizer is slow on software OpenGL, so the motion budget drops to its minimum.
    const Arguments arguments{source, "--rasterizer", "points", "--background", "#102030", "--view", "top"};
    start_window(arguments);
    window->wait_until_idle();
    window->send_input_and_wait(
        "key p mousedown 1 mousemove_relative 0 -10 sleep 0.3 mousemove_relative 0 -10 sleep 0.3 mousemove_relative 0 "
        "-10 sleep 0.3 mousemove_relative 0 -10 mouseup 1");
    display.send_input("key ctrl+s");
    const Path project_path = temporary_directory / "still.cairn";
    window->submit_dialog("Save", project_path);
    window->wait_until_idle();
    const TestImage screenshot = take_screenshot();

    const RenderResult rendering =
        run_cairn_render({project_path, "--rasterizer", "points", "--background", "#102030", "--size",
                          fmt::format("{}x{}", screenshot.size.x, screenshot.size.y)},
                         true);
    EXPECT_GT(rendering.get_count("points_drawn"), 150'000);
    EXPECT_LT(screenshot.compute_difference(rendering.image), 0.001);
    // Notifications cover the top and the bottom of the view.
    const glm::ivec2 corner(0, 200);
    const glm::ivec2 size(screenshot.size.x, 300);
    const glm::ivec2 view_corner(window->read_state().view.get_position({0, 0}));
    EXPECT_LT(display.capture_screen()
                  .crop(view_corner + corner, size)
                  .compute_difference(rendering.image.crop(corner, size)),
              0.001);
}

}  // namespace
}  // namespace cairn::test
