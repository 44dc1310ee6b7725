#include "loaders/dataset/cache/checksummed_nodes.h"

#include "loaders/io/cache/cache_entry.h"
#include "loaders/io/codec/checksum.h"

namespace cairn {

ByteRange ChecksummedNodeWriter::write(const Bytes& records) {
    const std::uint32_t checksum = compute_crc32c(records.as_span());
    return append(records, std::as_bytes(std::span(&checksum, 1)));
}

NodeReadFunction make_checksummed_node_reader(FileHandle file, std::filesystem::path entry_path) {
    return [file = std::make_shared<FileHandle>(std::move(file)),
            on_corruption = make_corruption_handler(std::move(entry_path))](const ByteRange& range) {
        const Bytes stored_bytes = file->read(ByteRange{range.offset, range.size + sizeof(std::uint32_t)});
        const bool is_valid =
            stored_bytes.size() == range.size + sizeof(std::uint32_t) &&
            compute_crc32c(stored_bytes.as_span().first(range.size)) == stored_bytes.at<std::uint32_t>(range.size);
        if (!is_valid) on_corruption();
        return stored_bytes.slice(0, range.size);
    };
}

}  // namespace cairn
