#include "loaders/io/file/input.h"

#include <algorithm>

namespace cairn {
namespace {

constexpr std::size_t max_buffer_bytes = std::size_t{256} << 10U;

[[noreturn]] void throw_truncated_read(const ByteRange& range, std::uint64_t file_size) {
    throw_error(DiagnosticCode::corrupt_data, "truncated file: cannot read {} bytes at offset {} (file size {})",
                range.size, range.offset, file_size);
}

}  // namespace

void Input::read(std::uint64_t offset, std::span<std::byte> out) const {
    if (offset > size_ || out.size() > size_ - offset) throw_truncated_read({offset, out.size()}, size_);
    try {
        if (!out.empty()) read_unchecked(offset, out);
    } catch (...) {
        mark_failed();
        throw;
    }
}

Bytes Input::read(const ByteRange& range) const {
    const std::uint64_t offset = std::min(range.offset, size_);
    const std::uint64_t length = std::min(range.size, size_ - offset);
    if (length > max_payload_bytes)
        throw_error(DiagnosticCode::limit_exceeded, "read size is {} bytes (maximum {})", length, max_payload_bytes);
    return Bytes::allocate(length, [&](std::span<std::byte> out) { read(offset, out); });
}

std::string_view InputCursor::peek(std::size_t size) {
    const std::uint64_t buffer_end = buffer_offset_ + buffer_.size();
    if (offset_ >= buffer_end || (offset_ + size > buffer_end && buffer_end < input_->size())) {
        // The buffer starts small, because most cursors read only a header.
        buffer_ = input_->read({offset_, std::max(size, std::min(4 * buffer_.size(), max_buffer_bytes))});
        buffer_offset_ = offset_;
    }
    return buffer_.as_text().substr(offset_ - buffer_offset_);
}

std::span<const std::byte> InputCursor::read_bytes(std::size_t size) {
    const std::string_view text = peek(size);
    if (text.size() < size) throw_truncated_read({offset_, size}, input_->size());
    offset_ += size;
    return std::as_bytes(std::span(text)).first(size);
}

std::string_view InputCursor::read_line() {
    while (!is_at_end()) {
        const std::string_view text = peek(max_line_bytes).substr(0, max_line_bytes);
        const std::size_t newline_index = text.find('\n');
        const std::string_view line = text.substr(0, newline_index).substr(0, text.substr(0, newline_index).find('\r'));
        if (line.size() == max_line_bytes) {
            throw_error(DiagnosticCode::limit_exceeded, "the line at offset {} exceeds the maximum length of {} bytes",
                        offset_, max_line_bytes);
        }
        offset_ = std::min(offset_ + line.size() + (newline_index == line.size() + 1 ? 2 : 1), input_->size());
        if (line.find_first_not_of(" \t") != std::string_view::npos) return line;
    }
    return {};
}

std::uint64_t InputCursor::skip_lines(std::uint64_t line_count, const TaskContext& task) {
    std::uint64_t skipped_count = 0;
    for (; skipped_count < line_count && !read_line().empty(); ++skipped_count) task.throw_if_cancelled();
    return skipped_count;
}

}  // namespace cairn
