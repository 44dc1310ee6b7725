#include "support/voxel_fixture.h"
#include "writers/las_writer.h"

namespace cairn::test {
namespace {

struct InstallTest : VoxelFileTest {
    Path prefix = temporary_directory / "path with spaces";

    void SetUp() override {
        // The installation is moved afterwards to verify that it is relocatable.
        const ProcessResult result = Process({"cmake", "--install", Path(get_program_path()).parent_path(), "--prefix",
                                              temporary_directory / "original_prefix"})
                                         .wait();
        ASSERT_EQ(result.exit_code, 0) << result.stderr_text;
        rename(temporary_directory / "original_prefix", prefix);
    }

    std::string get_completions(const std::string& command_line) const {
        const char* script =
            R"(source "$0"; COMP_WORDS=($1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _cairn cairn "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo -n "${COMPREPLY[@]}")";
        return Process({"bash", "-c", script, prefix / "share/bash-completion/completions/cairn", command_line})
            .wait()
            .stdout_text;
    }
};

TEST_F(InstallTest, UsesInstalledDecoderAndLibrary) {
    const auto run_installed_scan = [&](const std::string& file) {
        return Process({prefix / "bin/cairn", "info", "--scan", "--json", file}).wait();
    };
    expect_scan_matches(cloud, run_installed_scan(save_file("a.laz", to_laz(make_las_file(cloud)))));
    EXPECT_GT(run_installed_scan(write_vdb_file({make_fog_sphere(5)})).parse_json()["voxels"], 0);
    EXPECT_THAT(Process({"ldd", prefix / "lib/cairn/cairn"}).wait().stdout_text, Not(HasSubstr(".deps")));
    EXPECT_EQ(exists(prefix / "lib/cairn/liblaszip.so.8"), exists(prefix / "share/doc/cairn/licenses/laszip"));
}

// Each decoder process would otherwise take tens of milliseconds longer to start.
TEST_F(InstallTest, DecodersDoNotLoadNetworkOrProjectionLibraries) {
    for (const char* decoder : {"cairn-laz", "cairn-vdb"}) {
        EXPECT_THAT(Process({"ldd", prefix / "lib/cairn" / decoder}).wait().stdout_text,
                    AllOf(HasSubstr("libstdc++"), Not(HasSubstr("libcurl")), Not(HasSubstr("libproj"))));
    }
}

TEST_F(InstallTest, InstallsDesktopEntryMimeTypesManPageAndCompletion) {
    EXPECT_THAT(read_file(prefix / "share/applications/cairn.desktop"), HasSubstr("application/vnd.laszip;"));
    EXPECT_THAT(read_file(prefix / "share/mime/packages/cairn.xml"), HasSubstr("*.cvox"));
    EXPECT_THAT(Process({"zcat", prefix / "share/man/man1/cairn.1.gz"}).wait().stdout_text,
                HasSubstr(R"(\-\-point\-size)"));
    EXPECT_EQ(get_completions("cairn conv"), "convert");
    EXPECT_EQ(get_completions("cairn info --sc"), "--scan");
    EXPECT_EQ(get_completions("cairn render a.laz --color-map c"), "cividis coolwarm categorical");
}

}  // namespace

}  // namespace cairn::test
