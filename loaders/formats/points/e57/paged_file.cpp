#include "loaders/formats/points/e57/paged_file.h"

#include "loaders/io/codec/checksum.h"

#include <algorithm>

namespace cairn {
namespace {

constexpr std::uint64_t page_payload_size = e57_page_size - 4;

void validate_checksum(const Bytes& page, std::uint64_t page_offset) {
    const std::uint32_t checksum = compute_crc32c(page.as_span().first(page_payload_size));
    const std::uint32_t stored_checksum = __builtin_bswap32(page.at<std::uint32_t>(page_payload_size));
    if (checksum != stored_checksum) {
        throw_error(DiagnosticCode::corrupt_data,
                    "corrupt E57 page at offset {}: checksum is {:#010x} (expected {:#010x})", page_offset, checksum,
                    stored_checksum);
    }
}

}  // namespace

std::uint64_t PagedFile::to_logical_offset(std::uint64_t physical_offset) {
    return physical_offset / e57_page_size * page_payload_size + physical_offset % e57_page_size;
}

Bytes PagedFile::read(const ByteRange& logical_range) const {
    if (logical_range.offset > input_->size() || logical_range.size > input_->size()) {
        throw_error(DiagnosticCode::corrupt_data,
                    "truncated E57 file: {} bytes at logical offset {} exceed the file size {}", logical_range.size,
                    logical_range.offset, input_->size());
    }
    const std::uint64_t first_page = logical_range.offset / page_payload_size;
    const std::uint64_t page_count = (logical_range.end() + page_payload_size - 1) / page_payload_size - first_page;
    const Bytes physical_bytes = input_->read({first_page * e57_page_size, page_count * e57_page_size});
    if (physical_bytes.size() < page_count * e57_page_size) {
        throw_error(DiagnosticCode::corrupt_data, "truncated E57 file: size is {} bytes (expected at least {})",
                    input_->size(), (first_page + page_count) * e57_page_size);
    }
    const Bytes payloads = Bytes::allocate(page_count * page_payload_size, [&](std::span<std::byte> output) {
        for (std::uint64_t page_index = 0; page_index < page_count; ++page_index) {
            const Bytes page = physical_bytes.slice(page_index * e57_page_size, e57_page_size);
            validate_checksum(page, (first_page + page_index) * e57_page_size);
            std::copy_n(page.data(), page_payload_size, &output[page_index * page_payload_size]);
        }
    });
    return payloads.slice(logical_range.offset % page_payload_size, logical_range.size);
}

}  // namespace cairn
