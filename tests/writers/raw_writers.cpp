#include "writers/raw_writers.h"

#include "support/temporary_directory.h"

#include <fmt/format.h>
#include <glm/vec4.hpp>

#include <algorithm>
#include <cmath>

namespace cairn::test {
namespace {

/// Emits a back-reference for each 8-byte chunk that equals the previous chunk, and a literal otherwise.
std::string compress_lzf(const std::string& input) {
    std::string compressed_bytes;
    for (std::size_t offset = 0; offset < input.size(); offset += 8) {
        const std::string chunk = input.substr(offset, 8);
        if (offset > 0 && chunk == input.substr(offset - 8, 8)) {
            append_bytes(compressed_bytes, glm::u8vec2(6U << 5U, 7));
        } else {
            compressed_bytes += static_cast<char>(chunk.size() - 1) + chunk;
        }
    }
    return compressed_bytes;
}

}  // namespace

std::string make_ply_file(const PointCloud& cloud, std::endian byte_order) {
    std::string file = fmt::format("ply\nformat binary_{}_endian 1.0\nelement vertex {}\n",
                                   byte_order == std::endian::big ? "big" : "little", cloud.size());
    file +=
        "property double x\nproperty double y\nproperty double z\nproperty uchar red\nproperty uchar green\nproperty "
        "uchar blue\nend_header\n";
    for (const Point& point : cloud) {
        for (int axis = 0; axis < 3; ++axis) {
            append_bytes(file, point.position[axis]);
            if (byte_order == std::endian::big) std::reverse(file.end() - 8, file.end());
        }
        append_bytes(file, glm::u8vec3(point.rgb));
    }
    return file;
}

std::string format_text_rows(const PointCloud& cloud, const std::string& row_format) {
    std::string text;
    const auto format_coordinate = [](double value) { return fmt::format("{:.3f}", value); };
    for (const Point& point : cloud) {
        text += fmt::format(fmt::runtime(row_format), fmt::arg("x", format_coordinate(point.position.x)),
                            fmt::arg("y", format_coordinate(point.position.y)),
                            fmt::arg("z", format_coordinate(point.position.z)), fmt::arg("r", point.rgb.r),
                            fmt::arg("g", point.rgb.g), fmt::arg("b", point.rgb.b), fmt::arg("i", point.intensity));
    }
    return text;
}

std::string make_pcd_file(const PointCloud& cloud, const std::string& data_mode) {
    PointCloud records;
    for (const Point& point : cloud) {
        if (records.size() % 10 == 0) records.push_back({glm::dvec3(std::nan(""))});
        records.push_back(point);
    }
    std::array<std::string, 5> columns;
    for (const Point& record : records) {
        const auto rgb = std::bit_cast<float>(glm::u8vec4(record.rgb.b, record.rgb.g, record.rgb.r, 0));
        if (data_mode == "ascii") {
            columns[0] +=
                fmt::format("{} {} {} {:.9e} 7 7\n", record.position.x, record.position.y, record.position.z, rgb);
        } else if (data_mode == "binary") {
            append_bytes(columns[0], record.position, rgb, glm::uvec2(7));
        } else {
            for (int axis = 0; axis < 3; ++axis)
                append_bytes(columns.at(static_cast<std::size_t>(axis)), record.position[axis]);
            append_bytes(columns[3], rgb);
            append_bytes(columns[4], glm::uvec2(7));
        }
    }
    std::string data = fmt::to_string(fmt::join(columns, ""));
    if (data_mode == "binary_compressed") {
        const std::string compressed_bytes = compress_lzf(data);
        const glm::uvec2 sizes(compressed_bytes.size(), data.size());
        data.clear();
        append_bytes(data, sizes);
        data += compressed_bytes;
    }
    return fmt::format(
        "# .PCD\nVERSION .7\nFIELDS x y z rgb label\nSIZE 8 8 8 4 4\nTYPE F F F F U\nCOUNT 1 1 1 1 2\nWIDTH "
        "{0}\nHEIGHT 1\nPOINTS {0}\nDATA {1}\n{2}",
        records.size(), data_mode, data);
}

}  // namespace cairn::test
