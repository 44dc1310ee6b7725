#pragma once

#include "octree/core/job.h"
#include "octree/core/task_context.h"
#include "octree/core/task_queue.h"

#include <list>
#include <thread>

namespace cairn {

struct ExecutorOptions {
    /// Optional. Called on a job's thread after the job has finished.
    std::function<void()> on_job_finished{};
    /// Optional. Called on each worker thread before its first task, for example to lower the thread's priority.
    std::function<void()> on_worker_started{};
};

/// Runs background work: jobs, which are long and may block, and tasks, which are short and have priorities.
/// The destructor cancels and joins everything, so declare an executor after the objects that its work uses.
/// Not thread-safe, except for the task queue.
class Executor {
public:
    explicit Executor(ExecutorOptions options = {}) : options_(std::move(options)) {}
    ~Executor();

    /// Calls `function(const TaskContext&)` on a thread of its own. Parallel loops within it yield TBB's threads to
    /// those of a frame.
    template <typename Function, typename Result = std::invoke_result_t<Function, const TaskContext&>>
    [[nodiscard]] Job<Result> start_job(Function function) {
        const auto packaged_task =
            std::make_shared<std::packaged_task<Result(const TaskContext&)>>(std::move(function));
        std::future<Result> result = packaged_task->get_future();
        return {std::move(result),
                start_job_thread([packaged_task](const TaskContext& task) { (*packaged_task)(task); })};
    }

    bool has_running_jobs() const;

    /// Returns the queue of one worker per core, and starts the workers on the first call. They are separate from
    /// TBB's threads, so that a frame never waits behind a decoder or a slow disk. The queue may outlive the executor;
    /// its tasks then never run.
    const std::shared_ptr<TaskQueue>& get_task_queue();

private:
    struct JobThread {
        std::shared_ptr<JobState> state;
        std::jthread thread;
    };

    std::shared_ptr<JobState> start_job_thread(std::function<void(const TaskContext&)> function);

    ExecutorOptions options_;
    std::shared_ptr<TaskQueue> task_queue_;
    std::vector<std::jthread> workers_;
    std::list<JobThread> job_threads_;
};

}  // namespace cairn
