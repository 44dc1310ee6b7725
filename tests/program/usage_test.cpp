#include "support/point_file_fixture.h"
#include "support/test_image.h"
#include "writers/las_writer.h"

namespace cairn::test {
namespace {

using UsageTest = PointFileTest;

TEST_F(UsageTest, HelpHasAtMost45LinesAndExamples) {
    for (const Arguments& command : std::vector<Arguments>{
             {}, {"render"}, {"info"}, {"convert"}, {"export"}, {"profile"}, {"measure"}, {"cache"}, {"bench"}}) {
        const ProcessResult result = run_cairn(command + Arguments{"--help"});
        EXPECT_EQ(result.exit_code, 0);
        EXPECT_THAT(result.stdout_text, HasSubstr("Examples:\n  cairn "));
        EXPECT_LE(std::ranges::count(result.stdout_text, '\n'), 45) << result.stdout_text;
    }
    EXPECT_THAT(run_cairn({"render", "--help-all"}).stdout_text, HasSubstr("auto|POINTS"));
}

TEST_F(UsageTest, AcceptsClassNames) {
    for (std::size_t i = 0; i < cloud.size(); ++i) cloud[i].classification = static_cast<std::uint8_t>(i % 30);
    const Arguments command{"export",      save_file("a.las", make_las_file(cloud)),
                            "-o",          temporary_directory / "b.las",
                            "--overwrite", "--json",
                            "--classes"};
    EXPECT_EQ(run_cairn(command + Arguments{"Ground"}).parse_json()["points"], 100);
    EXPECT_EQ(run_cairn(command + Arguments{"vegetation,6"}).parse_json()["points"], 400);
    EXPECT_THAT(run_cairn(command + Arguments{"biulding"}).stderr_text, HasSubstr("did you mean building?"));
}

TEST_F(UsageTest, ExportPreservesUnitWithoutCoordinateSystem) {
    run_cairn({"export", "demo:valley", "--clip-box", "414160,5149545,0,414162,5149547,2000", "-o",
               temporary_directory / "a.las"});
    EXPECT_EQ(run_cairn_scan({temporary_directory / "a.las"}).parse_json()["horizontal_unit"], "metre");
}

TEST_F(UsageTest, SuggestsCorrectionForTypo) {
    const std::string file = save_file("a.las", make_las_file(cloud));
    const Arguments render_command{"render", file, "-o", temporary_directory / "a.png"};
    for (const auto& [arguments, expected_suggestion] : std::vector<std::pair<Arguments, std::string>>{
             {render_command + Arguments{"--budgte", "1M"}, "did you mean --budget?"},
             {render_command + Arguments{"--colour=rgb"}, "did you mean --color?"},
             {{"render", file, "--ouptut", "a.png"}, "did you mean --output?"},
             {{file, "--orthographic"}, "did you mean --ortho?"},
             {{file, "-o", "a.png"}, "-o is valid only after the commands render"},
             {{"rendre", file, "-o", "a.png"}, "did you mean render?"},
             {{"inf", file}, "did you mean info?"},
             {render_command + Arguments{"--color", "intesity"}, "did you mean intensity?"},
             {render_command + Arguments{"--color", "elev"}, "did you mean elevation?"},
             {render_command + Arguments{"--where", "clasification=2"}, "did you mean classification?"},
             {render_command + Arguments{"--color-map", "virdis"}, "did you mean viridis?"},
             {render_command + Arguments{"--view", "frnot"}, "did you mean front?"},
             {{"export", file, "--where", "intensty=1..2", "-o", temporary_directory / "b.las"},
              "did you mean intensity?"}}) {
        const ProcessResult result = run_cairn(arguments);
        EXPECT_NE(result.exit_code, 0) << expected_suggestion;
        EXPECT_THAT(result.stderr_text, HasSubstr(expected_suggestion));
    }
    EXPECT_THAT(run_cairn(render_command + Arguments{"--zzz"}).stderr_text, Not(HasSubstr("did you mean")));
}

}  // namespace

}  // namespace cairn::test
