#include "octree/reader/record_converter.h"

#include <algorithm>

namespace cairn {
namespace {

/// Records are converted in small chunks, so that they stay in the L1 cache across fields.
constexpr std::size_t records_per_chunk = 256;

void write_field_chunk(const Column& column, std::size_t first_index, std::size_t count, const Field& field,
                       std::size_t stride, std::byte* records) {
    const Attribute& source_attribute = column.attribute;
    const Attribute& target_attribute = field.attribute;
    std::byte* output = records + first_index * stride + field.offset;
    const std::byte* input = column.data.data() + first_index * column.stride;
    const std::size_t input_stride = column.stride;

    if (source_attribute.type != target_attribute.type || source_attribute.scale != target_attribute.scale ||
        source_attribute.offset != target_attribute.offset) {
        // Combining both scales and offsets into one transform keeps grid-to-grid conversion exact.
        Column rescaled_column = column;
        rescaled_column.attribute.scale = source_attribute.scale / target_attribute.scale;
        rescaled_column.attribute.offset = (source_attribute.offset - target_attribute.offset) / target_attribute.scale;
        std::array<double, records_per_chunk> values;  // NOLINT(*-member-init): filled next.
        rescaled_column.read(first_index, std::span(values).first(count));
        visit_scalar_type(target_attribute.type, [&, output, stride, count]<typename T>(T) {
            for (std::size_t i = 0; i < count; ++i) store_number<T>(output + i * stride, values[i]);
        });
    } else if (column.bit_field.width != 0) {
        const auto mask = static_cast<std::byte>((1U << column.bit_field.width) - 1);
        const unsigned shift = column.bit_field.shift;
        for (std::size_t i = 0; i < count; ++i) output[i * stride] = input[i * input_stride] >> shift & mask;
    } else {
        visit_scalar_type(target_attribute.type, [=]<typename T>(T) {
            for (std::size_t i = 0; i < count; ++i)
                std::memcpy(output + i * stride, input + i * input_stride, sizeof(T));
        });
    }
}

}  // namespace

Bytes to_records(const PointBatch& batch, const RecordLayout& layout) {
    std::vector<std::pair<const Column*, const Field*>> column_field_pairs;
    for (const Field& field : layout.fields) {
        if (const Column* column = batch.find(field.attribute.name)) column_field_pairs.emplace_back(column, &field);
    }
    return Bytes::allocate(batch.count * layout.stride, [&](std::span<std::byte> output) {
        for (std::size_t first_index = 0; first_index < batch.count; first_index += records_per_chunk) {
            const std::size_t count = std::min(records_per_chunk, batch.count - first_index);
            std::ranges::fill(output.subspan(first_index * layout.stride, count * layout.stride), std::byte{});
            for (const auto& [column, field] : column_field_pairs)
                write_field_chunk(*column, first_index, count, *field, layout.stride, output.data());
        }
    });
}

}  // namespace cairn
