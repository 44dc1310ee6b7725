#include "app/cli/commands/commands.h"
#include "app/cli/output/report.h"
#include "app/cli/output/terminal_progress.h"
#include "loaders/dataset/export/output_validation.h"

#include <fmt/format.h>

namespace cairn {
namespace {

ExitStatus run_point_export(const Options& options, const std::optional<ProfileLine>& profile,
                            FileSystem& file_system) {
    if (!has_export_extension(options.output_path, profile.has_value())) {
        throw_error(DiagnosticCode::usage, "-o: unsupported extension \"{}\" (expected one of {})",
                    options.output_path.extension().string(),
                    fmt::join(list_export_extensions(profile.has_value()), ", "));
    }
    TerminalProgress progress("Exporting");
    const Stopwatch stopwatch;
    check_output_path(options.output_path, options.get_all_uris(), true);
    const ExportRequest request{options.get_input_layers(),
                                options.settings.filter,
                                profile,
                                options.output_path,
                                options.convert_options.overwrite,
                                !options.cli_settings.filter.has_attribute_filters()};
    const ConversionResult result =
        export_points(request, file_system, options.load_options, progress.get_task_context());
    progress.clear_progress_bar();
    if (result.element_count == 0 && !has_errors(result.diagnostics))
        print_warning("the output is empty: no point passes the clip and filters", options.output_path.string());
    return report_conversion(options, result, {{"points", result.element_count}}, stopwatch.get_elapsed_ms());
}

}  // namespace

ExitStatus run_export(const Options& options, FileSystem& file_system) {
    return run_point_export(options, std::nullopt, file_system);
}

ExitStatus run_profile(const Options& options, FileSystem& file_system) {
    if (options.markup.profile_line.empty()) throw_error(DiagnosticCode::usage, "--line is required");
    if (options.markup.profile_width == 0) throw_error(DiagnosticCode::usage, "--width is required");
    return run_point_export(options, options.markup.get_profile(), file_system);
}

}  // namespace cairn
