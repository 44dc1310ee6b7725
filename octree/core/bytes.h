#pragma once

#include "octree/core/error.h"

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

namespace cairn {

static_assert(std::endian::native == std::endian::little, "Zero-copy decoding requires a little-endian CPU");

struct ByteRange {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;

    std::uint64_t end() const { return offset + size; }
};

/// The maximum size of one request in memory, both before and after decompression.
inline constexpr std::uint64_t max_payload_bytes = std::uint64_t{1} << 30U;

template <typename T>
T load_unaligned(const std::byte* source) {
    T value{};
    std::memcpy(&value, source, sizeof value);
    return value;
}

template <typename T>
void store_unaligned(std::byte* destination, T value) {
    std::memcpy(destination, &value, sizeof value);
}

/// A read-only slice with shared ownership of its storage. Cheap to copy. Out-of-range access throws `Error`.
class Bytes {
public:
    Bytes() = default;

    /// Takes ownership of `container`, a string or vector.
    template <typename Container>
    static Bytes adopt(Container container) {
        const auto owner = std::make_shared<const Container>(std::move(container));
        return {owner, std::as_bytes(std::span(*owner))};
    }

    /// Allocates `size` uninitialized bytes. `initialize` must write every byte of its span argument.
    template <typename Initializer>
    static Bytes allocate(std::size_t size, Initializer&& initialize) {
        const std::shared_ptr<void> owner(::operator new(size), [](void* memory) { ::operator delete(memory); });
        const std::span bytes(static_cast<std::byte*>(owner.get()), size);
        std::forward<Initializer>(initialize)(bytes);
        return {owner, bytes};
    }

    /// Returns a non-owning view. The caller must keep `bytes` alive.
    static Bytes borrow(std::span<const std::byte> bytes) { return {nullptr, bytes}; }

    const std::byte* data() const { return view_.data(); }
    std::size_t size() const { return view_.size(); }
    bool empty() const { return view_.empty(); }
    std::span<const std::byte> as_span() const { return view_; }
    std::string_view as_text() const { return {reinterpret_cast<const char*>(data()), size()}; }

    Bytes slice(std::size_t offset, std::size_t length) const { return {owner_, get_checked_span(offset, length)}; }
    Bytes slice_tail(std::size_t offset) const { return slice(offset, offset <= size() ? size() - offset : 0); }

    template <typename T>
    T at(std::size_t offset) const {
        return load_unaligned<T>(get_checked_span(offset, sizeof(T)).data());
    }

    /// Reads a text field of `width` bytes. The NUL terminator is optional.
    std::string_view read_text(std::size_t offset, std::size_t width) const {
        const std::string_view field = slice(offset, width).as_text();
        return field.substr(0, field.find('\0'));
    }

private:
    Bytes(std::shared_ptr<const void> owner, std::span<const std::byte> view) : owner_(std::move(owner)), view_(view) {}

    std::span<const std::byte> get_checked_span(std::size_t offset, std::size_t length) const {
        if (offset > size() || length > size() - offset) {
            throw_error(DiagnosticCode::corrupt_data, "truncated data: size is {} bytes (expected at least {})", size(),
                        offset + length);
        }
        return view_.subspan(offset, length);
    }

    std::shared_ptr<const void> owner_;
    std::span<const std::byte> view_;
};

}  // namespace cairn
