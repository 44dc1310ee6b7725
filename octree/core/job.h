#pragma once

#include <atomic>
#include <future>
#include <memory>
#include <stop_token>

namespace cairn {

/// The state that a `Job` shares with its thread.
struct JobState {
    std::stop_source stop_source;
    std::atomic<double> progress = 0;
    std::atomic<bool> is_finished = false;
};

/// A handle to a function that an `Executor` runs. Destroying the handle requests cancellation without waiting.
template <typename Result>
class Job {
public:
    Job() = default;
    Job(std::future<Result> result, const std::shared_ptr<JobState>& state)
        : result_(std::move(result)), state_(state.get(), [state](JobState*) { state->stop_source.request_stop(); }) {}

    /// Returns the last progress that the function reported, in [0, 1].
    double get_progress() const { return state_->progress; }

    /// Returns true if the job was started and its result has not been taken.
    bool is_pending() const { return result_.valid(); }
    bool is_done() const { return is_pending() && state_->is_finished; }

    /// Requests cancellation, if the job was started. `take_result` still returns the result or rethrows.
    void cancel() {
        if (state_) state_->stop_source.request_stop();
    }

    /// Blocks until a pending job finishes.
    void wait() const {
        if (is_pending()) result_.wait();
    }

    /// Blocks until the job finishes, and rethrows its exception if any. May be called only once.
    Result take_result() { return result_.get(); }

private:
    std::future<Result> result_;
    std::shared_ptr<JobState> state_;
};

}  // namespace cairn
