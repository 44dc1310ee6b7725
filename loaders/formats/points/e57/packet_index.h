#pragma once

#include "loaders/formats/points/e57/paged_file.h"
#include "octree/core/diagnostic.h"
#include "octree/core/task_context.h"

#include <map>
#include <optional>
#include <vector>

namespace cairn {

/// Locates the byte stream of each field of a scan. Each stream continues across packets, independently of the other
/// streams.
class PacketIndex {
public:
    /// Packets by index, shared by the field reads of one record range.
    using PacketCache = std::map<std::size_t, Bytes>;

    /// Reads the header of every packet in the section, up to the first invalid packet.
    PacketIndex(PagedFile file, std::uint64_t section_offset, std::size_t stream_count, const TaskContext& task);

    /// Returns the distance in the file from the start of the first packet to the end of the last.
    std::uint64_t get_size_bytes() const {
        return packet_ranges_.empty() ? 0 : packet_ranges_.back().end() - packet_ranges_.front().offset;
    }

    std::uint64_t get_stream_size(std::size_t stream_index) const { return stream_offsets_[stream_index].back(); }

    /// Returns `range` of the stream, followed by eight zero bytes of padding.
    std::vector<std::byte> read(std::size_t stream_index, const ByteRange& range, PacketCache& packet_cache) const;

    /// Returns the error that stopped parsing of the section, if any.
    const std::optional<Diagnostic>& get_error() const { return error_; }

private:
    void add_packet(const ByteRange& range);

    PagedFile file_;
    std::vector<ByteRange> packet_ranges_;
    /// For each stream, the stream offset at the start of each packet, followed by the total size.
    std::vector<std::vector<std::uint64_t>> stream_offsets_;
    std::optional<Diagnostic> error_;
};

}  // namespace cairn
