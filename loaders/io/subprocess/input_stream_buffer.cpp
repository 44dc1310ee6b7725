#include "loaders/io/subprocess/input_stream_buffer.h"

namespace cairn {

InputStreamBuffer::int_type InputStreamBuffer::underflow() {
    const std::uint64_t offset = get_position();
    if (offset >= input_->size()) return traits_type::eof();
    const std::span bytes = std::span(buffer_).first(std::min<std::uint64_t>(buffer_.size(), input_->size() - offset));
    input_->read(offset, std::as_writable_bytes(bytes));
    for (const auto& [override_offset, byte] : byte_overrides_) {
        if (override_offset - offset < bytes.size()) bytes[override_offset - offset] = byte;
    }
    buffer_offset_ = offset;
    setg(bytes.data(), bytes.data(), bytes.data() + bytes.size());
    return traits_type::to_int_type(bytes.front());
}

InputStreamBuffer::pos_type InputStreamBuffer::seekoff(off_type offset, std::ios_base::seekdir direction,
                                                       std::ios_base::openmode mode) {
    if (direction != std::ios_base::beg)
        offset += static_cast<off_type>(direction == std::ios_base::cur ? get_position() : input_->size());
    return seekpos(offset, mode);
}

InputStreamBuffer::pos_type InputStreamBuffer::seekpos(pos_type position, std::ios_base::openmode /*mode*/) {
    if (position < 0) return {-1};
    const auto offset = static_cast<std::uint64_t>(position);
    if (offset >= buffer_offset_ && offset - buffer_offset_ <= static_cast<std::uint64_t>(egptr() - eback())) {
        setg(eback(), eback() + (offset - buffer_offset_), egptr());
    } else {
        buffer_offset_ = offset;
        setg(buffer_.data(), buffer_.data(), buffer_.data());
    }
    return position;
}

}  // namespace cairn
