#include "loaders/formats/voxels/minecraft/nbt.h"

#include <array>

namespace cairn {
namespace {

/// The limit that Minecraft enforces.
constexpr int max_nbt_depth = 512;

/// Size in bytes of a number or an array element, indexed by `NbtValue::Type`.
constexpr std::array<std::size_t, 13> element_sizes{0, 1, 2, 4, 8, 4, 8, 1, 0, 0, 0, 4, 8};

std::string get_type_name(NbtValue::Type type) {
    constexpr std::array type_names{"End",        "Byte",   "Short", "Int",      "Long",      "Float",     "Double",
                                    "Byte_Array", "String", "List",  "Compound", "Int_Array", "Long_Array"};
    const auto type_index = static_cast<std::size_t>(type);
    return type_index < type_names.size() ? type_names[type_index] : std::to_string(type_index);
}

[[noreturn]] void throw_type_mismatch(NbtValue::Type type, std::string_view expected_types) {
    throw_error(DiagnosticCode::corrupt_data, "invalid NBT data: tag type is {} (expected {})", get_type_name(type),
                expected_types);
}

}  // namespace

std::span<const std::byte> NbtValue::get_bytes(std::size_t offset, std::size_t size) const {
    if (offset + size > bytes_.size()) {
        throw_error(DiagnosticCode::corrupt_data, "truncated NBT data: {} bytes remain (expected at least {})",
                    bytes_.size(), offset + size);
    }
    return bytes_.subspan(offset, size);
}

template <typename T>
T NbtValue::read_number(std::size_t offset) const {
    return load_big_endian<T>(get_bytes(offset, sizeof(T)).data());
}

template <typename Visit>
std::size_t NbtValue::visit_children(int depth, const Visit& visit) const {
    if (depth > max_nbt_depth)
        throw_error(DiagnosticCode::limit_exceeded, "NBT nesting depth is {} (maximum {})", depth, max_nbt_depth);
    const bool is_list = type_ == Type::list;
    if (!is_list && type_ != Type::compound) throw_type_mismatch(type_, "List or Compound");
    std::size_t byte_offset = is_list ? 5 : 0;
    for (std::int32_t remaining_count = is_list ? read_number<std::int32_t>(1) : 1; remaining_count > 0;
         remaining_count -= is_list ? 1 : 0) {
        const Type type = read_number<Type>(is_list ? 0 : byte_offset++);
        if (type == Type::end) break;
        std::string_view name;
        if (!is_list) {
            name = NbtValue(Type::text, bytes_.subspan(byte_offset)).as_string();
            byte_offset += 2 + name.size();
        }
        const NbtValue value(type, bytes_.subspan(byte_offset));
        if (!visit(name, value)) break;
        byte_offset += get_bytes(byte_offset, value.compute_payload_size(depth + 1)).size();
    }
    return byte_offset;
}

std::size_t NbtValue::compute_payload_size(int depth) const {
    if (type_ > Type::i64s) {
        throw_error(DiagnosticCode::corrupt_data, "invalid NBT data: tag type is {} (maximum {})",
                    static_cast<int>(type_), static_cast<int>(Type::i64s));
    }
    if (type_ <= Type::f64) return element_sizes[static_cast<std::size_t>(type_)];
    if (type_ == Type::text) return 2 + as_string().size();
    if (type_ != Type::list && type_ != Type::compound) return 4 + as_array(type_).size();
    return visit_children(depth, [](std::string_view, const NbtValue&) { return true; });
}

NbtValue NbtValue::parse_root(const Bytes& bytes) {
    if (bytes.empty()) throw_error(DiagnosticCode::corrupt_data, "invalid NBT data: size is 0 bytes");
    if (bytes.at<Type>(0) != Type::compound) {
        throw_error(DiagnosticCode::corrupt_data, "invalid NBT data: root tag type is {} (expected Compound)",
                    get_type_name(bytes.at<Type>(0)));
    }
    return {Type::compound,
            bytes.as_span().subspan(1 + NbtValue(Type::text, bytes.as_span().subspan(1)).compute_payload_size(0))};
}

std::int64_t NbtValue::as_integer() const {
    switch (type_) {
        case Type::i8: return read_number<std::int8_t>(0);
        case Type::i16: return read_number<std::int16_t>(0);
        case Type::i32: return read_number<std::int32_t>(0);
        case Type::i64: return read_number<std::int64_t>(0);
        default: throw_type_mismatch(type_, "Byte, Short, Int or Long");
    }
}

std::string_view NbtValue::as_string() const {
    if (type_ != Type::text) throw_type_mismatch(type_, "String");
    return Bytes::borrow(get_bytes(2, read_number<std::uint16_t>(0))).as_text();
}

std::span<const std::byte> NbtValue::as_array(Type type) const {
    if (type_ != type) throw_type_mismatch(type_, get_type_name(type));
    return get_bytes(4, read_number<std::uint32_t>(0) * element_sizes[static_cast<std::size_t>(type)]);
}

void NbtValue::for_each(const std::function<void(std::string_view, const NbtValue&)>& visit) const {
    visit_children(0, [&](std::string_view name, const NbtValue& value) {
        visit(name, value);
        return true;
    });
}

std::optional<NbtValue> NbtValue::find(std::string_view name) const {
    std::optional<NbtValue> member;
    visit_children(0, [&](std::string_view key, const NbtValue& value) {
        if (key == name) member = value;
        return !member;
    });
    return member;
}

NbtValue NbtValue::at(std::string_view name) const {
    const std::optional<NbtValue> member = find(name);
    if (!member) throw_error(DiagnosticCode::corrupt_data, "invalid NBT data: required tag \"{}\" is missing", name);
    return *member;
}

}  // namespace cairn
