#include "app/cli/commands/commands.h"
#include "app/cli/commands/headless_view.h"
#include "app/cli/output/report.h"
#include "app/engine/project/project_file.h"
#include "loaders/dataset/export/output_validation.h"
#include "loaders/formats/registry/measurement_formats.h"
#include "loaders/io/output/staged_output.h"

namespace cairn {

ExitStatus run_measure(const Options& options, FileSystem& file_system) {
    if (options.project_file.empty())
        throw_error(DiagnosticCode::usage, "measure requires a project file ({}) as a source", project_extension);
    const MeasurementFormat* format = nullptr;
    try {
        if (!options.output_path.empty()) format = &find_measurement_format(options.output_path);
    } catch (const Error& error) {
        throw_usage_error(error.get_diagnostic());
    }
    check_output_path(options.output_path, options.get_all_uris(), options.convert_options.overwrite);
    check_output_path(options.output_path, options.sources, options.convert_options.overwrite);

    HeadlessView view(options, file_system);
    const std::vector<EvaluatedMeasurement> results = view.compute_measurements();
    const ExitStatus status = report_diagnostics(view.get_diagnostics(), true);
    const CoordinateSystem coordinate_system = view.get_scene().get_coordinate_system();
    if (format != nullptr) write_file_atomically(options.output_path, format->write(results, coordinate_system));
    print_measurements(results, DistanceMetric(coordinate_system), options.prints_json);
    return status;
}

}  // namespace cairn
