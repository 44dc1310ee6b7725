#pragma once

#include "octree/core/stopwatch.h"
#include "octree/core/task_context.h"
#include "octree/platform/stop_signal_listener.h"

#include <mutex>
#include <string>

namespace cairn {

/// Shows a progress bar for a long-running command and turns SIGINT, SIGTERM and SIGHUP into a stop request. Construct
/// it before any other thread starts, so that all threads inherit its signal mask.
class TerminalProgress {
public:
    explicit TerminalProgress(std::string title);
    ~TerminalProgress();

    TaskContext get_task_context();

    void clear_progress_bar();

private:
    void draw_progress(double progress);

    std::string title_;
    bool is_terminal_;
    std::mutex mutex_;
    int last_percent_ = -1;
    Stopwatch stopwatch_;
    StopSignalListener signal_listener_;
};

}  // namespace cairn
