#include "support/point_file_fixture.h"

namespace cairn::test {
namespace {

using TextFormatTest = PointFileTest;
using testing::ElementsAre;

std::string with_decimal_commas(std::string text) {
    std::ranges::replace(text, '.', ',');
    return text;
}

std::string encode_utf16(const std::string& ascii, bool is_big_endian) {
    std::string text = is_big_endian ? "\xFE\xFF" : "\xFF\xFE";
    for (const char character : ascii)
        text += is_big_endian ? std::string{'\0', character} : std::string{character, '\0'};
    return text;
}

TEST_F(TextFormatTest, ParsesAllDelimiterEncodingAndHeaderVariants) {
    const auto format_rows = [&](const char* row_format) { return format_text_rows(cloud, row_format); };
    const std::string tsv = "X\tY\tZ\tRed\tGreen\tBlue\r\n" + format_rows("{x}\t{y}\t{z}\t{r}\t{g}\t{b}\r\n");
    const std::string csv = format_rows("{x},{y},{z},{r},{g},{b}\n");
    for (const std::string& text : {
             format_rows("{x} {y} {z} {r} {g} {b}\n"),
             format_rows("  {x}   {y}\t{z} {r} {g} {b}  \r"),
             format_rows("{x}, {y}, +{z}, {r}, {g}, {b},\n\n"),
             csv.substr(0, csv.size() - 1),
             tsv,
             encode_utf16(tsv, false),
             encode_utf16(tsv, true),
             "\xEF\xBB\xBF" + csv,
             "sep=;\nEasting;NORTHING;Height (m);r;g;b\n" +
                 with_decimal_commas(format_rows("{x};{y};{z};{r};{g};{b}\n;;;;;\n")),
             with_decimal_commas(format_rows("{x} {y} {z} {r} {g} {b}\n")),
             R"("Blue","z","Name","y","Green","x","Red")"
             "\n" +
                 format_rows(R"("{b}","{z}","oak, ""old""","{y}","{g}","{x}","{r}")"
                             "\n"),
             "Survey of 12 May 2024,,,,,\n# 3 stations\n,,,,,\nx,y,z,red,green,blue\nm,m,m,,,\n" + csv + "# end\n\n",
             "//X Y Z R G B\n3000\n" + format_rows("{x} {y} {z} {r} {g} {b}\n"),
             "My scan of the yard today\n" + format_rows("{x} {y} {z} {r} {g} {b}\n"),
             "Point ID Northing Easting RL R G B\n" + format_rows("7 {y} {x} {z} {r} {g} {b}\n"),
             format_rows("P7 {x} {y} {z} {r} {g} {b}\n"),
         }) {
        SCOPED_TRACE(text.substr(0, 100));
        expect_scan_matches(cloud, run_cairn_scan({save_file("points.txt", text)}));
    }
}

TEST_F(TextFormatTest, ReadsLinesAcrossChunkBoundaries) {
    cloud = make_hills({}, 100'000);
    expect_scan_matches(cloud,
                        run_cairn_scan({save_file("a.xyz", format_text_rows(cloud, "{x} {y} {z} {r} {g} {b}\r\n"))}));
}

TEST_F(TextFormatTest, DistinguishesThousandsSeparatorFromDecimalSeparator) {
    const PointCloud expected{{{1234.5, 2'000'100.25, 7}}, {{1000, 2'000'101, 8.5}}};
    expect_scan_matches(
        expected,
        run_cairn_scan({save_file("a.csv", "x,y,z\n\"1,234.5\",\"2,000,100.25\",7\n\"1,000\",\"2,000,101\",8.5\n")}),
        false);
    expect_scan_matches(
        expected, run_cairn_scan({save_file("b.csv", "x;y;z\n1.234,5;2.000.100,25;7\n1.000;2.000.101;8,5\n")}), false);
}

TEST_F(TextFormatTest, DistinguishesDecimalCommaFromDelimiter) {
    expect_scan_matches(
        cloud, run_cairn_scan({save_file("a.xyz", with_decimal_commas(format_text_rows(cloud, "{x} {y} {z}\n")))}),
        false);
    expect_scan_matches({{{50.5, 100.25, 3}, {200, 100, 50}}},
                        run_cairn_scan({save_file("b.csv", "x,y,z,r,g,b\n\"50,5\",\"100,25\",3,200,100,50\n")}));
}

TEST_F(TextFormatTest, ReadsUnnamedIndexColumnAnd64BitIntegers) {
    const std::string file = save_file(
        "a.txt",
        "x y z t\n1 5.5 6 7 1700000000000000001\n2 6.5 6 7 1700000000000000002\n3 7.5 6 7 1700000000000000003\n");
    expect_scan_matches({{{5.5, 6, 7}}, {{6.5, 6, 7}}, {{7.5, 6, 7}}}, run_cairn_scan({file}), false);
    std::string expected_bytes;
    append_bytes(expected_bytes, std::uint64_t{1'700'000'000'000'000'002});
    EXPECT_THAT(read_file(Path(run_conversion({file})) / "octree.bin"), HasSubstr(expected_bytes));
}

TEST_F(TextFormatTest, InfersUnnamedColumnsFromValues) {
    const auto detect_attribute_names = [&](const char* row_format) {
        return scan_attributes({save_file("a.xyz", format_text_rows(cloud, row_format))});
    };
    EXPECT_THAT(detect_attribute_names("{x} {y} {z} {i}\n"), ElementsAre("intensity"));
    EXPECT_THAT(detect_attribute_names("{x} {y} {z} 0.6 0 0.8\n"), ElementsAre("normal_x", "normal_y", "normal_z"));
    EXPECT_THAT(detect_attribute_names("{x} {y} {z} {i} {r} {g} {b}\n"),
                ElementsAre("intensity", "red", "green", "blue"));
    EXPECT_THAT(detect_attribute_names("{x} {y} {z} {r} {g} {b} -{i}\n"),
                ElementsAre("red", "green", "blue", "intensity"));
    EXPECT_THAT(detect_attribute_names("{x} {y} {z} {r} {g} {b} 255\n"), ElementsAre("red", "green", "blue", "alpha"));
    EXPECT_THAT(detect_attribute_names("{x} {y} {z} {r} {g} {b} 0 -1 0\n"),
                ElementsAre("red", "green", "blue", "normal_x", "normal_y", "normal_z"));
}

TEST_F(TextFormatTest, ReportsAmbiguousColumnsAndAcceptsColumnsOption) {
    std::string numbered_rows;
    for (int point_id = 100; const Point& point : cloud)
        numbered_rows += std::to_string(point_id++) + format_text_rows({point}, ",{y},{x},{z}\n");
    for (const auto& [text, expected_message, columns] : std::vector<std::array<std::string, 3>>{
             {numbered_rows, "column 1 appears to contain point IDs", "id,y,x,z"},
             {format_text_rows(cloud, "{i},{y},{x},{z},peg\n"), "column 1 appears to contain point IDs", "id,y,x,z"},
             {format_text_rows(cloud, "{x} {y} {z} {r} {g} {b} {r}\n"), "column 4 or 5", "x,y,z,r,g,b,-"},
             {"a,b,c,d\n" + format_text_rows(cloud, "{i},{x},{y},{z}\n"),
              "\"a,b,c,d\" does not name the x, y and z columns", "-,X,Y,Z"},
             {"x,y,z,x\n" + format_text_rows(cloud, "{x},{y},{z},1\n"), "duplicate column name \"x\"", "x,y,z"},
         }) {
        const std::string file = save_file("a.txt", text);
        EXPECT_EQ(run_cairn_scan({file}).exit_code, 1);
        EXPECT_THAT(run_cairn_scan({file}).stderr_text,
                    AllOf(HasSubstr("a.txt"), HasSubstr(expected_message), HasSubstr("--columns")));
        expect_scan_matches(cloud, run_cairn_scan({file, "--columns", columns}), false);
    }
    EXPECT_THAT(
        run_cairn_scan({save_file("b.csv", "x,y,z\n" + with_decimal_commas(format_text_rows(cloud, "{x},{y},{z}\n")))})
            .stderr_text,
        HasSubstr("decimal commas"));
    EXPECT_EQ(run_cairn_scan({temporary_directory / "b.csv", "--columns", "x,y"}).exit_code, 2);
}

TEST_F(TextFormatTest, ReportsInvalidLineAndReadsRemainingLines) {
    const ProcessResult result = run_cairn_scan(
        {save_file("a.xyz", format_text_rows(cloud) + "1.5 invalid 3 0 0 0\n" + format_text_rows(cloud))});
    EXPECT_EQ(result.exit_code, 3);
    EXPECT_THAT(result.stderr_text, HasSubstr("1.5 invalid 3"));
    EXPECT_EQ(result.parse_json()["points"], 6000);
}

TEST_F(TextFormatTest, ReportsSpreadsheetErrorValueAsInvalidLine) {
    const std::string rows = format_text_rows(cloud, "{x},{y},{z}\n");
    for (const std::string& text : {"x,y,z\n#DIV/0!,2,3\n" + rows, rows + "#N/A,2,3\n"}) {
        EXPECT_THAT(run_cairn_scan({save_file("a.csv", text)}).stderr_text, HasSubstr(",2,3"));
    }
}

TEST_F(TextFormatTest, ReadsMultiplePtsBlocks) {
    const std::string block = "3000\n" + format_text_rows(cloud, "{x} {y} {z} {b} {r} {g} {b}\n");
    const ProcessResult result = run_cairn_scan({save_file("a.pts", block + block)});
    const PointCloud block_cloud = cloud;
    cloud.insert(cloud.end(), block_cloud.begin(), block_cloud.end());
    expect_scan_matches(cloud, result);
    EXPECT_EQ(result.parse_json()["format"], "pts");
}

TEST_F(TextFormatTest, PtxAppliesScanTransformsAndSkipsMissingReturns) {
    const std::string scanner_axes = "0 0 0\n1 0 0\n0 1 0\n0 0 1\n";
    const std::string ptx = "1\n2\n" + scanner_axes +
                            "0 1 0 0\n-1 0 0 0\n0 0 1 0\n100 200 300 1\n1 2 3 0.5 10 20 30\n0 0 0 0.5 0 0 0\n" +
                            "1\n1\n" + scanner_axes + "1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 -1 1\n4 5 6 0.5 30 40 50\n";
    expect_scan_matches({{{98, 201, 303}, {10, 20, 30}}, {{4, 5, 5}, {30, 40, 50}}},
                        run_cairn_scan({save_file("a.txt", ptx)}));
}

TEST_F(TextFormatTest, DetectsLongitudeAndLatitudeByColumnName) {
    const nlohmann::json info =
        run_cairn_scan({save_file("a.csv", "Lat,Lon,Alt\n48.1,11.5,520\n48.2,11.6,530\n")}).parse_json();
    expect_near(info["min"], {11.5, 48.1, 520}, 1e-9);
    EXPECT_EQ(info["horizontal_unit"], "degree");
}

}  // namespace
}  // namespace cairn::test
