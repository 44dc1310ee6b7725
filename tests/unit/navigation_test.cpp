#include "app/gui/state/floor_search.h"
#include "app/gui/state/key_bindings.h"
#include "app/gui/state/screenshot_options.h"
#include "app/gui/state/view_framing.h"
#include "app/gui/state/viewport.h"
#include "app/gui/window/frame_governor.h"
#include "loaders/io/file_system.h"

#include <gtest/gtest.h>

#include <set>

namespace cairn::test {
namespace {

constexpr glm::ivec2 viewport_size{800, 600};

TEST(Camera, OrbitAndZoomKeepPivotFixedAndZUp) {
    for (const bool is_orthographic : {false, true}) {
        const Projection projection{50, is_orthographic};
        Camera camera = Camera::from_eye_and_target({6e5, 4e6, 90}, {6e5 + 20, 4e6 + 70, 10});
        const glm::dvec3 pivot = camera.make_view(projection, viewport_size).unproject({130, 420}, 55);
        camera.orbit(pivot, {0.7, -3});
        camera.zoom(pivot, 0.3);

        const View view = camera.make_view(projection, viewport_size);
        EXPECT_LT(glm::distance(view.unproject({130, 420}, glm::dot(pivot - view.eye, view.forward)), pivot), 1e-6);
        EXPECT_EQ(view.right.z, 0);
        EXPECT_GE(view.up.z, 0);
    }
}

TEST(ViewFraming, CentersPointsInFreeArea) {
    const std::array corners = Box{{6e5, 4e6, 0}, {6e5 + 90, 4e6 + 20, 30}}.get_corners();
    const FreeArea area = FreeArea::from_margins({{300, 40}, {0, 100}}, viewport_size);
    for (const bool is_orthographic : {false, true}) {
        const Projection projection{70, is_orthographic};
        Camera camera;
        fit_points_to_area(camera, corners, projection, viewport_size, area);

        const View view = camera.make_view(projection, viewport_size);
        Box pixel_bounds;
        for (const glm::dvec3& corner : corners) {
            const glm::dvec3 position = view.to_view_space(corner);
            pixel_bounds.expand(position * view.get_pixels_per_unit(position.z) + glm::dvec3(400, 300, 0));
        }
        EXPECT_NEAR(pixel_bounds.size().x, 0.9 * 500, 5);
        EXPECT_NEAR(pixel_bounds.get_center().x, 550, 3);
        EXPECT_NEAR(pixel_bounds.get_center().y, 270, 3);
    }
}

/// Appends a horizontal grid of points that covers x and y from -5 to 5, except within `hole_radius` of the origin.
void append_floor_level(std::vector<glm::dvec3>& points, double height, double hole_radius = 0) {
    for (int x = -50; x <= 50; ++x) {
        for (int y = -50; y <= 50; ++y) {
            if (std::hypot(x, y) / 10 >= hole_radius) points.emplace_back(x / 10.0, y / 10.0, height);
        }
    }
}

TEST(FloorSearch, IgnoresWallsNoiseHolesAndOtherStories) {
    std::vector<glm::dvec3> points{{0.1, 0.1, -20}, {0.1, 0.2, 3.3}};
    append_floor_level(points, 0);
    append_floor_level(points, 3, 0.6);
    append_floor_level(points, 6);
    for (int position = -20; position <= 20; ++position) {
        for (int height = 0; height < 60; ++height) {
            points.emplace_back(2, position / 5.0, height / 10.0);
            points.emplace_back(position / 5.0, 2, height / 10.0);
        }
    }
    const auto find_height = [&](const glm::dvec3& position, FloorSearch search) {
        return find_floor_height(points, {position, search, 1.7, 0.4});
    };
    EXPECT_EQ(find_height({0, 0, 3}, FloorSearch::within_step), 3) << "above the hole";
    EXPECT_EQ(find_height({1.95, 1.95, 3}, FloorSearch::within_step), 3) << "in the corner of two walls";
    EXPECT_EQ(find_height({-2, -2, 5}, FloorSearch::below), 3);
    EXPECT_EQ(find_height({0, 0, 9}, FloorSearch::lowest), 0);
    EXPECT_EQ(find_height({-2, -2, -2}, FloorSearch::within_step), 0) << "underground";
    EXPECT_EQ(find_height({20, 0, 0}, FloorSearch::within_step), std::nullopt);
}

TEST(KeyBindings, KeepsShortcutsDistinctFromEachOtherAndFromMovementKeys) {
    // AZERTY, Dvorak, Colemak, Neo and Workman, in the order of `movement_keys`.
    for (const std::string_view characters : {"ZQSDAE", ",AOE'.", "WARSQF", "VUIAXL", "DASHQR"}) {
        KeyboardLayout layout{};
        std::set<std::string> used_keys;
        for (std::size_t index = 0; const char character : characters) {
            layout[movement_keys[index++].scan_code] = static_cast<char32_t>(character);
            used_keys.emplace(1, character);
        }
        for (const char letter : std::string_view("BCFGHIJKLMNOPRTUVXYZ")) {
            const std::string shortcut = KeyBindings(layout).get_shortcut({letter});
            EXPECT_TRUE(used_keys.insert(shortcut).second) << characters << ": " << letter;
            EXPECT_EQ(shortcut.front() == letter, characters.find(letter) == std::string_view::npos);
        }
    }
}

TEST(Viewport, AutomaticBudgetDoesNotStartFromManualValue) {
    FileSystem file_system;
    Scene scene(file_system, {});
    Document document(scene, {});
    Viewport viewport(document, scene, {}, viewport_size);
    viewport.set_automatic_budget(3e5);
    Settings settings;
    settings.point_budget = 1e4;
    for (const bool is_automatic : {false, true}) {
        settings.is_budget_automatic = is_automatic;
        document.execute(SetSettings{settings});
        viewport.update_streaming(0, nullptr);
        EXPECT_EQ(viewport.make_request().settings.point_budget, is_automatic ? Settings{}.point_budget : 1e4);
    }
}

/// Returns the point budget after 100 simulated frames that rasterize `points_per_ms` and take 5 ms to shade.
double simulate_budget(double points_per_ms, bool is_camera_moving) {
    FrameGovernor governor;
    double budget = 2e6;
    for (int frame_index = 0; frame_index < 100; ++frame_index) {
        budget = governor.compute_next_budget(
            budget, {static_cast<std::uint64_t>(budget), budget / points_per_ms, 5, true, is_camera_moving}, 30, 1e8);
    }
    return budget;
}

TEST(FrameGovernor, ConvergesToBudgetForTargetFrameRate) {
    for (const double points_per_ms : {1e4, 1e5, 1e6})
        EXPECT_NEAR(simulate_budget(points_per_ms, true) / points_per_ms, 23, 6);
}

TEST(FrameGovernor, DoesNotReduceBudgetForStationaryCamera) {
    EXPECT_EQ(simulate_budget(1e4, false), 2e6);
}

TEST(Screenshot, ScalesBudgetWithAreaAndClampsToMaxSize) {
    RenderRequest window_request{{}, {}, {1000, 2000}};
    EXPECT_EQ(ScreenshotOptions{4000}.make_request(window_request).settings.point_budget, 4 * 4000 * 8000)
        << "an automatic budget has four points per pixel";
    window_request.settings.is_budget_automatic = false;
    EXPECT_EQ(ScreenshotOptions{4000}.make_request(window_request).settings.point_budget,
              16 * window_request.settings.point_budget);
    EXPECT_EQ(ScreenshotOptions{16384}.make_request(window_request).size, glm::ivec2(8192, 16384));
}

}  // namespace
}  // namespace cairn::test
