#include "support/window_fixture.h"

namespace cairn::test {
namespace {

using UpAxisWindowTest = WindowTest;

TEST_F(UpAxisWindowTest, LayerMenuRotatesAndFramesSceneAndUndoRestoresIt) {
    const auto make_marker_predicate = [](const TestImage& expected) {
        return [centroid = expected.compute_color_centroid(green)](const TestImage& frame) {
            return glm::distance(frame.compute_color_centroid(green), centroid) < 2;
        };
    };
    const auto is_y_up = make_marker_predicate(open_marked_plane({"--up-axis", "y"}));
    const TestImage z_up_screen = open_marked_plane();
    EXPECT_FALSE(is_y_up(z_up_screen));
    send_view_input("click 5");  // Ends the automatic framing.

    window->click_widget("sidebar/layer 0/menu");
    window->click_widget("sidebar/layer 0/up/y");
    window->wait_for_idle_frame(is_y_up);
    display.send_input("key ctrl+z");
    window->wait_for_idle_frame(make_marker_predicate(z_up_screen));
}

}  // namespace
}  // namespace cairn::test
