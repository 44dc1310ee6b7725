
#include "loaders/dataset/open/open_dataset.h"
#include "loaders/io/file_system.h"
#include "octree/cloud/cloud_statistics.h"
#include "octree/core/executor.h"
#include "octree/stream/streamer.h"
#include "octree/volume/source/voxel_source.h"
#include "support/expectations.h"
#include "support/test_http_server.h"
#include "support/uniform_source.h"
#include "writers/las_writer.h"
#include "writers/tree_writers.h"
#include "writers/voxel_writers.h"

#include <semaphore>

namespace cairn::test {
namespace {

RequestHandlePtr make_request_handle(float priority) {
    auto request_handle = std::make_shared<RequestHandle>();
    request_handle->priority = priority;
    return request_handle;
}

/// Blocks until cancellation is requested for `task`. Returns false on timeout.
bool wait_for_cancellation(const TaskContext& task) {
    return wait_until([&] { return task.stop_token.stop_requested(); });
}

TEST(TaskQueueTest, PopsByCurrentPriorityThenInsertionOrder) {
    TaskQueue queue;
    std::string execution_order;
    const RequestHandlePtr promoted_handle = make_request_handle(0);
    queue.push(make_request_handle(1), [&] { execution_order += 'a'; });
    queue.push(make_request_handle(2), [&] { execution_order += 'b'; });
    queue.push(promoted_handle, [&] { execution_order += 'c'; });
    queue.push(make_request_handle(1), [&] { execution_order += 'd'; });
    queue.pop({})();
    promoted_handle->priority = 3;
    for (int remaining_count = 3; remaining_count > 0; --remaining_count) queue.pop({})();
    EXPECT_EQ(execution_order, "bcad");
}

TEST(TaskQueueTest, DropsCancelledTaskAndReleasesCapturedState) {
    TaskQueue queue;
    const auto execution_order = std::make_shared<std::string>();
    const RequestHandlePtr cancelled_handle = make_request_handle(2);
    queue.push(cancelled_handle, [execution_order] { *execution_order += 'a'; });
    queue.push(make_request_handle(1), [execution_order] { *execution_order += 'b'; });
    cancelled_handle->cancelled = true;
    queue.pop({})();
    EXPECT_EQ(*execution_order, "b");
    EXPECT_EQ(execution_order.use_count(), 1);
}

TEST(TaskQueueTest, PopReturnsEmptyFunctionAfterStopRequest) {
    TaskQueue queue;
    Executor executor;
    const auto pop_task = [&](const std::stop_token& stop_token) { return queue.pop(stop_token) != nullptr; };
    std::stop_source stop_source;
    Job<bool> blocked_pop = executor.start_job([&](const TaskContext&) { return pop_task(stop_source.get_token()); });
    stop_source.request_stop();
    EXPECT_FALSE(blocked_pop.take_result());
    queue.push(make_request_handle(0), [] {});
    EXPECT_FALSE(pop_task(stop_source.get_token()));
}

TEST(ExecutorTest, JobReportsProgressAndResultAndNotifiesOnCompletion) {
    std::atomic<bool> may_finish = false;
    std::atomic<int> finished_count = 0;
    Executor executor({.on_job_finished = [&] { ++finished_count; }});
    Job<int> job = executor.start_job([&](const TaskContext& task) {
        task.make_subtask(0.5, 1).report_progress(0.5);
        return wait_until([&] { return may_finish.load(); }) ? 42 : 0;
    });
    EXPECT_TRUE(wait_until([&] { return job.get_progress() == 0.75; }));
    EXPECT_TRUE(executor.has_running_jobs());
    EXPECT_FALSE(job.is_done());

    may_finish = true;
    ASSERT_TRUE(wait_until([&] { return finished_count == 1; }));
    EXPECT_FALSE(executor.has_running_jobs());
    EXPECT_TRUE(job.is_done());
    EXPECT_EQ(job.take_result(), 42);
    EXPECT_FALSE(job.is_pending());
}

TEST(ExecutorTest, TakeResultRethrowsExceptionOfJob) {
    Executor executor;
    Job<void> job =
        executor.start_job([](const TaskContext&) { throw_error(DiagnosticCode::not_found, "no such file"); });
    ASSERT_TRUE(wait_until([&] { return job.is_done(); }));
    EXPECT_THROW(job.take_result(), NotFoundError);
    EXPECT_EQ(executor.start_job([](const TaskContext&) { return 1; }).take_result(), 1);
}

TEST(ExecutorTest, CancelledJobStillDeliversResult) {
    Executor executor;
    Job<bool> job = executor.start_job(wait_for_cancellation);
    job.cancel();
    EXPECT_TRUE(job.take_result());
}

TEST(ExecutorTest, DestroyingJobHandleCancelsWithoutWaiting) {
    std::atomic<bool> was_cancelled = false;
    std::atomic<bool> may_finish = false;
    Executor executor;
    std::ignore = executor.start_job([&](const TaskContext& task) {
        was_cancelled = wait_for_cancellation(task);
        wait_until([&] { return may_finish.load(); });
    });
    EXPECT_TRUE(wait_until([&] { return was_cancelled.load(); }));
    EXPECT_TRUE(executor.has_running_jobs());
    may_finish = true;
}

TEST(ExecutorTest, DestructorCancelsAndJoinsJobs) {
    Job<void> job;
    {
        Executor executor;
        job = executor.start_job([](const TaskContext& task) {
            wait_for_cancellation(task);
            task.throw_if_cancelled();
        });
    }
    ASSERT_TRUE(job.is_done());
    EXPECT_THROW(job.take_result(), OperationCancelled);
}

TEST(ExecutorTest, WorkersRunStartHookThenEachTaskOnce) {
    static thread_local bool is_worker_initialized = false;
    constexpr int task_count = 200;
    std::atomic<int> executed_count = 0;
    {
        Executor executor({.on_worker_started = [] { is_worker_initialized = true; }});
        for (int task_index = 0; task_index < task_count; ++task_index) {
            executor.get_task_queue()->push(make_request_handle(0),
                                            [&] { executed_count += is_worker_initialized ? 1 : 0; });
        }
        EXPECT_TRUE(wait_until([&] { return executed_count >= task_count; }));
    }
    EXPECT_EQ(executed_count, task_count);
}

TEST(ExecutorTest, DestructorJoinsRunningTaskAndQueueOutlivesExecutor) {
    std::atomic<bool> has_task_started = false;
    std::atomic<bool> is_destroying = false;
    std::atomic<bool> has_task_finished = false;
    std::shared_ptr<TaskQueue> queue;
    {
        Executor executor;
        queue = executor.get_task_queue();
        queue->push(make_request_handle(0), [&] {
            has_task_started = true;
            has_task_finished = wait_until([&] { return is_destroying.load(); });
        });
        ASSERT_TRUE(wait_until([&] { return has_task_started.load(); }));
        is_destroying = true;
    }
    EXPECT_TRUE(has_task_finished);
    queue->push(make_request_handle(0), [] { ADD_FAILURE() << "task ran after the executor was destroyed"; });
}

/// Runs the window's loading sequence in-process so that ThreadSanitizer can instrument it.
struct ConcurrentLoadingTest : testing::Test {
    TemporaryDirectory temporary_directory;
    PointCloud cloud = make_hills({}, 30'000);
    std::atomic<int> request_count = 0;
    TestHttpServer server{temporary_directory.get_path(), [this](const RecordedRequest&, MockResponse& response) {
                              if (++request_count % 7 == 0) response = {503};
                          }};
    FileSystem file_system{{.headers = {},
                            .header_origins = {},
                            .spool_directory = temporary_directory / "cache",
                            .cache = {temporary_directory / "cache/remote", 300'000},
                            .retry_delay_scale = 0.1}};
    LoadOptions options{{"", "", 0, temporary_directory / "cache"}, {temporary_directory / "cache"}, 1000};

    TreeSourcePtr open_test_source(const std::string& uri, const TaskContext& task = {}) {
        return open_tree(find_dataset({&uri, 1}, file_system, task.stop_token), options, task,
                         [](const TreeSourcePtr&) {});
    }

    /// Moves the camera over `source` under a low memory limit and returns the failure messages. Loads for the last
    /// view are still pending at teardown.
    static std::vector<std::string> stream_camera_path(const TreeSourcePtr& source) {
        Tree tree(source, glm::dvec3(1));
        const TreeStyle style;
        std::counting_semaphore<> completed_loads{0};
        Streamer streamer([&] { completed_loads.release(); });
        std::vector<std::string> failures;
        for (int step = 0; step < 5; ++step) {
            do {
                for (const Streamer::LoadFailure& failure : streamer.process_completed_loads().failures)
                    failures.push_back(failure.diagnostic.to_string());
                const Selection selection = select_nodes(std::array{StyledTree{&tree, &style}},
                                                         make_top_down_view({15 * step, 15 * step, 25}), 8000);
                streamer.request_nodes(std::array{&selection}, 400'000);
                if (streamer.get_missing_count() > 0) completed_loads.acquire();
            } while (step % 2 == 1 && streamer.get_missing_count() > 0);
        }
        EXPECT_GT(streamer.get_resident_bytes(), 0);
        streamer.remove_tree(tree);
        return failures;
    }
};

TEST_F(ConcurrentLoadingTest, StreamsOctreesFromUnreliableServerThroughCache) {
    const ReferenceOctree tree(cloud, 8);
    write_ept(tree, temporary_directory / "ept");
    write_potree2(tree, temporary_directory / "potree", true);
    for (const char* name : {"ept", "potree", "ept", "potree"})
        EXPECT_THAT(stream_camera_path(open_test_source(server.get_url(name))), testing::IsEmpty());
}

TEST_F(ConcurrentLoadingTest, IndexesRawFilesFromUnreliableServer) {
    const std::string las_bytes = make_las_file(cloud);
    write_file(temporary_directory / "a.las", to_laz(las_bytes, 2000));
    const TreeSourcePtr point_source = open_test_source(server.get_url("a.las"));
    EXPECT_EQ(point_source->get_info().point_count, cloud.size());
    EXPECT_THAT(stream_camera_path(point_source), testing::IsEmpty());
    options.read_options.voxel_size = 0.1;
    EXPECT_THAT(stream_camera_path(open_test_source(server.get_url("a.las"))), testing::IsEmpty());
}

TEST_F(ConcurrentLoadingTest, IndexesRegionsInParallel) {
    const BlockNameFunction get_ground_block = [](const Coord& voxel) { return voxel.y == 0 ? "minecraft:stone" : ""; };
    for (int x = 0; x < 4; ++x) {
        write_file(temporary_directory / fmt::format("world/r.{}.0.mca", x),
                   make_region_file({{32 * x, 0}, {32 * x + 31, 0}}, get_ground_block));
    }
    EXPECT_EQ(find_volume(*open_test_source(temporary_directory / "world"))->totals.count, 8 * 256);
}

TEST_F(ConcurrentLoadingTest, CancelsIndexingAtAnyProgress) {
    const std::string file = write_file(temporary_directory / "a.las", make_las_file(make_hills({}, 120'000)));
    for (const double cancel_fraction : {0.0, 0.3, 0.7}) {
        std::stop_source stop_source;
        const auto on_progress = [&](double progress) {
            if (progress >= cancel_fraction) stop_source.request_stop();
        };
        EXPECT_THROW(open_test_source(file, {stop_source.get_token(), on_progress}), OperationCancelled)
            << cancel_fraction;
        EXPECT_TRUE(is_empty(temporary_directory / "cache"));
    }
}

TEST_F(ConcurrentLoadingTest, ReportsTruncatedReplacedOrDeletedFile) {
    const ReferenceOctree tree(cloud, 8);
    const Path octree_path = temporary_directory / "octree.bin";
    for (const std::function<void()>& modify_file : std::initializer_list<std::function<void()>>{
             [&] { resize_file(octree_path, 1000); },
             [&] {
                 rename(write_file(temporary_directory / "new", std::string(file_size(octree_path), '\1')),
                        octree_path);
             },
             [&] { remove(octree_path); }}) {
        const auto source = std::dynamic_pointer_cast<const PointSource>(
            open_test_source(write_potree2(tree, temporary_directory.get_path())));
        EXPECT_EQ(compute_statistics(*source).point_count, cloud.size());
        modify_file();
        const CloudStatistics statistics = compute_statistics(*source);
        EXPECT_EQ(statistics.point_count, 0);
        EXPECT_THAT(statistics.diagnostics,
                    Contains(testing::Property(&Diagnostic::to_string, HasSubstr("octree.bin"))));
    }

    const std::string las_path = write_file(temporary_directory / "a.las", make_las_file(cloud));
    const PointReaderPtr reader = open_point_reader(find_dataset({&las_path, 1}, file_system, {}), {}, {});
    std::filesystem::resize_file(las_path, 1000);
    EXPECT_THAT(compute_statistics(*reader).diagnostics,
                Contains(testing::Property(&Diagnostic::to_string, HasSubstr("a.las"))));
}

}  // namespace

}  // namespace cairn::test
