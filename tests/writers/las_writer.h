#pragma once

#include "support/point_cloud.h"

#include <optional>

namespace cairn::test {

struct LasOptions {
    int point_format = 2;
    int minor_version = 2;
    std::optional<glm::dvec3> offset{};  ///< Defaults to the floor of the first position.
    glm::dvec3 scale{grid_step};
    std::size_t extra_byte_count = 0;
    std::vector<std::string> vlrs{};  ///< Created by `make_las_vlr`.
};

std::string make_las_vlr(const std::string& user_id, std::uint16_t record_id, const std::string& payload);
std::string make_geo_keys_vlr(const std::vector<glm::u16vec2>& codes);

/// Returns one descriptor of the extra bytes VLR.
std::string make_extra_bytes_descriptor(std::uint8_t type, const std::string& name, double scale = 1,
                                        double offset = 0);
std::size_t get_las_record_length(const LasOptions& options);

/// If the point format has GPS time, point i has the time 3e8 + 1e-6 * i.
std::string make_las_file(const PointCloud& cloud, const LasOptions& options = {});

/// Compresses a LAS file with LASzip.
std::string to_laz(const std::string& las_bytes, std::uint32_t chunk_size = 50'000);

}  // namespace cairn::test
