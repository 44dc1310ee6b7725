#include "app/gui/jobs/background_work.h"

namespace cairn {
namespace {

Diagnostic take_export_result(ExportJob& export_job) try {
    return export_job.job.take_result();
} catch (const std::exception& error) {
    return to_diagnostic(error);
}

}  // namespace

void BackgroundWork::update(const Document& document, const Viewport& viewport, NotificationList& notifications,
                            bool can_start) {
    std::erase_if(export_jobs, [&](ExportJob& export_job) {
        const bool is_done = export_job.job.is_done();
        if (is_done) notifications.add(take_export_result(export_job));
        return is_done;
    });
    earthwork_cache.update(document.get_markup().measurements,
                           document.get_scene().make_measurement_context(document.get_settings().filter), executor,
                           can_start);
    autosave_manager.process_finished_write(notifications);
    if (can_start) autosave_manager.update_autosave(document, viewport, executor);
}

bool BackgroundWork::is_busy() const {
    return executor.has_running_jobs() || !export_jobs.empty() || earthwork_cache.is_busy() ||
           autosave_manager.is_writing() || screenshot_job;
}

}  // namespace cairn
