#include "loaders/formats/points/e57/packet_index.h"

#include <algorithm>

namespace cairn {
namespace {

constexpr std::size_t section_header_size = 32;
constexpr std::size_t packet_header_size = 6;
constexpr std::uint8_t data_packet_type = 1;

}  // namespace

PacketIndex::PacketIndex(PagedFile file, std::uint64_t section_offset, std::size_t stream_count,
                         const TaskContext& task)
    : file_(std::move(file)), stream_offsets_(stream_count, {0}) {
    try {
        const std::uint64_t start_offset = PagedFile::to_logical_offset(section_offset);
        const Bytes section_header = file_.read({start_offset, section_header_size});
        const std::uint64_t end_offset = start_offset + section_header.at<std::uint64_t>(8);
        for (std::uint64_t offset = PagedFile::to_logical_offset(section_header.at<std::uint64_t>(16));
             offset >= start_offset && offset < end_offset;) {
            task.throw_if_cancelled();
            const Bytes header_bytes = file_.read({offset, 4});
            const ByteRange range{offset, header_bytes.at<std::uint16_t>(2) + 1U};
            if (range.size % 4 != 0) {
                throw_error(DiagnosticCode::corrupt_data,
                            "corrupt E57 packet at logical offset {}: length is {} (expected a multiple of 4)",
                            range.offset, range.size);
            }
            if (header_bytes.at<std::uint8_t>(0) == data_packet_type) add_packet(range);
            offset = range.end();
        }
    } catch (const Error& error) {
        error_ = error.get_diagnostic();
    }
}

void PacketIndex::add_packet(const ByteRange& range) {
    const Bytes header_bytes = file_.read({range.offset, packet_header_size + 2 * stream_offsets_.size()});
    if (const auto stream_count = header_bytes.at<std::uint16_t>(4); stream_count != stream_offsets_.size()) {
        throw_error(DiagnosticCode::corrupt_data,
                    "corrupt E57 packet at logical offset {}: bytestreamCount is {} (expected {})", range.offset,
                    stream_count, stream_offsets_.size());
    }
    packet_ranges_.push_back(range);
    for (std::size_t offset = packet_header_size; std::vector<std::uint64_t>& packet_start_offsets : stream_offsets_) {
        packet_start_offsets.push_back(packet_start_offsets.back() + header_bytes.at<std::uint16_t>(offset));
        offset += 2;
    }
}

std::vector<std::byte> PacketIndex::read(std::size_t stream_index, const ByteRange& range,
                                         PacketCache& packet_cache) const {
    const std::vector<std::uint64_t>& packet_start_offsets = stream_offsets_[stream_index];
    std::vector<std::byte> bytes;
    bytes.reserve(range.size + 8);
    auto packet_index = static_cast<std::size_t>(std::ranges::upper_bound(packet_start_offsets, range.offset) -
                                                 packet_start_offsets.begin()) -
                        1;
    for (; bytes.size() < range.size; ++packet_index) {
        const std::uint64_t skip_bytes = range.offset + bytes.size() - packet_start_offsets[packet_index];
        const std::uint64_t copy_bytes =
            std::min(packet_start_offsets.at(packet_index + 1) - packet_start_offsets[packet_index] - skip_bytes,
                     range.size - bytes.size());
        if (copy_bytes == 0) continue;
        if (!packet_cache.contains(packet_index)) packet_cache[packet_index] = file_.read(packet_ranges_[packet_index]);
        std::size_t offset = packet_header_size + 2 * stream_offsets_.size();
        for (std::size_t preceding_stream = 0; preceding_stream < stream_index; ++preceding_stream) {
            offset +=
                stream_offsets_[preceding_stream][packet_index + 1] - stream_offsets_[preceding_stream][packet_index];
        }
        const Bytes chunk = packet_cache[packet_index].slice(offset + skip_bytes, copy_bytes);
        bytes.insert(bytes.end(), chunk.as_span().begin(), chunk.as_span().end());
    }
    bytes.resize(range.size + 8);
    return bytes;
}

}  // namespace cairn
