#pragma once

#include "octree/core/bytes.h"

#include <functional>
#include <optional>

namespace cairn {

template <typename T>
T load_big_endian(const std::byte* data) {
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < sizeof(T); ++i) bits = bits << 8U | std::to_integer<std::uint64_t>(data[i]);
    return static_cast<T>(bits);
}

/// A view of a value in Minecraft's NBT format; the underlying bytes must outlive it. Accessors throw on a type
/// mismatch or corrupt data.
class NbtValue {
public:
    enum class Type : std::uint8_t { end, i8, i16, i32, i64, f32, f64, bytes, text, list, compound, i32s, i64s };

    static NbtValue parse_root(const Bytes& bytes);

    Type get_type() const { return type_; }
    std::int64_t as_integer() const;
    std::string_view as_string() const;

    /// Returns the big-endian elements of an array tag of `type`.
    std::span<const std::byte> as_array(Type type) const;

    /// Calls `visit` for each member of a compound or each element of a list. List elements have an empty `name`.
    void for_each(const std::function<void(std::string_view name, const NbtValue& value)>& visit) const;

    std::optional<NbtValue> find(std::string_view name) const;
    NbtValue at(std::string_view name) const;

private:
    NbtValue(Type type, std::span<const std::byte> bytes) : type_(type), bytes_(bytes) {}

    /// Calls `visit` for each child until `visit` returns false. Returns the number of bytes consumed.
    template <typename Visit>
    std::size_t visit_children(int depth, const Visit& visit) const;
    std::size_t compute_payload_size(int depth) const;

    std::span<const std::byte> get_bytes(std::size_t offset, std::size_t size) const;
    template <typename T>
    T read_number(std::size_t offset) const;

    Type type_;
    std::span<const std::byte> bytes_;  ///< From the start of the payload to the end of the data.
};

}  // namespace cairn
