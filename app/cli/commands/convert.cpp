#include "loaders/dataset/convert/convert.h"

#include "app/cli/commands/commands.h"
#include "app/cli/output/report.h"
#include "app/cli/output/terminal_progress.h"
#include "loaders/dataset/open/open_voxels.h"

namespace cairn {
namespace {

/// Returns the report key for the elements of the output. Throws if `options.output_path` cannot store them.
const char* select_count_key(const Dataset& dataset, const Options& options) {
    const bool is_voxel_output = is_voxel_output_path(options.output_path);
    if (produces_voxels(dataset, options.load_options.read_options)) {
        if (is_voxel_output) return "voxels";
        throw_error(DiagnosticCode::usage,
                    "-o: the sources produce voxels, so the output must be a voxel file, such as scan.cvox");
    }
    if (!is_voxel_output) return "points";
    throw_error(DiagnosticCode::usage,
                "-o: {} is a voxel file, but the sources contain points; set --voxel-size to voxelize the points",
                options.output_path.string());
}

}  // namespace

ExitStatus run_convert(const Options& options, FileSystem& file_system) {
    TerminalProgress progress("Converting");
    const TaskContext task = progress.get_task_context();
    check_conversion_output(options.output_path, options.convert_options);
    const Stopwatch stopwatch;
    const Dataset dataset = find_dataset(flatten_layers(options.get_input_layers()), file_system, task.stop_token);
    const char* count_key = select_count_key(dataset, options);
    const ConversionResult result =
        convert_dataset(dataset, options.load_options.read_options, options.output_path, options.convert_options, task);
    progress.clear_progress_bar();

    if (result.has_exact_positions) {
        print_warning(
            "the extent exceeds the range of the format's 32-bit positions at full precision; exact positions are also "
            "stored, which Cairn reads and other viewers do not");
    }
    return report_conversion(options, result, {{count_key, result.element_count}, {"nodes", result.node_count}},
                             stopwatch.get_elapsed_ms());
}

}  // namespace cairn
