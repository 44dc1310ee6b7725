#include "support/expectations.h"
#include "support/test_http_server.h"
#include "writers/tree_writers.h"

#include <sys/resource.h>

#include <atomic>

namespace cairn::test {
namespace {

TEST(ThreadPriorityTest, CommandThreadsKeepProcessNiceness) {
    const TemporaryDirectory temporary_directory;
    write_ept(ReferenceOctree(make_hills({}, 5000), 8), temporary_directory.get_path());
    for (const Arguments& command :
         {Arguments{"info", "--scan"}, {"render", "--size", "900x900", "-o", temporary_directory / "a.png"}}) {
        SCOPED_TRACE(command.front());
        // Level 3 is listed in a hierarchy page below the root page, so the workers have run before it is requested.
        std::atomic<bool> is_request_blocked = false;
        std::atomic<bool> may_respond = false;
        const TestHttpServer server(temporary_directory.get_path(), [&](const RecordedRequest& request, MockResponse&) {
            if (!request.path.starts_with("/ept-data/3-")) return;
            is_request_blocked = true;
            wait_until([&] { return may_respond.load(); });
        });
        // Mesa lowers the priority of its shader cache thread.
        Process process(Arguments{get_program_path()} + command + Arguments{server.get_url("ept.json")},
                        {"MESA_SHADER_CACHE_DISABLE=true"});
        ASSERT_TRUE(wait_until([&] { return is_request_blocked.load(); }));
        const std::vector<long> niceness_values = process.list_thread_niceness();
        may_respond = true;

        EXPECT_GT(niceness_values.size(), 2) << "expected the main thread, the HTTP thread and at least one worker";
        EXPECT_THAT(niceness_values, testing::Each(getpriority(PRIO_PROCESS, 0)));
        EXPECT_EQ(process.wait().exit_code, 0);
    }
}

}  // namespace
}  // namespace cairn::test
