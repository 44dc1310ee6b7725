#include "octree/core/executor.h"

#include <tbb/info.h>
#include <tbb/task_arena.h>

#include <algorithm>

namespace cairn {

Executor::~Executor() {
    for (const JobThread& job_thread : job_threads_) job_thread.state->stop_source.request_stop();
    for (std::jthread& worker : workers_) worker.request_stop();
}

bool Executor::has_running_jobs() const {
    return std::ranges::any_of(job_threads_,
                               [](const JobThread& job_thread) { return !job_thread.state->is_finished; });
}

const std::shared_ptr<TaskQueue>& Executor::get_task_queue() {
    if (task_queue_) return task_queue_;
    task_queue_ = std::make_shared<TaskQueue>();
    for (int i = 0; i < tbb::info::default_concurrency(); ++i) {
        workers_.emplace_back([this](const std::stop_token& stop_token) {
            if (options_.on_worker_started) options_.on_worker_started();
            while (const std::function<void()> task = task_queue_->pop(stop_token)) task();
        });
    }
    return task_queue_;
}

std::shared_ptr<JobState> Executor::start_job_thread(std::function<void(const TaskContext&)> function) {
    job_threads_.remove_if([](const JobThread& job_thread) { return job_thread.state->is_finished.load(); });
    const auto state = std::make_shared<JobState>();
    auto run_job = [this, state, function = std::move(function)] {
        const TaskContext task{state->stop_source.get_token(), [&](double progress) { state->progress = progress; }};
        tbb::task_arena low_priority_arena(tbb::task_arena::automatic, 1, tbb::task_arena::priority::low);
        low_priority_arena.execute([&] { function(task); });
        state->is_finished = true;
        if (options_.on_job_finished) options_.on_job_finished();
    };
    job_threads_.push_back({state, std::jthread(std::move(run_job))});
    return state;
}

}  // namespace cairn
