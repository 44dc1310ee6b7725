#include "app/gui/jobs/export_jobs.h"

#include "app/gui/state/notification_list.h"
#include "loaders/dataset/export/export.h"
#include "loaders/dataset/export/output_validation.h"
#include "loaders/formats/registry/measurement_formats.h"
#include "loaders/io/output/staged_output.h"
#include "octree/measure/earthwork.h"

namespace cairn {
namespace {

template <typename WriteFunction>
ExportJob start_export_job(const Project& project, const std::filesystem::path& output_path, Executor& executor,
                           const WriteFunction& write_output) {
    const auto run_job = [output_path, write_output, input_uris = project.get_all_uris()](const TaskContext& task) {
        check_output_path(output_path, input_uris, true);
        return write_output(task);
    };
    return {"Exporting " + output_path.filename().string(), executor.start_job(run_job)};
}

}  // namespace

ExportJob start_point_export(const Project& project, const Scene& scene, const std::optional<ProfileLine>& profile,
                             const std::filesystem::path& output_path, Executor& executor) {
    const auto write_output = [project, output_path, profile, &file_system = scene.get_file_system(),
                               options = scene.get_options()](const TaskContext& task) {
        const ConversionResult result = export_points(
            {project.get_visible_layer_uris(), project.settings.filter, profile, output_path, true, true}, file_system,
            {project.get_common_read_options(), options.cache, options.max_in_memory_bytes}, task);
        if (result.diagnostics.empty()) {
            return make_status_message(
                fmt::format("Wrote {} points to {}", format_count(result.element_count), output_path.string()));
        }
        return result.diagnostics.front().with_context(
            fmt::format("{} {}", output_path.string(), result.element_count > 0 ? "is incomplete" : "was not written"));
    };
    return start_export_job(project, output_path, executor, write_output);
}

ExportJob start_measurement_export(const Project& project, const Scene& scene, const std::filesystem::path& output_path,
                                   Executor& executor) {
    const auto write_output = [output_path, measurements = project.markup.measurements,
                               context =
                                   scene.make_measurement_context(project.settings.filter)](const TaskContext& task) {
        const MeasurementFormat& format = find_measurement_format(output_path);
        const std::vector<EvaluatedMeasurement> results = measure_all(measurements, context, task);
        task.throw_if_cancelled();
        write_file_atomically(output_path, format.write(results, context.coordinate_system));
        return make_status_message("Wrote the measurements to " + output_path.string());
    };
    return start_export_job(project, output_path, executor, write_output);
}

}  // namespace cairn
