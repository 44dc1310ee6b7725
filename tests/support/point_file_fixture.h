#pragma once

#include "support/expectations.h"
#include "support/point_table.h"
#include "support/test_image.h"
#include "writers/las_writer.h"
#include "writers/raw_writers.h"

namespace cairn::test {

/// Provides a small point cloud and a temporary directory for files generated from it.
struct PointFileTest : testing::Test {
    TemporaryDirectory temporary_directory;
    PointCloud cloud = make_hills({512'000, 5'403'000, 100}, 3000);

    std::string save_file(const std::string& name, const std::string& content) const {
        return write_file(temporary_directory / name, content);
    }

    /// Runs `cairn convert` with `arguments` and returns the output directory.
    std::string run_conversion(const Arguments& arguments) {
        const Path output_directory = temporary_directory / (".converted-" + std::to_string(++file_counter));
        const ProcessResult result = run_cairn(Arguments{"convert", "-o", output_directory} + arguments);
        EXPECT_EQ(result.exit_code, 0) << result.stderr_text;
        return output_directory;
    }

    static Arguments scan_attributes(const Arguments& arguments) {
        return run_cairn_scan(arguments).parse_json()["attributes"];
    }

    int file_counter = 0;
};

/// Checks that `actual` and `expected` have the same attributes and values. Positions may differ by `tolerance`.
inline void expect_same_points(const PointTable& actual, const PointTable& expected, double tolerance = 1e-8) {
    EXPECT_EQ(actual.size(), expected.size());
    for (const auto& [name, values] : expected) {
        const double max_error = name == "x" || name == "y" || name == "z" ? tolerance : 0;
        const auto is_close = [&](double a, double b) { return std::abs(a - b) <= max_error; };
        EXPECT_TRUE(actual.contains(name) && std::ranges::equal(actual.at(name), values, is_close)) << name;
    }
}

}  // namespace cairn::test
