#include "support/project_fixture.h"
#include "writers/tree_writers.h"

#include <fmt/core.h>

#include <random>
#include <set>

namespace cairn::test {
namespace {

constexpr Pixel black{0, 0, 0, 255};
constexpr Pixel white{255, 255, 255, 255};

constexpr Pixel missing_gray{0xb4, 0xb4, 0xb4, 255};

/// Renders with `arguments` and returns the reported color range.
glm::dvec2 render_color_range(const Arguments& arguments) {
    const ProcessResult result = run_cairn_render(arguments).process_result;
    EXPECT_EQ(result.exit_code, 0) << result.stderr_text;
    const Json range = result.parse_json().at("color_range");
    return {range.at(0), range.at(1)};
}

/// Returns a ramp from z = 0 to 10 along x, ten times as dense in its first tenth, with 150 points far above and below.
/// Class 6 has 40 points. The intensity is 100 times x.
PointCloud make_noisy_ramp() {
    std::mt19937 generator(1);
    std::uniform_int_distribution millimeters(0, 63'999);
    PointCloud points(40'000);
    for (std::size_t i = 0; i < points.size(); ++i) {
        const int x = millimeters(generator) / (i % 2 == 0 ? 1 : 10);
        const int noise_height = millimeters(generator) / 3;
        const int noise_z = i % 2 == 0 ? 20'000 + noise_height : -2000 - noise_height;
        points[i] = {glm::dvec3(x, millimeters(generator), i < 150 ? noise_z : x * 10 / 64) * grid_step,
                     {255, 0, 0},
                     static_cast<std::uint16_t>(x / 10),
                     static_cast<std::uint8_t>(i % 1000 == 500 ? 6 : 2)};
    }
    return points;
}

/// Returns the 1st and 99th percentile of z over the `points` that satisfy `is_included`.
glm::dvec2 compute_height_percentiles(const PointCloud& points, const std::function<bool(const Point&)>& is_included) {
    std::vector<double> heights;
    for (const Point& point : points) {
        if (is_included(point)) heights.push_back(point.position.z);
    }
    std::ranges::sort(heights);
    return {heights[heights.size() / 100], heights[heights.size() - 1 - heights.size() / 100]};
}

struct ColorTest : ProjectBaseTest {
    /// A horizontal black square whose intensity increases along x from 100 to 200.
    PointCloud square_cloud = with_colors(make_plane({}, 10, 100), [](const glm::dvec3&) { return glm::u16vec3(0); });

    ColorTest() {
        for (Point& point : square_cloud) point.intensity = static_cast<std::uint16_t>(100 + point.position.x * 10);
    }

    /// Renders with `arguments` and returns the left, center and right pixels of the middle row.
    static std::array<Pixel, 3> sample_row_colors(const Arguments& arguments) {
        const RenderResult rendering =
            run_cairn_render(arguments + Arguments{"--pixel-size", "0.1", "--size", "100x100"});
        EXPECT_EQ(rendering.process_result.exit_code, 0) << rendering.process_result.stderr_text;
        return {rendering.image.at(1, 50), rendering.image.at(50, 50), rendering.image.at(98, 50)};
    }

    /// Writes one point for each of `values`, in rows of 20, with the value in the column `attribute`.
    std::string write_value_grid(const std::string& attribute, const std::vector<std::string>& values) {
        std::string text = "x,y,z," + attribute + "\n";
        for (std::size_t i = 0; i < values.size(); ++i) text += fmt::format("{},{},0,{}\n", i % 20, i / 20, values[i]);
        return save_file(fmt::format("{}.csv", ++file_counter), text);
    }

    /// Returns the colors of the first `count` points of a `write_value_grid` file.
    static std::vector<Pixel> sample_grid_colors(const Arguments& arguments, int count) {
        const RenderResult rendering =
            run_cairn_render(arguments + Arguments{"--pixel-size", "0.1", "--size", "200x200", "--target", "9.5,9.5,0",
                                                   "--point-size", "8"});
        EXPECT_EQ(rendering.process_result.exit_code, 0) << rendering.process_result.stderr_text;
        std::vector<Pixel> colors(static_cast<std::size_t>(count));
        for (int i = 0; Pixel& color : colors) {
            color = rendering.image.at(5 + 10 * (i % 20), 195 - 10 * (i / 20));
            ++i;
        }
        return colors;
    }
};

TEST_F(ColorTest, DefaultsToNonConstantAttribute) {
    const std::string file = save_file("a.las", make_las_file(square_cloud));
    EXPECT_EQ(sample_row_colors({file}), sample_row_colors({file, "--color", "intensity"}));
    EXPECT_NE(sample_row_colors({file})[0], sample_row_colors({file})[2]);
    for (Point& point : square_cloud) point.intensity = 7;
    const std::string gps_time_file = save_file("b.las", make_las_file(square_cloud, {3}));
    EXPECT_EQ(run_cairn_render({gps_time_file})
                  .image.compute_difference(run_cairn_render({gps_time_file, "--color", "time"}).image),
              0);
}

TEST_F(ColorTest, DefaultTestsConstancyAlongUpAxis) {
    const auto render_default_range = [&](const char* name) {
        return render_color_range({save_file(name, make_las_file(square_cloud)), "--up-axis", "y"});
    };
    EXPECT_LT(glm::distance(render_default_range("wall.las"), glm::dvec2(0, 10)), 0.5) << "elevation";
    for (Point& point : square_cloud) std::swap(point.position.y, point.position.z);
    EXPECT_LT(glm::distance(render_default_range("floor.las"), glm::dvec2(100, 200)), 5) << "intensity";
}

TEST_F(ColorTest, DistantGeocentricLayersShareEllipsoidalHeights) {
    const auto write_layer = [&](const char* name, const glm::dvec3& corner) {
        return run_conversion({save_file(name, make_las_file(make_plane(corner, 10, 50), {.offset = corner}))});
    };
    // 100 m above the north pole and 200 m above the south pole.
    const glm::dvec2 range = render_color_range({write_layer("north.las", {0, 0, 6'356'852}),
                                                 write_layer("south.las", {0, 0, -6'356'952}), "--color", "elevation"});
    EXPECT_LT(glm::distance(range, glm::dvec2(100, 200)), 1);
}

TEST_F(ColorTest, RangeDefaultsToPercentilesAndIsConfigurable) {
    square_cloud[4321].intensity = 60'000;
    const Arguments gray_arguments{save_file("a.las", make_las_file(square_cloud)), "--color", "intensity",
                                   "--color-map", "grey"};
    const std::array default_colors = sample_row_colors(gray_arguments);
    EXPECT_LT(default_colors[0].r, 12);
    EXPECT_NEAR(default_colors[1].r, 0x77, 8);
    EXPECT_GT(default_colors[2].r, 243);
    EXPECT_EQ(sample_row_colors(gray_arguments + Arguments{"--color-range", "160..180"}),
              (std::array{black, black, white}));
    EXPECT_EQ(run_cairn_render(gray_arguments + Arguments{"--color-range", "160.."}).process_result.exit_code, 2);
}

TEST_F(ColorTest, PreservesGpsTimeMicrosecondPrecision) {
    const Arguments arguments{save_file("a.las", make_las_file(square_cloud, {3})),
                              "--color",
                              "gps_time",
                              "--color-map",
                              "grey",
                              "--view",
                              "top"};
    const TestImage thresholded_image =
        run_cairn_render(arguments + Arguments{"--color-range", "300000000.0049994..300000000.0049996"}).image;
    EXPECT_NEAR(thresholded_image.compute_color_fraction(black), thresholded_image.compute_color_fraction(white), 0.02);
    EXPECT_NEAR(thresholded_image.compute_color_fraction(black) + thresholded_image.compute_color_fraction(white),
                1 - thresholded_image.compute_transparent_fraction(), 1e-9);
}

TEST_F(ColorTest, AppliesGammaAndBrightnessInAllRasterizers) {
    const std::string file = save_file(
        "a.las", make_las_file(with_colors(square_cloud, [](const glm::dvec3&) { return glm::u16vec3(64, 0, 255); })));
    for (const char* rasterizer : {"cpu", "points", "compute"}) {
        const Pixel adjusted_pixel =
            sample_row_colors({file, "--gamma", "2", "--brightness", "0.5", "--rasterizer", rasterizer})[1];
        EXPECT_LE(glm::distance(glm::vec3(adjusted_pixel), glm::vec3(64, 0, 127.5)), 1);
    }
}

TEST_F(ColorTest, MapsNormalDirectionToColor) {
    const std::string file =
        save_file("a.csv", "x,y,z,nx,ny,nz\n" + format_text_rows(square_cloud, "{x},{y},{z},0,-2,0\n"));
    EXPECT_EQ(sample_row_colors({file, "--color", "normals"})[1], Pixel(128, 1, 128, 255));
    EXPECT_EQ(run_cairn_render({save_file("a.las", make_las_file(square_cloud)), "--color", "normals"})
                  .process_result.exit_code,
              2);
}

struct ColorRangeTest : PointFileTest, testing::WithParamInterface<TreeFormat> {};

TEST_P(ColorRangeTest, MatchesPercentilesOfAllPointsFromAnyCamera) {
    const PointCloud points = make_noisy_ramp();
    const Arguments arguments{GetParam().write(ReferenceOctree(points, 32), temporary_directory.get_path()), "--color",
                              "elevation"};
    const glm::dvec2 range = render_color_range(arguments);
    EXPECT_LT(glm::distance(range, compute_height_percentiles(points, [](const Point&) { return true; })), 0.25);
    EXPECT_EQ(render_color_range(arguments + Arguments{"--eye", "3,3,4", "--target", "3,3,0", "--budget", "3k"}),
              range);
}

INSTANTIATE_TEST_SUITE_P(ColorTest, ColorRangeTest, testing::ValuesIn(list_tree_formats()));

TEST_F(ColorTest, RangeCoversOnlyPointsThatPassFilters) {
    const PointCloud points = make_noisy_ramp();
    const Arguments arguments{write_copc(ReferenceOctree(points, 32), temporary_directory.get_path()), "--color",
                              "elevation"};
    const auto expect_range = [&](const Arguments& filter, const std::function<bool(const Point&)>& passes) {
        EXPECT_LT(glm::distance(render_color_range(arguments + filter), compute_height_percentiles(points, passes)),
                  0.05)
            << filter.front();
    };
    expect_range({"--classes", "6"}, [](const Point& point) { return point.classification == 6; });
    expect_range({"--where", "intensity=3000..3200"},
                 [](const Point& point) { return point.intensity >= 3000 && point.intensity <= 3200; });
    expect_range({"--clip-box", "40,10,0,42,12,11"},
                 [](const Point& point) { return Box{{40, 10, 0}, {42, 12, 11}}.contains(point.position); });
}

TEST_F(ColorTest, RangeWeightsLayersByPointCount) {
    const auto write_layer = [&](const char* name, const PointCloud& points) {
        return write_ept(ReferenceOctree(points, 16), temporary_directory / name);
    };
    const Arguments arguments{write_layer("a", make_plane({}, 10, 100)),
                              write_layer("b", make_plane({0, 0, 5}, 10, 50)),
                              write_layer("c", make_plane({0, 0, 90}, 10, 7)), "--color", "elevation"};
    EXPECT_LT(glm::distance(render_color_range(arguments), glm::dvec2(0, 5)), 0.001);
}

TEST_F(ColorTest, ReportsRangeOnlyForRamps) {
    const std::string file = save_file("a.las", make_las_file(cloud));
    for (const char* mode : {"rgb", "flat", "classification", "point_source_id"}) {
        EXPECT_FALSE(run_cairn_render({file, "--color", mode}).process_result.parse_json().contains("color_range"))
            << mode;
    }
    EXPECT_EQ(render_color_range({file, "--color", "intensity", "--color-range", "3..7"}), glm::dvec2(3, 7));
    const std::string project =
        write_project_file(write_vdb_file({make_fog_sphere(8)}), {{"settings", {{"color", "intensity"}}}});
    EXPECT_FALSE(run_cairn_render({project}).process_result.parse_json().contains("color_range"));
}

TEST_F(ColorTest, RampEndsContrastWithBackground) {
    const Arguments arguments{save_file("a.las", make_las_file(square_cloud)), "--color", "intensity"};
    const auto get_luma = [](const Pixel& pixel) { return glm::dot(glm::dvec3(pixel), glm::dvec3(0.3, 0.59, 0.11)); };
    for (const char* map : {"auto", "viridis", "plasma", "magma", "cividis", "grey", "terrain", "turbo"}) {
        for (const Pixel& pixel :
             sample_row_colors(arguments + Arguments{"--background", "#1b1f27", "--color-map", map}))
            EXPECT_GT(get_luma(pixel), 2 * get_luma({0x1b, 0x1f, 0x27, 255})) << map;
    }
    const auto [low, middle, high] = sample_row_colors(arguments + Arguments{"--background", "#ffffff"});
    EXPECT_TRUE(middle.r == middle.g && middle.g == middle.b) << "intensity defaults to gray";
    EXPECT_LT(low.r, 12);
    EXPECT_LT(high.r, 230);
}

TEST_F(ColorTest, DivergingMapIsCenteredOnZero) {
    const Arguments arguments{write_value_grid("change", {"-1", "0", "1", "4", "nan"}), "--color", "change",
                              "--color-map", "diverging"};
    EXPECT_EQ(render_color_range(arguments), glm::dvec2(-4, 4));
    const std::vector<Pixel> colors = sample_grid_colors(arguments, 5);
    EXPECT_GT(colors[0].b, colors[0].r + 30);
    EXPECT_NEAR(colors[1].r, colors[1].b, 3);
    EXPECT_GT(colors[2].r, colors[2].b + 30);
    EXPECT_EQ(colors[4], missing_gray);
}

TEST_F(ColorTest, FlatColorAppliesToAllPoints) {
    const Pixel orange(255, 128, 0, 255);
    EXPECT_EQ(sample_row_colors(
                  {save_file("a.las", make_las_file(square_cloud)), "--color", "flat", "--flat-color", "#ff8000"}),
              (std::array{orange, orange, orange}));
}

TEST_F(ColorTest, LabelsHaveDistinctColorsThatAreTheSameInAnyFile) {
    std::vector<std::string> labels(400);
    for (std::int64_t i = 0; std::string& label : labels) {
        label = std::to_string(i < 300 ? i - 1 : 4'000'000'000 + i);
        ++i;
    }
    const std::vector<Pixel> colors =
        sample_grid_colors({write_value_grid("instance", labels), "--color", "instance"}, 400);
    std::set<std::array<std::uint8_t, 3>> distinct_colors;
    for (const Pixel& color : colors) distinct_colors.insert({color.r, color.g, color.b});
    EXPECT_EQ(distinct_colors.size(), labels.size());
    EXPECT_EQ(sample_grid_colors({write_value_grid("treeID", {labels[399], labels[8] + ".0", labels[290], "5"}),
                                  "--color", "treeID", "--where", "treeID=6.."},
                                 3),
              (std::vector{colors[399], colors[8], colors[290]}));
}

TEST_F(ColorTest, MeasurementsAndExplicitMapsUseRamps) {
    const std::string label_file = write_value_grid("label", {"1", "2", "3"});
    EXPECT_EQ(render_color_range({label_file, "--color", "label", "--color-map", "viridis"}), glm::dvec2(1, 3));
    EXPECT_EQ(render_color_range({label_file, "--color", "label", "--color-range", "0..9"}), glm::dvec2(0, 9));
    EXPECT_EQ(render_color_range({write_value_grid("label", {"1", "2.5", "3"}), "--color", "label"}), glm::dvec2(1, 3));
    const Arguments size_arguments{write_value_grid("cluster_size", {"1", "2", "3"}), "--color", "cluster_size"};
    EXPECT_EQ(render_color_range(size_arguments), glm::dvec2(1, 3));
    EXPECT_EQ(sample_grid_colors(size_arguments + Arguments{"--color-map", "categorical"}, 3),
              sample_grid_colors({label_file, "--color", "label"}, 3));
}

TEST_F(ColorTest, ReadsCategoryTablesInCommonLayouts) {
    const Arguments arguments{write_value_grid("classification", {"1", "70", "2"}), "--color", "classification"};
    for (const char* table :
         {"1,Road,#ff0000\n70,Tree,#00ff00",
          "\xEF\xBB\xBFLegend;2024;\r\n;;\r\nNAME;Colour;ID\r\n\"Road; paved\";FF0000;1\r\n\r\nTree;#0F0;70\r\n",
          "Label\tR\tG\tB\tClass\nFor\xEAt\t255\t0\t0\t1\nTree\t0\t255\t0\t70\nGround\t\t\t\t2\n",
          "# value name r g b\n1 road 1.0 0.0 0.0\n70 tree 0.0 1.0 0.0\n",
          "code,color\n1,\"255, 0, 0\"\n70,0x00ff00\n"}) {
        EXPECT_EQ(sample_grid_colors(arguments + Arguments{"--categories", save_file("table.csv", table)}, 3),
                  (std::vector{red, green, Pixel(0xa6, 0x7c, 0x52, 255)}))
            << table;
    }
}

TEST_F(ColorTest, RejectsInvalidCategoryTables) {
    const std::string file = write_value_grid("label", {"1", "2", "3"});
    for (const auto& [table, expected_message] : {std::pair("just text\n", "no categories found"),
                                                  {"1,a,#ff0000\n\n2,b,#ff00zz\n", "line 3: invalid color \"#ff00zz\""},
                                                  {"id,name\n1,a\n2.5,b\n", "line 3: invalid value \"2.5\""},
                                                  {"1,a,0,300,0\n", "line 1: invalid color channel \"300\""},
                                                  {"1,a\n1,b\n", "line 2: value 1 already has"}}) {
        const ProcessResult result =
            run_cairn_render({file, "--categories", save_file("table.csv", table)}).process_result;
        EXPECT_EQ(result.exit_code, 2);
        EXPECT_THAT(result.stderr_text, AllOf(HasSubstr("table.csv"), HasSubstr(expected_message)));
    }
}

TEST_F(ColorTest, ProjectCategoryTableAppliesOnlyToItsAttribute) {
    const std::string file = write_value_grid("label,instance", {"1,1", "2,2", "3,3"});
    const std::string project = write_project_file(
        file, {{"settings",
                {{"color", "label"}, {"categories", "# attribute: label\nvalue\tname\tcolor\n1\t\"a\"\t#0000ff\n"}}}});
    EXPECT_EQ(sample_grid_colors({project}, 1).front(), blue);
    EXPECT_EQ(sample_grid_colors({project, "--color", "instance"}, 1),
              sample_grid_colors({file, "--color", "instance"}, 1));
}

TEST_F(ColorTest, PointsWithoutRgbAreGrayBesideColoredPoints) {
    PointCloud west_half;
    PointCloud east_half;
    for (const Point& point : make_plane({}, 10, 100)) (point.position.x < 7 ? west_half : east_half).push_back(point);
    const std::string colored_file = save_file("west.las", make_las_file(west_half));
    const std::string uncolored_file = save_file("east.las", make_las_file(east_half, {0}));
    const std::array expected_colors{red, red, missing_gray};
    EXPECT_EQ(sample_row_colors({colored_file, uncolored_file}), expected_colors) << "merged files";
    EXPECT_EQ(sample_row_colors({run_conversion({colored_file}), run_conversion({uncolored_file})}), expected_colors)
        << "layers";
    const auto get_partial_color = [](const glm::dvec3& position) {
        return glm::u16vec3(position.x < 7 ? 65535 : 0, 0, 0);
    };
    const std::string partial_file = save_file("a.las", make_las_file(with_colors(square_cloud, get_partial_color)));
    EXPECT_EQ(sample_row_colors({partial_file}), expected_colors) << "no photo coverage";
    EXPECT_EQ(sample_row_colors({partial_file, "--missing-color", "#000000"})[2], black);
}

TEST_F(ColorTest, BlackOutsideLargeAreasStaysBlack) {
    const auto expect_no_missing_color = [&](const char* name, const PointCloud& points,
                                             const std::function<bool(const glm::dvec3&)>& is_black) {
        const PointCloud colored_points =
            with_colors(points, [&](const glm::dvec3& position) { return glm::u16vec3(is_black(position) ? 0 : 255); });
        const TestImage image = run_cairn_render({save_file(name, make_las_file(colored_points)), "--view", "top",
                                                  "--missing-color", "#0000ff"})
                                    .image;
        EXPECT_GT(image.compute_color_fraction(black), 0) << name;
        EXPECT_EQ(image.compute_fraction([](const Pixel& pixel) { return pixel.b > pixel.r; }), 0) << name;
    };
    std::mt19937 generator(1);
    expect_no_missing_color("scattered.las", square_cloud, [&](const glm::dvec3&) { return generator() % 4 != 0; });
    expect_no_missing_color("checkerboard.las", square_cloud, [](const glm::dvec3& position) {
        return (static_cast<int>(position.x * 2) + static_cast<int>(position.y * 2)) % 2 == 0;
    });
    expect_no_missing_color("small.las", make_plane({}, 10, 10),
                            [](const glm::dvec3& position) { return position.x > 2; });
}

TEST_F(ColorTest, ScatteredBlackStaysBlackBesideUncoloredArea) {
    const auto get_color = [](const glm::dvec3& position) {
        const bool is_black = position.x > 7 || glm::distance(position, glm::dvec3(5, 5, 0)) < 0.4;
        return glm::u16vec3(is_black ? 0 : 65535, 0, 0);
    };
    EXPECT_EQ(sample_row_colors({save_file("a.las", make_las_file(with_colors(square_cloud, get_color)))}),
              (std::array{red, black, missing_gray}));
}

TEST_F(ColorTest, BlackInShadowsStaysBlack) {
    // The noisy brightness is clipped at zero towards the west.
    std::mt19937 generator(1);
    const auto get_shaded_color = [&](const glm::dvec3& position) {
        return glm::u16vec3(
            static_cast<std::uint16_t>(std::max(position.x * 12 - 24 + static_cast<double>(generator() % 30), 0.0)));
    };
    const TestImage image =
        run_cairn_render(
            {save_file("a.las", make_las_file(with_colors(square_cloud, get_shaded_color))), "--view", "top"})
            .image;
    EXPECT_GT(image.compute_color_fraction(black), 0.005);
    EXPECT_EQ(image.compute_fraction([](const Pixel& pixel) { return pixel.r > 130; }), 0);
}

}  // namespace
}  // namespace cairn::test
