#include "bench/synthetic_scans.h"
#include "bench/table.h"
#include "support/test_http_server.h"
#include "support/window_driver.h"

#include <fmt/core.h>

#include <thread>

namespace cairn::test {
namespace {

constexpr double small_millions = 0.1;
constexpr double large_millions = 10;
constexpr double streamed_millions = 4;
constexpr std::chrono::milliseconds latency{50};

std::string get_sibling_program_path(const char* name) {
    return Path(get_program_path()).replace_filename(name);
}

const Arguments& get_camera_arguments(std::string_view scan_name) {
    return std::ranges::find(get_synthetic_scans(), scan_name, &SyntheticScan::name)->camera_arguments;
}

/// Each public benchmark method prints one table. Workload files are generated on first use and cached in
/// `work_directory`.
struct Suite {
    Path work_directory;
    std::string output_stem = work_directory / "out";

    /// Returns the path of `file_name`. If the file is missing, runs `command` with a temporary output path appended,
    /// and renames the output on success.
    std::string ensure_file(const std::string& file_name, const Arguments& command) const {
        if (!exists(work_directory / file_name)) {
            remove_all(work_directory / "staging");
            create_directories(work_directory / "staging");
            time_command(command + Arguments{work_directory / "staging" / file_name}, 1);
            rename(work_directory / "staging" / file_name, work_directory / file_name);
        }
        return work_directory / file_name;
    }

    std::string ensure_point_file(std::string_view scan_name, double million_points, std::string_view extension) const {
        return ensure_file(
            fmt::format("{}-{}{}", scan_name, million_points, extension),
            {get_sibling_program_path("cairn_workload"), std::string(scan_name), std::to_string(million_points)});
    }

    std::string ensure_potree2(std::string_view scan_name, double million_points = large_millions,
                               const Arguments& extra_arguments = {}) const {
        return ensure_file(
            fmt::format("{}-{}.potree2{}", scan_name, million_points, extra_arguments.empty() ? "" : "-brotli"),
            Arguments{get_program_path(), "convert", ensure_point_file(scan_name, million_points, ".las")} +
                extra_arguments + Arguments{"-o"});
    }

    static TestHttpServer start_high_latency_server(const Path& root_directory) {
        return TestHttpServer(root_directory,
                              [](const RecordedRequest&, MockResponse&) { std::this_thread::sleep_for(latency); });
    }

    static Timing run_bench_command(const Arguments& arguments, int frame_count = 40) {
        return time_cairn(Arguments{"bench", "--frames", std::to_string(frame_count)} + arguments, 1);
    }

    void measure_startup() const {
        print_heading("Startup");
        const Timing version_timing = time_command({get_program_path(), "--version"});
        print_row("`--version`", version_timing.elapsed_ms, version_timing.peak_memory_bytes,
                  {{"PDAL", time_baseline({"pdal", "--version"})}});
        for (const double million_points : {small_millions, large_millions}) {
            for (const char* extension : {".las", ".laz"}) {
                const Timing timing = time_cairn(
                    {"render", ensure_point_file("indoor", million_points, extension), "-o", output_stem + ".png"});
                print_row(fmt::format("first image of indoor, {} M, `{}`", million_points, extension),
                          timing.report["first_picture_ms"], timing.peak_memory_bytes);
            }
        }
    }

    static void measure_frame_row(const std::string& label, const Arguments& view_arguments) {
        const Timing cpu_timing = run_bench_command(view_arguments + Arguments{"--rasterizer", "cpu"});
        std::vector<Baseline> baselines;
        for (const char* name : {"points", "compute"}) {
            baselines.push_back(
                {fmt::format("`{}`", name), run_bench_command(view_arguments + Arguments{"--rasterizer", name}, 3)
                                                .report["frame_ms"]
                                                .get<double>()});
        }
        print_row(fmt::format("{} ({:.1f} M drawn)", label, cpu_timing.report["points_drawn"].get<double>() / 1e6),
                  cpu_timing.report["frame_ms"], cpu_timing.peak_memory_bytes, baselines);
    }

    void measure_frames() const {
        print_heading("Frames with `cpu`");
        for (const SyntheticScan& scan : get_synthetic_scans()) {
            measure_frame_row(std::string(scan.name),
                              Arguments{ensure_potree2(scan.name), "--budget", "2M"} + scan.camera_arguments);
        }
        const Arguments terrestrial_arguments =
            Arguments{ensure_potree2("terrestrial")} + get_camera_arguments("terrestrial");
        for (const char* budget : {"500k", "10M"}) {
            measure_frame_row(fmt::format("terrestrial, budget {}", budget),
                              terrestrial_arguments + Arguments{"--budget", budget});
        }
        measure_frame_row("terrestrial at 3840×2160",
                          terrestrial_arguments + Arguments{"--budget", "5M", "--size", "3840x2160"});
        measure_frame_row("terrestrial, high quality",
                          terrestrial_arguments + Arguments{"--budget", "2M", "--high-quality"});
        measure_frame_row("sparse indoor, with large points",
                          Arguments{ensure_potree2("indoor", small_millions)} + get_camera_arguments("indoor"));
    }

    void measure_remote() const {
        print_heading("The terrestrial view, at a budget of 2 M, from a server with 50 ms latency");
        const TestHttpServer server = start_high_latency_server(work_directory);
        const auto ensure_octree = [&](const char* extension) {
            return ensure_point_file("terrestrial", streamed_millions, extension);
        };
        for (const auto& [name, source] : std::vector<std::pair<std::string, std::string>>{
                 {"Potree 1", ensure_octree(".potree1")},
                 {"Potree 2", ensure_potree2("terrestrial", streamed_millions)},
                 {"Potree 2, Brotli", ensure_potree2("terrestrial", streamed_millions, {"--compress"})},
                 {"EPT", ensure_octree(".ept")},
                 {"COPC", ensure_octree(".copc") + "/cloud.copc.laz"}}) {
            const Arguments view_arguments =
                Arguments{"render", "--budget", "2M", "-o", output_stem + ".png"} + get_camera_arguments("terrestrial");
            const Timing timing =
                time_cairn(view_arguments + Arguments{server.get_url(relative(source, work_directory))});
            const TemporaryDirectory cache_directory;
            const Arguments cached_arguments =
                view_arguments +
                Arguments{server.get_url(relative(source, work_directory)), "--cache-dir", cache_directory.get_path()};
            run_cairn(cached_arguments);
            print_row(fmt::format("{}, {} requests", name, timing.report["requests"].get<int>()), timing.elapsed_ms,
                      timing.peak_memory_bytes,
                      {{"cached", time_cairn(cached_arguments).elapsed_ms},
                       {"from disk", time_cairn(view_arguments + Arguments{source}).elapsed_ms}});
        }
    }

    void measure_indexing_row(std::string_view scan_name, double million_points, const std::string& extension) const {
        const std::string source = ensure_point_file(scan_name, million_points, extension);
        const Timing timing = time_cairn({"convert", source, "-o", output_stem + ".potree"});
        std::vector<Baseline> baselines;
        if (extension == ".las" || extension == ".laz" || extension == ".tiles") {
            baselines.push_back(
                {"Entwine", time_baseline({"entwine", "build", "-i", source + (extension == ".tiles" ? "/*" : ""), "-o",
                                           output_stem + ".ept", "--dataType", "binary", "--force", "-t",
                                           std::to_string(std::thread::hardware_concurrency())})});
        } else if (extension == ".ply" || extension == ".xyz") {
            baselines.push_back(
                {"CloudCompare, load only", time_baseline({"CloudCompare", "-SILENT", "-AUTO_SAVE", "OFF", "-O",
                                                           "-GLOBAL_SHIFT", "AUTO", source})});
        } else {
            baselines.push_back({"PDAL, read only", time_baseline({"pdal", "translate", source, output_stem + ".none",
                                                                   "--writer", "null"})});
        }
        print_row(fmt::format("{}, {} M, `{}`", scan_name, million_points, extension), timing.elapsed_ms,
                  timing.peak_memory_bytes, baselines);
    }

    void measure_indexing() const {
        print_heading("Reading and indexing");
        for (const char* extension : {".las", ".laz", ".ply", ".pcd", ".e57", ".xyz"}) {
            for (const double million_points : {small_millions, large_millions})
                measure_indexing_row("indoor", million_points, extension);
        }
        for (const char* scan_name : {"corridor", "deep"}) measure_indexing_row(scan_name, large_millions, ".las");
        measure_indexing_row("corridor", large_millions, ".tiles");
    }

    void measure_tools() const {
        print_heading("Tools, at a budget of 5 M");
        for (const char* scan_name : {"indoor", "deep"}) {
            const Arguments view_arguments =
                Arguments{ensure_potree2(scan_name), "--budget", "5M", "--color", "intensity"} +
                get_camera_arguments(scan_name);
            const Timing baseline_timing = run_bench_command(view_arguments);
            print_row(fmt::format("{}: pick with attributes", scan_name), baseline_timing.report["inspect_ms"], 0);
            for (const char* change : {"color-range", "classes", "range", "slice", "box"}) {
                const Timing timing = run_bench_command(view_arguments + Arguments{"--change", change});
                print_row(fmt::format("{}: frame that changes `{}`", scan_name, change), timing.report["change_ms"],
                          timing.peak_memory_bytes,
                          {{"unchanged frame", baseline_timing.report["frame_ms"].get<double>()}});
            }
        }
    }

    void measure_exports() const {
        print_heading("Exporting 10% of the corridor's 4 M points");
        const std::string copc_path = ensure_point_file("corridor", streamed_millions, ".copc") + "/cloud.copc.laz";
        const std::string potree2_path = ensure_potree2("corridor", streamed_millions);
        for (const char* extension : {".las", ".laz", ".ply", ".csv"}) {
            const Arguments pdal_command{"pdal", "translate", copc_path, output_stem + extension,
                                         "--readers.copc.bounds=([513000,513500],[0,9000000])"};
            const Baseline pdal_baseline{"PDAL from COPC", time_baseline(pdal_command)};
            for (const std::string& source : {potree2_path, copc_path}) {
                const Timing timing = time_cairn(
                    {"export", source, "--clip-box", "513000,0,0,513500,9000000,900", "-o", output_stem + extension});
                print_row(fmt::format("{} to `{}`", source == potree2_path ? "Potree 2" : "COPC", extension),
                          timing.elapsed_ms, timing.peak_memory_bytes, {pdal_baseline});
            }
        }
        const Timing timing = time_cairn({"profile", potree2_path, "--line", "513000,5403000,513500,5403000", "--width",
                                          "100", "-o", output_stem + ".las"});
        print_row("Potree 2 to a profile in `.las`", timing.elapsed_ms, timing.peak_memory_bytes);
    }

    void measure_voxels() const {
        print_heading("Voxels");
        for (const char* file_name : {"surface.vdb", "fog.vdb", "hills.vox", "hills.schem", "r.0.0.mca"}) {
            const Timing timing =
                time_cairn({"convert", ensure_file(file_name, {get_sibling_program_path("cairn_workload"), "voxels"}),
                            "-o", output_stem + ".cvox"});
            print_row(
                fmt::format("indexing `{}`, {:.1f} M voxels", file_name, timing.report["voxels"].get<double>() / 1e6),
                timing.elapsed_ms, timing.peak_memory_bytes);
            const Timing baseline_timing = run_bench_command({output_stem + ".cvox"});
            print_row(fmt::format("`{}`: frame", file_name), baseline_timing.report["frame_ms"],
                      baseline_timing.peak_memory_bytes);
            const Timing slice_timing = run_bench_command({output_stem + ".cvox", "--change", "slice"}, 10);
            print_row(fmt::format("`{}`: frame that moves a slice", file_name), slice_timing.report["frame_ms"],
                      slice_timing.peak_memory_bytes);
            print_row(fmt::format("`{}`: slice change until the cut surface is capped", file_name),
                      slice_timing.report["change_ms"], 0);
        }
    }

    static void measure_flythrough_row(const std::string& label, const std::string& source) {
        const VirtualDisplay display;
        WindowDriver window(display, Arguments{source, "--json", "--budget", "2M"} + get_camera_arguments("corridor"));
        window.wait_until_idle();
        display.send_input("keydown w sleep 10 keyup w");
        const ProcessResult result = window.quit();
        const nlohmann::json report = result.parse_json();
        print_row(fmt::format("{}: median of {} frames, of which {} exceed twice the median", label,
                              report["frames"].get<int>(), report["slow_frames"].get<int>()),
                  report["frame_ms"], result.peak_memory_bytes, {{"max", report["frame_ms_max"].get<double>()}});
    }

    void measure_window() const {
        print_heading("Window fly-through of the corridor");
        const TestHttpServer server = start_high_latency_server(work_directory);
        measure_flythrough_row("from disk", ensure_potree2("corridor"));
        measure_flythrough_row("50 ms latency", server.get_url(relative(ensure_potree2("corridor"), work_directory)));
        measure_flythrough_row(
            "COPC, 50 ms latency",
            server.get_url(relative(ensure_point_file("corridor", streamed_millions, ".copc"), work_directory) /
                           "cloud.copc.laz"));
    }
};

void run_suite(const Arguments& arguments) {
    const std::vector<std::pair<std::string, void (Suite::*)() const>> tables{
        {"start", &Suite::measure_startup}, {"frames", &Suite::measure_frames},
        {"remote", &Suite::measure_remote}, {"indexing", &Suite::measure_indexing},
        {"tools", &Suite::measure_tools},   {"exports", &Suite::measure_exports},
        {"voxels", &Suite::measure_voxels}, {"window", &Suite::measure_window}};
    const auto table = std::ranges::find_if(
        tables, [&](const auto& entry) { return arguments.size() == 2 && entry.first == arguments[1]; });
    if (table == tables.end())
        throw std::invalid_argument("usage: cairn_suite WORK_DIRECTORY TABLE; scripts/bench lists the tables");
    const Suite suite{std::filesystem::absolute(arguments[0])};
    create_directories(suite.work_directory);
    (suite.*table->second)();
}

}  // namespace

}  // namespace cairn::test

int main(int argc, char** argv) try {
    cairn::test::run_suite({argv + 1, argv + argc});
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
