#include "writers/e57_writer.h"

#include "support/temporary_directory.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace cairn::test {
namespace {

constexpr std::size_t page_payload_size = 1020;
constexpr std::size_t stream_bytes_per_packet = 997;

std::uint64_t to_physical_offset(std::size_t logical_offset) {
    return logical_offset / page_payload_size * 1024 + logical_offset % page_payload_size;
}

std::uint32_t compute_crc32c(std::string_view data) {
    std::uint32_t crc = ~0U;
    for (const char byte : data) {
        crc ^= static_cast<unsigned char>(byte);
        for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1U) ^ ((crc & 1U) * 0x82f63b78U);
    }
    return ~crc;
}

std::string encode_stream(const E57Column& column) {
    std::string bytes;
    for (std::size_t bit_offset = 0; const double value : column.values) {
        if (column.bit_width == 0) append_bytes(bytes, value);
        const auto quantized_value = static_cast<std::uint64_t>(std::llround(value / column.scale) - column.minimum);
        for (int i = 0; i < column.bit_width; ++i, ++bit_offset) {
            if (bit_offset % 8 == 0) bytes += '\0';
            bytes.back() = static_cast<char>(static_cast<unsigned char>(bytes.back()) | (quantized_value >> i & 1U)
                                                                                            << bit_offset % 8);
        }
    }
    return bytes;
}

std::string encode_packets(const E57TestScan& scan) {
    std::vector<std::string> streams(scan.columns.size());
    std::ranges::transform(scan.columns, streams.begin(), encode_stream);
    std::string packets;
    while (!std::ranges::all_of(streams, &std::string::empty)) {
        std::string packet;
        std::string data;
        append_bytes(packet, std::uint32_t{1}, static_cast<std::uint16_t>(streams.size()));
        for (std::string& stream : streams) {
            const std::size_t size = std::min(stream.size(), stream_bytes_per_packet);
            append_bytes(packet, static_cast<std::uint16_t>(size));
            data += stream.substr(0, size);
            stream.erase(0, size);
        }
        packet += data;
        packet.resize((packet.size() + 3) / 4 * 4);
        overwrite_bytes(packet, 2, static_cast<std::uint16_t>(packet.size() - 1));
        packets += packet;
    }
    return packets;
}

std::string format_prototype_xml(const E57TestScan& scan) {
    std::string xml;
    for (const E57Column& column : scan.columns) {
        xml +=
            column.bit_width == 0
                ? fmt::format(R"(<{} type="Float"/>)", column.name)
                : fmt::format(R"(<{} type="ScaledInteger" minimum="{}" maximum="{}" scale="{}"/>)", column.name,
                              column.minimum, column.minimum + (std::int64_t{1} << column.bit_width) - 1, column.scale);
    }
    return xml;
}

}  // namespace

std::string make_e57_file(const std::vector<E57TestScan>& scans) {
    std::string content = "ASTM-E57";
    content.resize(48);
    std::string xml = R"(<?xml version="1.0"?><e57Root type="Structure"><data3D type="Vector">)";
    for (const E57TestScan& scan : scans) {
        xml += fmt::format(
            R"(<vectorChild type="Structure">{}<points fileOffset="{}" recordCount="{}"><prototype>{}</prototype></points></vectorChild>)",
            scan.extra_xml, to_physical_offset(content.size()), scan.columns.front().values.size(),
            format_prototype_xml(scan));
        const std::string packets = encode_packets(scan);
        append_bytes(content, std::uint64_t{1}, packets.size() + 32, to_physical_offset(content.size() + 32),
                     std::uint64_t{0});
        content += packets;
    }
    xml += "</data3D></e57Root>";
    overwrite_bytes(content, 24, std::array<std::uint64_t, 3>{to_physical_offset(content.size()), xml.size(), 1024});
    content += xml;

    std::string file;
    for (std::size_t offset = 0; offset < content.size(); offset += page_payload_size) {
        std::string page = content.substr(offset, page_payload_size);
        page.resize(page_payload_size);
        file += page;
        append_bytes(file, __builtin_bswap32(compute_crc32c(page)));
    }
    return file;
}

}  // namespace cairn::test
