#include "app/cli/program/command_line.h"

#include "app/cli/output/report.h"
#include "app/cli/program/command_table.h"
#include "app/cli/program/help.h"
#include "app/cli/program/option_groups.h"
#include "app/cli/program/project_options.h"
#include "loaders/io/file_system.h"
#include "octree/platform/environment.h"
#include "octree/platform/xdg_directory.h"

#include <CLI/CLI.hpp>

namespace cairn {
namespace {

/// Returns the origin of each URL in `sources`.
std::vector<std::string> get_url_origins(std::span<const std::string> sources) {
    std::vector<std::string> origins;
    for (const std::string& source : sources) {
        try {
            origins.push_back(Url(source).get_origin());
        } catch (const Error&) {
            continue;  // A path, or an invalid URL, which is reported when it is opened.
        }
    }
    return origins;
}

double read_retry_delay_scale() {
    constexpr const char* variable_name = "CAIRN_RETRY_DELAY_SCALE";
    const std::optional<std::string> text = get_environment_variable(variable_name);
    return text ? call_with_source(variable_name, [&] { return parse_positive_number(*text); }) : 1;
}

/// Copies `stored_settings` to `options`, except those set by the command line or a project.
void apply_stored_settings(const CLI::App& program, const Settings& stored_settings, Options& options) {
    for (const Setting& setting : get_setting_table()) {
        const bool is_overridden = program.count(fmt::format("--{}", setting.key)) > 0 ||
                                   (!options.project_file.empty() && setting.scope != SettingScope::machine);
        if (!is_overridden) copy_setting(setting, stored_settings, options.settings);
    }
}

/// Throws `CLI::Success` after printing the help or the version.
const Command& parse_arguments(std::span<char*> arguments, const WindowEntryPoints& window, Options& options) {
    options.load_options.cache.directory = get_xdg_directory("XDG_CACHE_HOME", ".cache");
    const std::unique_ptr<CLI::App> program = create_cli_parser(options);
    try {
        program->parse(static_cast<int>(arguments.size()), arguments.data());
    } catch (const CLI::Success& request) {
        program->exit(request);
        throw;
    } catch (const CLI::ParseError& error) {
        reject_unknown_arguments(*program, options.sources);
        throw_usage_error(to_diagnostic(error));
    } catch (const Error&) {
        reject_unknown_arguments(*program, options.sources);
        throw;
    }
    reject_unknown_arguments(*program, options.sources);
    options.load_options.read_options.temporary_directory = options.load_options.cache.directory;
    options.http_options.spool_directory = options.load_options.cache.directory;
    options.http_options.cache.directory = options.load_options.cache.directory / "remote";
    const Command& command = get_selected_command(*program);
    if (command.opens_window()) apply_stored_settings(*program, window.load_settings(), options);
    return command;
}

ExitStatus parse_and_run(std::span<char*> arguments, const WindowEntryPoints& window) {
    const Command* command = nullptr;
    std::vector<std::string> header_origins;  // Command-line URLs only, because a project file may be untrusted.
    Options options = parse_options_with_project([&](Options& parsed_options) {
        command = &parse_arguments(arguments, window, parsed_options);
        header_origins = get_url_origins(parsed_options.sources);
    });
    if (!options.project_file.empty() && !command->opens_layers_separately) {
        options.load_options.read_options = options.get_common_read_options();
        options.load_options.read_options.temporary_directory = options.load_options.cache.directory;
    }
    if (options.viewpoint.eye && options.viewpoint.eye == options.viewpoint.target) {
        throw_error(DiagnosticCode::usage, "--eye and --target are the same point");
    }
    if (const Clip& clip = options.settings.filter.clip;
        clip.is_inverted && !clip.is_set() && options.project_file.empty()) {
        throw_error(DiagnosticCode::usage, "--clip-outside requires --clip-box, --clip-polygon or --clip-z");
    }
    options.load_options.max_in_memory_bytes = std::min(
        options.load_options.max_in_memory_bytes, static_cast<std::uint64_t>(options.settings.memory_limit_bytes / 4));
    options.http_options.header_origins = header_origins;
    options.http_options.retries_during_outages = command->opens_window();
    options.http_options.retry_delay_scale = read_retry_delay_scale();
    FileSystem file_system(options.http_options);
    try {
        return command->opens_window() ? run_window_command(options, file_system, window)
                                       : command->run(options, file_system);
    } catch (const std::bad_alloc& error) {
        throw_diagnostic(to_diagnostic(error).with_source(
            options.sources.empty() ? options.project_file.string() : redact_credentials(options.sources.front())));
    }
}

}  // namespace

int run_command_line(std::span<char*> arguments, const WindowEntryPoints& window) {
    try {
        return static_cast<int>(parse_and_run(arguments, window));
    } catch (const CLI::Success&) {
        return static_cast<int>(ExitStatus::success);
    } catch (const std::exception& error) {
        const Diagnostic diagnostic = to_diagnostic(error);
        print_diagnostic(diagnostic);
        if (diagnostic.code != DiagnosticCode::usage) return static_cast<int>(ExitStatus::failure);
        fmt::print(stderr, "Run with --help for more information.\n");
        return static_cast<int>(ExitStatus::usage_error);
    }
}

}  // namespace cairn
