#include "app/gui/jobs/autosave_manager.h"

namespace cairn {

void AutosaveManager::process_finished_write(NotificationList& notifications) try {
    if (write_job_.is_done()) autosave_ = write_job_.take_result();
} catch (const std::exception& error) {
    if (!failure_stopwatch_) notifications.add(to_diagnostic(error).with_context("autosave failed"));
    failure_stopwatch_.emplace();
    autosaved_revision_.reset();
    autosaved_project_.reset();
}

void AutosaveManager::update_autosave(const Document& document, const Viewport& viewport, Executor& executor) {
    constexpr double retry_delay_ms = 5000;
    if (is_writing() || autosaved_revision_ == document.get_revision()) return;
    if (!document.has_unsaved_changes()) {
        discard_autosave();
    } else if (Project project = document.to_project(); project != autosaved_project_) {
        if (failure_stopwatch_ && failure_stopwatch_->get_elapsed_ms() <= retry_delay_ms) return;
        autosaved_project_ = std::move(project);
        write_job_ =
            executor.start_job([saved_project = viewport.make_project(), project_path = document.get_file_path(),
                                existing_autosave = autosave_](const TaskContext& /*task*/) {
                auto autosave =
                    existing_autosave ? existing_autosave : std::make_shared<const Autosave>(Autosave::create());
                autosave->write(saved_project, project_path);
                return autosave;
            });
    }
    autosaved_revision_ = document.get_revision();
}

void AutosaveManager::discard_autosave() {
    try {
        // Wait for the pending write of one small file, so that it cannot recreate the autosave after removal.
        if (is_writing()) autosave_ = write_job_.take_result();
    } catch (const std::exception&) {
        failure_stopwatch_.reset();  // The write error is irrelevant: the autosave is being removed.
    }
    if (autosave_) std::exchange(autosave_, nullptr)->discard();
    autosaved_revision_.reset();
    autosaved_project_.reset();
}

void AutosaveManager::adopt_orphan() {
    discard_autosave();
    autosave_ = std::make_shared<const Autosave>(std::move(orphans_.front()));
    orphans_.erase(orphans_.begin());
}

void AutosaveManager::discard_orphan() {
    orphans_.front().discard();
    orphans_.erase(orphans_.begin());
}

}  // namespace cairn
