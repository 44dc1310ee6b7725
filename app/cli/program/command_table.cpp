#include "app/cli/program/command_table.h"

#include "app/cli/commands/bench_changes.h"
#include "app/cli/commands/commands.h"
#include "app/cli/program/help.h"
#include "app/cli/program/option_groups.h"
#include "app/engine/settings/filter_parser.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace cairn {
namespace {

void add_frames_option(CLI::App& command, Options& options) {
    command.add_option("--frames", options.frame_count, "Number of frames; default: 60")
        ->type_name("N")
        ->check(CLI::Range(1, 1'000'000).description(""));
}

void add_extraction_options(CLI::App& command, Options& options, bool is_profile) {
    add_source_options(command, options);
    command
        .add_option("-o,--output", options.output_path,
                    fmt::format("Output file; one of {}", fmt::join(list_export_extensions(is_profile), ", ")))
        ->type_name("FILE")
        ->required();
    command.add_flag("--overwrite", options.convert_options.overwrite, "Replaces an existing file, but never an input");
    add_filter_options(command, options.settings.filter);
}

void add_window_options(CLI::App& command, Options& options) {
    add_source_options(command, options);
    add_view_options(command, options);
    command.add_flag("--json", options.prints_json, "On exit, prints the frame times of camera animations");
}

void add_info_options(CLI::App& command, Options& options) {
    add_source_options(command, options);
    command.add_flag("--scan", options.should_scan, "Decodes every point or voxel instead of reading only the headers");
}

void add_convert_options(CLI::App& command, Options& options) {
    add_source_options(command, options);
    command
        .add_option("-o,--output", options.output_path,
                    "Output directory for points (Potree 2.0), or output file for voxels")
        ->type_name("DIRECTORY|FILE.cvox")
        ->required();
    command.add_flag("--compress", options.convert_options.compress,
                     "Compresses points with Brotli: smaller, but slower to write");
    command.add_flag("--overwrite", options.convert_options.overwrite, "Replaces an earlier conversion");
}

void add_export_options(CLI::App& command, Options& options) {
    add_extraction_options(command, options, false);
}

void add_cache_command_options(CLI::App& command, Options& options) {
    command.add_flag("--clear", options.should_clear, "Deletes all cache entries");
    add_cache_options(command, options, "Options");
}

void add_profile_options(CLI::App& command, Options& options) {
    add_parsed_option(command, "--line", "X,Y,X,Y,...", "Vertices of the profile line; default: the project's",
                      [&](const std::string& text) {
                          options.markup.profile_line.clear();
                          for (const glm::dvec2& point : parse_xy_points(text, 2))
                              options.markup.profile_line.emplace_back(point, 0);
                      });
    add_parsed_option(command, "--width", "WIDTH",
                      "Corridor width, in the data's unit (the vertical unit if geographic)",
                      [&](const std::string& text) { options.markup.profile_width = parse_positive_number(text); });
    add_extraction_options(command, options, true);
}

void add_measure_options(CLI::App& command, Options& options) {
    add_source_options(command, options);
    command
        .add_option("-o,--output", options.output_path,
                    "Also writes the measurements to a file, such as .csv, .geojson or .dxf")
        ->type_name("FILE");
    command.add_flag("--overwrite", options.convert_options.overwrite, "Replaces an existing file, but never an input");
    add_filter_options(command, options.settings.filter);
}

void add_render_options(CLI::App& command, Options& options) {
    add_source_options(command, options);
    command.add_option("-o,--output", options.output_path, "Output image")->type_name("FILE.png")->required();
    add_size_option(command, options);
    CLI::Option* pixel_size_option = add_parsed_option(
        command, "--pixel-size", "SIZE", "Georeferenced top view, in data units (vertical units if geographic)",
        [&](const std::string& text) { options.plan_view = PlanView{parse_positive_number(text)}; });
    CLI::Option* turntable_option = command
                                        .add_flag_callback(
                                            "--turntable", [&] { options.camera_path = CameraPath::turntable; },
                                            "Writes numbered frames of one revolution around the target")
                                        ->excludes(pixel_size_option);
    command
        .add_flag_callback(
            "--fly-through", [&] { options.camera_path = CameraPath::fly_through; },
            "Writes numbered frames of a flight through a project's named views")
        ->excludes(pixel_size_option, turntable_option);
    add_frames_option(command, options);
    add_view_options(command, options);
    pixel_size_option->excludes("--eye")->excludes("--view");
}

void add_bench_options(CLI::App& command, Options& options) {
    add_source_options(command, options);
    add_frames_option(command, options);
    std::vector<std::string_view> names;
    std::ranges::transform(get_bench_changes(), std::back_inserter(names), &BenchChange::name);
    const std::string syntax = fmt::to_string(fmt::join(names, "|"));
    add_parsed_option(command, "--change", syntax, "Changes this parameter in each frame, to simulate a drag",
                      [&options, syntax](const std::string& text) {
                          const auto match = std::ranges::find(get_bench_changes(), text, &BenchChange::name);
                          if (match == get_bench_changes().end())
                              throw_error(DiagnosticCode::usage, "invalid value \"{}\" (expected {})", text, syntax);
                          options.bench_change = &*match;
                      });
    add_size_option(command, options);
    add_view_options(command, options);
}

constexpr Command window_command{"cairn",
                                 "Shows point clouds and voxels of any size. Opens a window if no command is given.",
                                 nullptr,
                                 add_window_options,
                                 "cairn demo:valley\n"
                                 "cairn tiles/ https://example.org/scan.copc.laz\n"
                                 "cairn render scan.laz --view top -o top.png\n"
                                 "cairn export scan.laz --classes 2 -o ground.laz\n"
                                 "cairn convert --help",
                                 true};

constexpr std::array commands{
    Command{"render", "Writes a view to a PNG file; requires no display", run_render, add_render_options,
            "cairn render demo:valley --view top --ortho -o top.png\n"
            "cairn render tiles/ --color classification --legend -o classes.png\n"
            "cairn render work.cairn --pixel-size 0.1 --scale-bar -o plan.png",
            true},
    Command{"info", "Describes a dataset", run_info, add_info_options, "cairn info scan.laz --scan --json"},
    Command{"convert", "Converts points or voxels for streaming from a static web server", run_convert,
            add_convert_options,
            "cairn convert scan.e57 -o site/scan --compress\n"
            "cairn convert scan.laz --voxel-size 0.5 -o scan.cvox"},
    Command{"export", "Writes the data that passes the clip and filters, at full density", run_export,
            add_export_options,
            "cairn export scan.laz --classes 2 --clip-z 100..120 -o ground.laz\n"
            "cairn export tiles/ --where intensity=100..900 -o bright.csv"},
    Command{"profile", "Writes a cross-section along a line, at full density", run_profile, add_profile_options,
            "cairn profile scan.laz --line 0,0,80,20 --width 0.5 -o section.dxf"},
    Command{"measure", "Computes the measurements of a project", run_measure, add_measure_options,
            "cairn measure work.cairn -o measurements.csv", true},
    Command{"cache", "Shows or clears the cache of indexes and remote nodes", run_cache, add_cache_command_options,
            "cairn cache --clear"},
    Command{"bench", "Measures frame times while the camera oscillates around a view", run_bench, add_bench_options,
            "cairn bench demo:valley --budget 5M", true},
};

}  // namespace

std::unique_ptr<CLI::App> create_cli_parser(Options& options) {
    auto program = std::make_unique<CLI::App>(window_command.summary, window_command.name);
    program->require_subcommand(0, 1);
    for (const Command& command : commands) {
        CLI::App& parser = *program->add_subcommand(command.name, command.summary);
        command.add_options(parser, options);
        parser.add_flag("--json", options.prints_json, "Prints the result as one JSON object");
        add_help(parser, command.examples);
    }
    window_command.add_options(*program, options);
    program->set_version_flag("--version", "Cairn " CAIRN_VERSION, "Prints the version");
    add_help(*program, window_command.examples);
    return program;
}

const Command& get_selected_command(const CLI::App& program) {
    const auto* match =
        std::ranges::find_if(commands, [&](const Command& command) { return program.got_subcommand(command.name); });
    return match == commands.end() ? window_command : *match;
}

}  // namespace cairn
