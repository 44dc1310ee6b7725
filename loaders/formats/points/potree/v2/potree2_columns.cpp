#include "loaders/formats/points/potree/v2/potree2_columns.h"

#include "loaders/io/codec/compression.h"
#include "octree/points/morton.h"

namespace cairn {
namespace {

/// Inverse of `interleave_bits`. The first component occupies the lowest bit, and the high 16 bits of a position are
/// stored first.
void deinterleave_bits(const ColumnGroup& group, const std::byte* source, std::byte* destination) {
    const auto first_word = load_unaligned<std::uint64_t>(source);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const auto value = static_cast<std::uint16_t>(compact_bits(first_word >> axis));
        if (group.kind == ColumnGroup::Kind::rgb) {
            store_unaligned(destination + 2 * axis, value);
        } else {
            store_unaligned(
                destination + 4 * axis,
                static_cast<std::uint16_t>(compact_bits(load_unaligned<std::uint64_t>(source + 8) >> axis)));
            store_unaligned(destination + 4 * axis + 2, value);
        }
    }
}

void interleave_bits(const ColumnGroup& group, const std::byte* source, std::byte* destination) {
    const auto encode_components = [](const glm::u16vec3& components) {
        return encode_morton(components.z, components.y, components.x);
    };
    if (group.kind == ColumnGroup::Kind::rgb) {
        store_unaligned(destination, encode_components(load_unaligned<glm::u16vec3>(source)));
    } else {
        store_unaligned(destination, encode_components(load_unaligned<glm::uvec3>(source) >> 16U));
        store_unaligned(destination + 8, encode_components(load_unaligned<glm::uvec3>(source)));
    }
}

std::size_t compute_encoded_stride(std::span<const ColumnGroup> groups) {
    std::size_t stride = 0;
    for (const ColumnGroup& group : groups) stride += group.get_encoded_size();
    return stride;
}

}  // namespace

std::size_t ColumnGroup::get_encoded_size() const {
    switch (kind) {
        case Kind::position: return 16;
        case Kind::rgb: return 8;
        case Kind::plain: break;
    }
    return size;
}

Bytes encode_brotli_node(const Bytes& records, std::size_t stride, std::span<const ColumnGroup> groups) {
    return compress_brotli(
        Bytes::allocate(records.size() / stride * compute_encoded_stride(groups), [&](std::span<std::byte> output) {
            std::byte* destination = output.data();
            for (const ColumnGroup& group : groups) {
                for (std::size_t byte_offset = group.offset; byte_offset < records.size();
                     byte_offset += stride, destination += group.get_encoded_size()) {
                    if (group.kind == ColumnGroup::Kind::plain) {
                        std::copy_n(records.data() + byte_offset, group.size, destination);
                    } else {
                        interleave_bits(group, records.data() + byte_offset, destination);
                    }
                }
            }
        }));
}

PointBatch decode_brotli_node(const Bytes& bytes, std::uint64_t point_count, const RecordLayout& layout,
                              std::span<const ColumnGroup> groups) {
    const Bytes encoded_columns = decompress_brotli(bytes, point_count, compute_encoded_stride(groups));

    PointBatch batch;
    batch.count = point_count;
    std::size_t byte_offset = 0;
    for (const ColumnGroup& group : groups) {
        Bytes column = encoded_columns.slice(byte_offset, point_count * group.get_encoded_size());
        byte_offset += column.size();
        if (group.kind != ColumnGroup::Kind::plain) {
            column = Bytes::allocate(point_count * group.size, [&](std::span<std::byte> output) {
                for (std::size_t i = 0; i < point_count; ++i) {
                    deinterleave_bits(group, column.data() + i * group.get_encoded_size(), &output[i * group.size]);
                }
            });
        }
        for (const Field& field : layout.fields) {
            if (point_count == 0 || field.offset < group.offset || field.offset >= group.offset + group.size) continue;
            batch.add({field.attribute, column.slice_tail(field.offset - group.offset), group.size});
        }
    }
    return batch;
}

}  // namespace cairn
