#include "support/point_file_fixture.h"
#include "support/test_http_server.h"

#include <atomic>
#include <list>

namespace cairn::test {
namespace {

namespace fs = std::filesystem;

struct IndexCacheTest : PointFileTest {
    Path cache_directory = temporary_directory / "cache";
    /// `--memory` is low enough that `las_path` exceeds the in-memory indexing limit and is cached.
    Arguments options{"--cache-dir", cache_directory, "--memory", "2M"};
    std::string las_bytes = make_las_file(make_plane({}, 60, 200));
    std::string las_path = save_file("data/a.las", las_bytes);

    RenderResult render_cached(const Arguments& arguments) const { return run_cairn_render(options + arguments); }
    bool was_input_read(const RenderResult& rendering) const {
        return rendering.get_count("bytes") >= las_bytes.size();
    }

    nlohmann::json run_cache_command(const Arguments& arguments = {}) const {
        return run_cairn(Arguments{"cache", "--json", "--cache-dir", cache_directory} + arguments).parse_json();
    }
};

TEST_F(IndexCacheTest, ReopensLargeFileFromCacheWithoutSidecarFiles) {
    const RenderResult first_rendering = render_cached({las_path});
    const RenderResult second_rendering = render_cached({las_path});
    EXPECT_TRUE(was_input_read(first_rendering));
    EXPECT_FALSE(was_input_read(second_rendering));
    EXPECT_EQ(second_rendering.image.compute_difference(first_rendering.image), 0);
    EXPECT_EQ(std::distance(fs::directory_iterator(temporary_directory / "data"), {}), 1);
    EXPECT_EQ(fs::directory_iterator(cache_directory)->status().permissions(),
              fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(IndexCacheTest, DoesNotCacheSmallFile) {
    EXPECT_EQ(run_cairn_render({las_path, "--cache-dir", cache_directory}).process_result.exit_code, 0);
    EXPECT_FALSE(exists(cache_directory));
}

TEST_F(IndexCacheTest, InvalidatesEntryWhenFileChanges) {
    EXPECT_GT(render_cached({las_path}).image.compute_color_fraction(red), 0.1);
    const fs::file_time_type modification_time = fs::last_write_time(las_path);
    save_file("data/a.las", make_las_file(with_colors(make_plane({}, 60, 200),
                                                      [](const glm::dvec3&) { return glm::u16vec3(0, 255, 0); })));
    fs::last_write_time(las_path, modification_time);
    EXPECT_GT(render_cached({las_path}).image.compute_color_fraction(green), 0.1);
    EXPECT_EQ(run_cache_command()["entries"].size(), 1);
}

TEST_F(IndexCacheTest, ReportsCachedDiagnosticsOnReopen) {
    save_file("data/a.las", las_bytes.substr(0, las_bytes.size() - 1000));
    EXPECT_EQ(render_cached({las_path}).process_result.exit_code, 3);
    EXPECT_THAT(render_cached({las_path}).process_result.stderr_text,
                HasSubstr("truncated or corrupt point data: found 39961 of the 40000 points"));
}

TEST_F(IndexCacheTest, CachesOnlyCompleteDownloadsAndOmitsCredentials) {
    std::atomic<bool> is_unavailable = true;
    const TestHttpServer server(
        temporary_directory.get_path(), [&](const RecordedRequest& request, MockResponse& response) {
            if (is_unavailable && !request.headers.find("Range")->second.starts_with("bytes=0-")) response = {404};
        });
    const Arguments source{server.get_url("data/a.las?sig=secret")};
    EXPECT_NE(render_cached(source).process_result.exit_code, 0);
    is_unavailable = false;
    EXPECT_EQ(render_cached(source).get_count("points_drawn"), 40'000);
    EXPECT_FALSE(was_input_read(render_cached(source)));
    for (const Path& entry_path : fs::recursive_directory_iterator(cache_directory))
        EXPECT_THAT(read_file(entry_path), Not(HasSubstr("secret")));
}

TEST_F(IndexCacheTest, RebuildsCorruptEntry) {
    const TestImage expected_image = render_cached({las_path}).image;
    const Path entry_path = *fs::directory_iterator(cache_directory);
    std::string content = read_file(entry_path);
    content[content.size() - 40] ^= 1;
    for (const std::string& corrupt_content : {content, content.substr(0, 5000), std::string()}) {
        write_file(entry_path, corrupt_content);
        EXPECT_EQ(render_cached({las_path}).image.compute_difference(expected_image), 0);
    }
    write_file(entry_path, read_file(entry_path).replace(100, 4096, 4096, '\0'));
    const RenderResult rebuilt_rendering = render_cached({las_path});
    EXPECT_EQ(rebuilt_rendering.process_result.exit_code, 0) << rebuilt_rendering.process_result.stderr_text;
    EXPECT_EQ(rebuilt_rendering.image.compute_difference(expected_image), 0);
    EXPECT_FALSE(was_input_read(render_cached({las_path})));

    write_file(entry_path, read_file(entry_path).replace(100, 4096, 4096, '\0'));
    const ProcessResult export_result =
        run_cairn({"export", las_path, "--clip-z", "..1000", "-o", temporary_directory / "all.las", "--json",
                   "--cache-dir", cache_directory});
    EXPECT_EQ(export_result.parse_json()["points"], 40'000);
}

TEST_F(IndexCacheTest, DoesNotCacheResultOfKilledDecoderProcess) {
    const std::string laz_path = save_file("data/a.laz", to_laz(las_bytes, 1000));
    const Path executable_copy = temporary_directory / "cairn";
    copy_file(get_program_path(), executable_copy);
    permissions(write_file(temporary_directory / "cairn-laz", "#!/bin/sh\nkill -KILL $$\n"), fs::perms::owner_all);
    EXPECT_THAT(Process(Arguments{executable_copy, "render", laz_path, "-o", temporary_directory / "a.png"} + options)
                    .wait()
                    .stderr_text,
                HasSubstr("LASzip decoder process was stopped or failed to start (signal 9)"));
    EXPECT_EQ(render_cached({laz_path}).get_count("points_drawn"), 40'000);
}

TEST_F(IndexCacheTest, EvictsLeastRecentlyUsedEntriesAtSizeLimit) {
    const Arguments limit_arguments{"--cache-size", "2.5M"};
    for (const char* name : {"a", "b", "a", "c"}) {
        const Path source = temporary_directory / (std::string("data/") + name + ".las");
        if (!exists(source)) write_file(source, las_bytes);
        render_cached(limit_arguments + Arguments{source});
    }
    EXPECT_THAT(run_cache_command()["entries"].get<Arguments>(),
                testing::ElementsAre(HasSubstr("c.las"), HasSubstr("a.las")));

    EXPECT_EQ(render_cached({temporary_directory / "data/b.las", "--cache-size", "100k"}).get_count("points_drawn"),
              40'000);
    EXPECT_EQ(run_cache_command()["bytes"], 0);
}

TEST_F(IndexCacheTest, ClearRemovesOnlyIndexFiles) {
    render_cached({las_path});
    write_file(cache_directory / "unrelated.txt", "user data");
    EXPECT_GT(run_cache_command({"--clear"})["freed"], las_bytes.size() / 2);
    EXPECT_EQ(std::distance(fs::directory_iterator(cache_directory), {}), 1);
    EXPECT_EQ(read_file(cache_directory / "unrelated.txt"), "user data");
}

TEST_F(IndexCacheTest, SupportsConcurrentProcesses) {
    std::list<Process> processes;
    for (int i = 0; i < 4; ++i) {
        processes.emplace_back(Arguments{get_program_path(), "render", las_path, "--json", "-o",
                                         temporary_directory / (std::to_string(i) + ".png")} +
                               options);
        run_cache_command({"--clear"});
    }
    for (Process& process : processes) EXPECT_EQ(process.wait().parse_json()["points_drawn"], 40'000);
    EXPECT_LE(std::distance(fs::directory_iterator(cache_directory), {}), 1);
}

}  // namespace
}  // namespace cairn::test
