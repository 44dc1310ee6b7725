#include "loaders/formats/points/laz/laz_decompression.h"

#include "loaders/formats/points/laz/laz_decoder.h"
#include "loaders/io/codec/compression.h"

#include <glm/vector_relational.hpp>

namespace cairn {
namespace {

/// Wraps `chunk` in a minimal LAZ file, because LASzip reads only complete files.
Bytes wrap_chunk_in_file(const LasHeader& header, const Bytes& chunk, std::uint32_t point_count) {
    const LasVlr& laz_vlr = header.get_laz_vlr();
    const std::size_t laz_payload_offset = las_1_4_header_size + las_vlr_header_size;
    const std::size_t point_data_offset = laz_payload_offset + laz_vlr.payload.size();

    std::vector<std::byte> file(point_data_offset + sizeof(std::int64_t) + chunk.size());
    const auto write_text = [&](std::size_t byte_offset, std::string_view text) {
        std::ranges::copy(std::as_bytes(std::span(text)), &file.at(byte_offset));
    };
    write_text(0, "LASF");
    write_text(las_header_offsets::minor_version - 1, "\1\4");
    store_unaligned<std::uint16_t>(&file[las_header_offsets::header_size], las_1_4_header_size);
    store_unaligned(&file[las_header_offsets::point_data_offset], static_cast<std::uint32_t>(point_data_offset));
    store_unaligned<std::uint32_t>(&file[las_header_offsets::vlr_count], 1);
    store_unaligned(&file[las_header_offsets::point_format], static_cast<std::uint8_t>(header.point_format | 0x80U));
    store_unaligned(&file[las_header_offsets::record_length], header.record_length);
    store_unaligned(&file[las_header_offsets::legacy_point_count], point_count);
    store_unaligned(&file[las_header_offsets::scale], header.scale);
    store_unaligned(&file[las_header_offsets::offset], header.offset);
    store_unaligned<std::uint64_t>(&file[las_header_offsets::point_count], point_count);

    write_text(las_1_4_header_size + 2, laz_vlr.user_id);
    store_unaligned(&file[las_1_4_header_size + 18], laz_vlr.record_id);
    store_unaligned(&file[las_1_4_header_size + 20], static_cast<std::uint16_t>(laz_vlr.payload.size()));
    write_text(laz_payload_offset, laz_vlr.payload.as_text());
    store_unaligned(&file[laz_payload_offset + laz_chunk_size_offset], point_count);

    // A self-referential chunk table offset means that the file has no chunk table.
    store_unaligned(&file[point_data_offset], static_cast<std::int64_t>(point_data_offset));
    std::ranges::copy(chunk.as_span(), file.end() - std::ssize(chunk));
    return Bytes::adopt(std::move(file));
}

}  // namespace

Bytes decompress_laz_file(const LasHeader& header, const Bytes& file, const AttributeSelection& requested_attributes) {
    check_compression_ratio(file.size(), header.point_count, header.record_length);
    const BytesInput input(file);
    const std::unique_ptr<LazDecoder> decoder = make_laz_decoder(input, header, {requested_attributes});
    std::size_t decoded_count = 0;
    Bytes records = Bytes::allocate(compute_checked_size(header.point_count, header.record_length),
                                    [&](std::span<std::byte> output) { decoder->read(output, decoded_count); });
    validate_decoded_positions(header, records.as_span());
    return records;
}

Bytes decompress_laz_chunk(const LasHeader& header, const Bytes& chunk, std::uint64_t point_count,
                           const AttributeSelection& requested_attributes) {
    compute_checked_size(point_count, header.record_length);
    const Bytes file = wrap_chunk_in_file(header, chunk, static_cast<std::uint32_t>(point_count));
    LasHeader wrapper_header = parse_las_header(file);
    wrapper_header.bounds = header.bounds;
    return decompress_laz_file(wrapper_header, file, requested_attributes);
}

void validate_decoded_positions(const LasHeader& header, std::span<const std::byte> records) {
    constexpr double margin_steps = 1 << 27;
    constexpr int max_outlier_count = 16;
    if (!std::isnormal(header.bounds.get_diagonal_length()) || header.bounds.empty()) return;
    const glm::dvec3 lower_limit =
        glm::clamp((header.bounds.min - header.offset) / header.scale - margin_steps, -0x1p31, 0x1p31 - 1);
    const glm::dvec3 upper_limit =
        glm::clamp((header.bounds.max - header.offset) / header.scale + margin_steps, -0x1p31, 0x1p31 - 1);
    const std::array limits{glm::ivec3(lower_limit), glm::ivec3(upper_limit)};
    glm::ivec3 below_counts(0);
    glm::ivec3 above_counts(0);
    for (std::size_t byte_offset = 0; byte_offset < records.size(); byte_offset += header.record_length) {
        below_counts += glm::ivec3(glm::lessThan(load_unaligned<glm::ivec3>(&records[byte_offset]), limits[0]));
        above_counts += glm::ivec3(glm::greaterThan(load_unaligned<glm::ivec3>(&records[byte_offset]), limits[1]));
    }
    for (int axis = 0; axis < 3; ++axis) {
        if (std::min(below_counts[axis], above_counts[axis]) > max_outlier_count) {
            throw_error(
                DiagnosticCode::corrupt_data,
                "corrupt LAZ data: {} points are far below and {} far above the {} bounds in the header (maximum {})",
                below_counts[axis], above_counts[axis], static_cast<char>('x' + axis), max_outlier_count);
        }
    }
}

}  // namespace cairn
