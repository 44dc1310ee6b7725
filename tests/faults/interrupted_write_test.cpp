#include "octree/core/stopwatch.h"
#include "support/project_fixture.h"
#include "support/test_image.h"
#include "writers/las_writer.h"

#include <csignal>
#include <set>
#include <thread>

namespace cairn::test {
namespace {

namespace fs = std::filesystem;

/// Returns the relative paths of all entries under `directory`, recursively.
std::set<std::string> list_relative_paths(const Path& directory) {
    std::set<std::string> relative_paths;
    for (const Path& entry : fs::recursive_directory_iterator(directory))
        relative_paths.insert(entry.lexically_relative(directory));
    return relative_paths;
}

struct WriteTestCase {
    std::string name;
    Arguments arguments;  ///< The subcommand followed by its options.
    std::string output_name;
};

std::ostream& operator<<(std::ostream& stream, const WriteTestCase& test_case) {
    return stream << test_case.name;
}

/// Runs a command that overwrites an existing output with identical content.
struct InterruptedWriteTest : ProjectBaseTest, testing::WithParamInterface<WriteTestCase> {
    Path work_directory = temporary_directory / "work";
    Path output_path = work_directory / GetParam().output_name;
    std::string source = write_project_file(save_file("a.las", make_las_file(make_plane({}, 60, 500))),
                                            {{"measurements", {{{"kind", "note"}, {"points", {{1, 2, 3}}}}}}});

    Arguments build_command() const {
        return Arguments{get_program_path(), GetParam().arguments.front(), source,
                         "--cache-dir",      work_directory / "cache",     "-o",
                         output_path} +
               Arguments(GetParam().arguments.begin() + 1, GetParam().arguments.end());
    }

    std::string summarize_output() const {
        if (output_path.extension() == ".png" || output_path.extension() == ".csv") return read_file(output_path);
        const ProcessResult result = run_cairn_scan({output_path});
        return result.stderr_text + result.parse_json().value("points", Json()).dump() +
               result.parse_json().value("voxels", Json()).dump();
    }

    void clear_index_cache() const { run_cairn({"cache", "--clear", "--cache-dir", work_directory / "cache"}); }

    /// `run_interrupted` runs the command and interrupts it at `fraction` of its progress.
    void expect_output_preserved(
        const std::function<void(double fraction, double duration_ms)>& run_interrupted) const {
        create_directory(work_directory);
        const Stopwatch stopwatch;
        ASSERT_EQ(Process(build_command()).wait().exit_code, 0);
        const double duration_ms = stopwatch.get_elapsed_ms();
        const std::string expected_summary = summarize_output();
        const std::set<std::string> expected_paths = list_relative_paths(work_directory);
        for (const double fraction : {0.0, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.97}) {
            clear_index_cache();
            run_interrupted(fraction, duration_ms);
            EXPECT_EQ(summarize_output(), expected_summary) << fraction;
        }
        EXPECT_EQ(Process(build_command()).wait().exit_code, 0);
        EXPECT_EQ(summarize_output(), expected_summary);
        EXPECT_EQ(list_relative_paths(work_directory), expected_paths);
    }
};

TEST_P(InterruptedWriteTest, SigkillPreservesOutputAndRerunRemovesTemporaryFiles) {
    expect_output_preserved([&](double fraction, double duration_ms) {
        Process process(build_command());
        std::this_thread::sleep_for(std::chrono::duration<double, std::milli>(fraction * duration_ms));
        process.send_signal(SIGKILL);
        process.wait();
    });
}

TEST_P(InterruptedWriteTest, FullDiskReportsErrorAndPreservesOutput) {
    double max_file_size = 0;
    expect_output_preserved([&](double fraction, double) {
        for (const Path& entry : fs::recursive_directory_iterator(work_directory)) {
            if (is_regular_file(entry)) max_file_size = std::max(max_file_size, static_cast<double>(file_size(entry)));
        }
        // Output goes through a pipe because `--fsize` would also truncate an error message written to a file.
        const Arguments limit_command{
            "bash", "-c",      R"(set -o pipefail; "$@" 2>&1 | cat)",
            "-",    "prlimit", fmt::format("--fsize={:.0f}", fraction * fraction * max_file_size)};
        const ProcessResult result = Process(limit_command + build_command()).wait();
        EXPECT_EQ(result.exit_code, 1) << fraction << result.stdout_text;
        EXPECT_THAT(result.stdout_text, HasSubstr("cairn: "));
    });
}

INSTANTIATE_TEST_SUITE_P(
    Faults, InterruptedWriteTest,
    testing::Values(WriteTestCase{"render_points", {"render", "--memory", "16M", "--size", "600x400"}, "view.png"},
                    WriteTestCase{"render_voxels", {"render", "--voxel-size", "0.2", "--size", "600x400"}, "view.png"},
                    WriteTestCase{"convert_points", {"convert", "--overwrite"}, "output_directory"},
                    WriteTestCase{"convert_voxels", {"convert", "--overwrite", "--voxel-size", "0.2"}, "a.cvox"},
                    WriteTestCase{"export_points", {"export", "--overwrite"}, "a.laz"},
                    WriteTestCase{"export_measurements", {"measure", "--overwrite"}, "measurements.csv"}));

}  // namespace

}  // namespace cairn::test
