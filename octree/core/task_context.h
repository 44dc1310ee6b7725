#pragma once

#include "octree/core/error.h"

#include <functional>
#include <stop_token>

namespace cairn {

/// Throws `OperationCancelled`.
[[noreturn]] inline void throw_cancelled() {
    throw_error(DiagnosticCode::cancelled, "cancelled");
}

/// Progress reporting and cancellation for a long-running operation.
struct TaskContext {
    std::stop_token stop_token{};
    /// Optional. Called on any thread with the progress in [0, 1].
    std::function<void(double)> on_progress{};

    void throw_if_cancelled() const {
        if (stop_token.stop_requested()) throw_cancelled();
    }

    void report_progress(double progress) const {
        throw_if_cancelled();
        if (on_progress) on_progress(progress);
    }

    /// Returns a context whose progress maps to [`start_progress`, `end_progress`] of this context.
    TaskContext make_subtask(double start_progress, double end_progress) const {
        return {stop_token, [parent = *this, start_progress, end_progress](double progress) {
                    parent.report_progress(start_progress + (end_progress - start_progress) * progress);
                }};
    }
};

}  // namespace cairn
