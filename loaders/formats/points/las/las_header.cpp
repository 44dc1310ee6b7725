#include "loaders/formats/points/las/las_header.h"

#include "octree/core/string_utils.h"

#include <algorithm>
#include <cmath>

namespace cairn {
namespace {

std::vector<LasVlr> parse_vlrs(const Bytes& bytes, std::size_t byte_offset, std::uint32_t vlr_count) {
    std::vector<LasVlr> vlrs;
    // `vlr_count` can be too high, so also stop at the start of the point data.
    while (vlrs.size() < vlr_count && byte_offset + las_vlr_header_size <= bytes.size()) {
        const std::size_t payload_size = bytes.at<std::uint16_t>(byte_offset + 20);
        if (byte_offset + las_vlr_header_size + payload_size > bytes.size()) break;
        vlrs.push_back({std::string(bytes.read_text(byte_offset + 2, 16)), bytes.at<std::uint16_t>(byte_offset + 18),
                        bytes.slice(byte_offset + las_vlr_header_size, payload_size),
                        byte_offset + las_vlr_header_size});
        byte_offset += las_vlr_header_size + payload_size;
    }
    return vlrs;
}

}  // namespace

const LasVlr* LasHeader::find_vlr(std::string_view user_id, std::uint16_t record_id) const {
    const auto match = std::ranges::find_if(
        vlrs, [&](const auto& vlr) { return vlr.user_id == user_id && vlr.record_id == record_id; });
    return match == vlrs.end() ? nullptr : &*match;
}

const LasVlr& LasHeader::get_laz_vlr() const {
    const LasVlr* vlr = find_vlr("laszip encoded", 22204);
    if (vlr == nullptr)
        throw_error(DiagnosticCode::corrupt_data, "invalid LAZ header: the \"laszip encoded\" VLR is missing");
    if (vlr->payload.size() < laz_chunk_size_offset + 4) {
        throw_error(DiagnosticCode::corrupt_data,
                    "invalid LAZ header: the \"laszip encoded\" VLR has {} bytes (minimum {})", vlr->payload.size(),
                    laz_chunk_size_offset + 4);
    }
    return *vlr;
}

std::uint32_t LasHeader::get_laz_chunk_size() const {
    constexpr std::uint16_t unchunked_compressor = 1;
    const Bytes& laz_payload = get_laz_vlr().payload;
    return laz_payload.at<std::uint16_t>(0) == unchunked_compressor
               ? 0
               : laz_payload.at<std::uint32_t>(laz_chunk_size_offset);
}

bool is_las(const Bytes& header_bytes) {
    return header_bytes.as_text().starts_with("LASF");
}

LasHeader parse_las_header(const Bytes& bytes) {
    if (!is_las(bytes)) {
        throw_error(DiagnosticCode::corrupt_data, R"(invalid LAS header: signature is "{}" (expected "LASF"))",
                    make_excerpt(bytes.as_text().substr(0, 4)));
    }
    if (bytes.size() < las_1_2_header_size) {
        throw_error(DiagnosticCode::corrupt_data,
                    "invalid LAS header: the file size or the offset to point data is {} bytes (minimum {})",
                    bytes.size(), las_1_2_header_size);
    }
    LasHeader header;
    header.minor_version = bytes.at<std::uint8_t>(las_header_offsets::minor_version);
    const auto format_byte = bytes.at<std::uint8_t>(las_header_offsets::point_format);
    header.point_format = format_byte & 0x3fU;
    header.is_compressed = (format_byte & 0x80U) != 0;
    header.record_length = bytes.at<std::uint16_t>(las_header_offsets::record_length);
    header.point_data_offset = bytes.at<std::uint32_t>(las_header_offsets::point_data_offset);

    const auto header_size = bytes.at<std::uint16_t>(las_header_offsets::header_size);
    if (header_size < las_1_2_header_size) {
        throw_error(DiagnosticCode::corrupt_data, "invalid LAS header: header_size is {} (minimum {})", header_size,
                    las_1_2_header_size);
    }
    if (header.point_data_offset < header_size) {
        throw_error(DiagnosticCode::corrupt_data,
                    "invalid LAS header: point_data_offset is {} (minimum {}, the header_size)",
                    header.point_data_offset, header_size);
    }
    if (header.minor_version >= 4 && header_size >= las_1_4_header_size) {
        header.point_count = bytes.at<std::uint64_t>(las_header_offsets::point_count);
        header.first_evlr_offset = bytes.at<std::uint64_t>(las_header_offsets::first_evlr_offset);
        header.evlr_count = bytes.at<std::uint32_t>(las_header_offsets::evlr_count);
    }
    if (header.point_count == 0) header.point_count = bytes.at<std::uint32_t>(las_header_offsets::legacy_point_count);

    for (int axis = 0; axis < 3; ++axis) {
        const auto axis_offset = static_cast<std::size_t>(axis) * sizeof(double);
        header.scale[axis] = bytes.at<double>(las_header_offsets::scale + axis_offset);
        header.offset[axis] = bytes.at<double>(las_header_offsets::offset + axis_offset);
        header.bounds.max[axis] = bytes.at<double>(las_header_offsets::bounds + 2 * axis_offset);
        header.bounds.min[axis] = bytes.at<double>(las_header_offsets::bounds + 2 * axis_offset + sizeof(double));
        const auto axis_name = static_cast<char>('x' + axis);
        if (!std::isnormal(header.scale[axis])) {
            throw_error(DiagnosticCode::corrupt_data,
                        "invalid LAS header: {} scale is {} (expected a finite, nonzero number)", axis_name,
                        header.scale[axis]);
        }
        if (!std::isfinite(header.offset[axis])) {
            throw_error(DiagnosticCode::corrupt_data, "invalid LAS header: {} offset is {} (expected a finite number)",
                        axis_name, header.offset[axis]);
        }
    }
    header.vlrs = parse_vlrs(bytes.slice(0, header.point_data_offset), header_size,
                             bytes.at<std::uint32_t>(las_header_offsets::vlr_count));
    return header;
}

void read_evlrs(LasHeader& header, const std::function<Bytes(const ByteRange&)>& read_range) {
    constexpr std::size_t evlr_header_size = 60;
    constexpr std::uint32_t max_evlr_count = 1000;
    constexpr std::uint64_t max_payload_size = std::uint64_t{1} << 20U;
    constexpr std::uint64_t max_file_offset = std::uint64_t{1} << 60U;
    std::uint64_t byte_offset = header.first_evlr_offset;
    for (std::uint32_t i = 0; i < std::min(header.evlr_count, max_evlr_count) && byte_offset < max_file_offset; ++i) {
        const Bytes header_bytes = read_range({byte_offset, evlr_header_size});
        if (header_bytes.size() < evlr_header_size) return;
        const ByteRange payload_range{byte_offset + evlr_header_size,
                                      std::min(header_bytes.at<std::uint64_t>(20), max_file_offset)};
        const std::string user_id(header_bytes.read_text(2, 16));
        if (user_id.starts_with("LASF_") && payload_range.size <= max_payload_size)
            header.vlrs.push_back({user_id, header_bytes.at<std::uint16_t>(18), read_range(payload_range)});
        byte_offset = payload_range.end();
    }
}

}  // namespace cairn
