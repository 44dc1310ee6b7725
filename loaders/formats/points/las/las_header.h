#pragma once

#include "octree/core/box.h"
#include "octree/core/bytes.h"

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace cairn {

/// Byte offsets in the public header block.
namespace las_header_offsets {
inline constexpr std::size_t global_encoding = 6;
inline constexpr std::size_t minor_version = 25;
inline constexpr std::size_t system_identifier = 26;
inline constexpr std::size_t generating_software = 58;
inline constexpr std::size_t creation_date = 90;
inline constexpr std::size_t header_size = 94;
inline constexpr std::size_t point_data_offset = 96;
inline constexpr std::size_t vlr_count = 100;
inline constexpr std::size_t point_format = 104;
inline constexpr std::size_t record_length = 105;
inline constexpr std::size_t legacy_point_count = 107;
inline constexpr std::size_t scale = 131;
inline constexpr std::size_t offset = 155;
inline constexpr std::size_t bounds = 179;
inline constexpr std::size_t first_evlr_offset = 235;
inline constexpr std::size_t evlr_count = 243;
inline constexpr std::size_t point_count = 247;
}  // namespace las_header_offsets

inline constexpr std::size_t las_1_2_header_size = 227;
inline constexpr std::size_t las_1_4_header_size = 375;
inline constexpr std::size_t las_vlr_header_size = 54;

inline constexpr std::string_view las_projection_user_id = "LASF_Projection";
inline constexpr std::uint16_t las_wkt_record_id = 2112;
inline constexpr std::string_view las_spec_user_id = "LASF_Spec";
inline constexpr std::uint16_t las_extra_bytes_record_id = 4;
inline constexpr std::size_t laz_chunk_size_offset = 12;
inline constexpr std::uint32_t variable_laz_chunk_size = ~0U;

/// A variable-length record (VLR) or an extended one (EVLR).
struct LasVlr {
    std::string user_id;
    std::uint16_t record_id = 0;
    Bytes payload;
    std::uint64_t payload_offset = 0;  ///< Byte offset from the start of the file.
};

struct LasHeader {
    std::uint8_t minor_version = 0;
    std::uint8_t point_format = 0;
    bool is_compressed = false;
    std::uint16_t record_length = 0;
    std::uint32_t point_data_offset = 0;
    std::uint64_t point_count = 0;
    glm::dvec3 scale{1};
    glm::dvec3 offset{0};
    Box bounds;
    std::vector<LasVlr> vlrs;
    std::uint64_t first_evlr_offset = 0;
    std::uint32_t evlr_count = 0;

    const LasVlr* find_vlr(std::string_view user_id, std::uint16_t record_id) const;

    /// Returns the VLR with the compression parameters. Throws if it is missing.
    const LasVlr& get_laz_vlr() const;

    /// Returns the number of points per chunk, 0 for an unchunked stream, or `variable_laz_chunk_size`.
    std::uint32_t get_laz_chunk_size() const;
};

bool is_las(const Bytes& header_bytes);

/// `bytes` must extend to the start of the point data.
LasHeader parse_las_header(const Bytes& bytes);

/// Appends the metadata EVLRs, which follow the points, to `header.vlrs`. `read_range` must truncate a range at the end
/// of the file.
void read_evlrs(LasHeader& header, const std::function<Bytes(const ByteRange&)>& read_range);

}  // namespace cairn
