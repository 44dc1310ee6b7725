#include "support/expectations.h"
#include "support/nginx_server.h"
#include "support/test_image.h"
#include "support/voxel_fixture.h"
#include "writers/las_writer.h"
#include "writers/tree_writers.h"

namespace cairn::test {
namespace {

using NginxTest = VoxelFileTest;

TEST_F(NginxTest, RendersAllFormatsOverHttp1AndHttp2AndRevalidatesCache) {
    const NginxServer nginx(temporary_directory.get_path(), "gzip on; gzip_types application/json; gzip_min_length 1;");
    const ReferenceOctree tree(make_hills({}, 5000), 8);
    std::vector<Path> files{convert_to_cvox({write_vdb_file({make_level_set_sphere(40)})})};
    for (const TreeFormat& format : list_tree_formats())
        files.push_back(format.write(tree, temporary_directory / format.name));
    for (const Path& file : files) {
        SCOPED_TRACE(file);
        const TestImage expected_image = run_cairn_render({file}).image;
        const std::string relative_path = file.lexically_relative(temporary_directory.get_path());
        for (const auto& [url, protocol] :
             {std::pair{nginx.get_url(relative_path), "HTTP/1.1"}, {nginx.get_https_url(relative_path), "HTTP/2.0"}}) {
            const Arguments arguments{url, "--cache-dir", temporary_directory / "cache"};
            EXPECT_EQ(run_cairn_render(arguments, false, {nginx.get_certificate_environment_entry()})
                          .image.compute_difference(expected_image),
                      0);
            EXPECT_EQ(nginx.take_access_log().at(0).protocol, protocol);
            const RenderResult cached_rendering =
                run_cairn_render(arguments, false, {nginx.get_certificate_environment_entry()});
            EXPECT_EQ(cached_rendering.image.compute_difference(expected_image), 0);
            EXPECT_EQ(cached_rendering.get_count("bytes"), 0);
            EXPECT_EQ(nginx.take_access_log().at(0).status, 304);
        }
    }
}

TEST_F(NginxTest, RejectsUntrustedCertificateAndHostnameMismatch) {
    save_file("a.las", make_las_file(cloud));
    const NginxServer nginx(temporary_directory.get_path());
    const std::string url = nginx.get_https_url("a.las");
    expect_scan_matches(cloud,
                        run_cairn({"info", "--scan", "--json", url}, {nginx.get_certificate_environment_entry()}));
    nginx.take_access_log();
    expect_failure(run_cairn_scan({url}), url, "certificate");
    const std::string hostname_url = std::string(url).replace(8, 9, "localhost");
    expect_failure(run_cairn({"info", hostname_url}, {nginx.get_certificate_environment_entry()}), hostname_url,
                   "certificate");
    EXPECT_TRUE(nginx.take_access_log().empty());
}

TEST_F(NginxTest, RetriesAfterHttp429) {
    const Path file = write_ept(ReferenceOctree(make_hills({}, 4000), 4), temporary_directory.get_path());
    const NginxServer nginx(temporary_directory.get_path(),
                            "limit_req zone=rate_limit burst=40 nodelay; limit_req_status 429;");
    EXPECT_EQ(run_cairn_render({nginx.get_https_url("")}, false, {nginx.get_certificate_environment_entry()})
                  .image.compute_difference(run_cairn_render({file}).image),
              0);
    EXPECT_GT(std::ranges::count(nginx.take_access_log(), 429, &NginxServer::AccessLogEntry::status), 0);
}

TEST_F(NginxTest, SupportsDisabledRangesAndGzipForAllTypes) {
    const Path file = write_potree2(ReferenceOctree(make_hills({}, 20'000), 8), temporary_directory.get_path());
    for (const char* directives : {"max_ranges 0;", "gzip on; gzip_types *;"}) {
        EXPECT_EQ(run_cairn_render({NginxServer(temporary_directory.get_path(), directives).get_url("")})
                      .image.compute_difference(run_cairn_render({file}).image),
                  0)
            << directives;
    }
}

}  // namespace

}  // namespace cairn::test
