#pragma once

#include "app/gui/jobs/autosave_manager.h"
#include "app/gui/jobs/earthwork_cache.h"
#include "app/gui/jobs/export_jobs.h"
#include "app/gui/jobs/screenshot_job.h"

namespace cairn {

/// The work of one window that spans several frames, other than loading.
struct BackgroundWork {
    /// `on_job_finished` is called on the job's thread.
    explicit BackgroundWork(std::function<void()> on_job_finished)
        : executor({.on_job_finished = std::move(on_job_finished)}) {}

    /// Collects the results of finished jobs. If `can_start` is true, also starts the jobs that `document` requires.
    void update(const Document& document, const Viewport& viewport, NotificationList& notifications, bool can_start);

    /// Returns the request of a screenshot whose nodes are loading, or nullptr.
    const RenderRequest* get_screenshot_request() const {
        return screenshot_job ? screenshot_job->get_pending_request() : nullptr;
    }

    /// Returns true if any work is unfinished, or its result has not been collected.
    bool is_busy() const;

    Executor executor;  ///< Each job owns the data that it uses.
    std::vector<ExportJob> export_jobs;
    EarthworkCache earthwork_cache;
    AutosaveManager autosave_manager;
    std::unique_ptr<ScreenshotJob> screenshot_job;  ///< Advanced by `LiveView`, which owns the renderer.
};

}  // namespace cairn
