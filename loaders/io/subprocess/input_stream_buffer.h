#pragma once

#include "loaders/io/file/input.h"

#include <streambuf>
#include <vector>

namespace cairn {

/// A seekable `std::streambuf` over an `Input`, for libraries that require a stream.
class InputStreamBuffer : public std::streambuf {
public:
    InputStreamBuffer(const Input& input, std::size_t buffer_bytes) : input_(&input), buffer_(buffer_bytes) {}

    /// Makes reads return `value` for the byte at `offset`.
    void override_byte(std::uint64_t offset, char value) { byte_overrides_.emplace_back(offset, value); }

    std::uint64_t get_position() const { return buffer_offset_ + static_cast<std::uint64_t>(gptr() - eback()); }

protected:
    int_type underflow() override;
    pos_type seekoff(off_type offset, std::ios_base::seekdir direction, std::ios_base::openmode mode) override;
    pos_type seekpos(pos_type position, std::ios_base::openmode mode) override;

private:
    const Input* input_;
    std::vector<char> buffer_;
    std::uint64_t buffer_offset_ = 0;
    std::vector<std::pair<std::uint64_t, char>> byte_overrides_;
};

}  // namespace cairn
