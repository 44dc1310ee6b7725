#include "octree/points/point_batch.h"

#include "octree/core/string_utils.h"

#include <algorithm>
#include <type_traits>

namespace cairn {
namespace {

constexpr std::array<std::string_view, 3> axis_names{"x", "y", "z"};

/// Returns 0 to 2 for "x", "y" and "z", otherwise 3.
std::size_t get_axis_index(std::string_view name) {
    return static_cast<std::size_t>(std::ranges::find(axis_names, name) - axis_names.begin());
}

std::size_t get_field_axis(const Field& field) {
    return get_axis_index(field.attribute.name);
}

template <typename T>
void expand_range(Interval& range, const Field& field, std::span<const std::byte> records, std::size_t stride) {
    // Chained comparisons of narrow integers are slow, so widen them to `int`.
    using Value = std::conditional_t<(sizeof(T) < sizeof(int)), int, T>;
    Value low = std::numeric_limits<Value>::max();
    Value high = std::numeric_limits<Value>::lowest();
    for (std::size_t byte_offset = field.offset; byte_offset < records.size(); byte_offset += stride) {
        low = std::min<Value>(low, load_unaligned<T>(&records[byte_offset]));
        high = std::max<Value>(high, load_unaligned<T>(&records[byte_offset]));
    }
    if (high < low) return;
    for (const Value value : {low, high})
        range.expand(static_cast<double>(value) * field.attribute.scale + field.attribute.offset);
}

}  // namespace

void Column::read(std::size_t first_index, std::span<double> output) const {
    if (output.empty()) return;
    const std::byte* source =
        data.slice(first_index * stride, (output.size() - 1) * stride + get_scalar_size(attribute.type)).data();
    const auto convert_values = [&output, source, step_bytes = stride, scale = attribute.scale,
                                 offset = attribute.offset](auto load_value) {
        for (std::size_t i = 0; i < output.size(); ++i)
            output[i] = static_cast<double>(load_value(source + i * step_bytes)) * scale + offset;
    };
    if (bit_field.width != 0) {
        convert_values([shift = bit_field.shift, mask = (1U << bit_field.width) - 1](const std::byte* value_pointer) {
            return (std::to_integer<unsigned>(*value_pointer) >> shift) & mask;
        });
    } else {
        visit_scalar_type(attribute.type, [&]<typename T>(T) {
            convert_values([](const std::byte* value_pointer) { return load_unaligned<T>(value_pointer); });
        });
    }
}

void PointBatch::add(Column column) {
    if (const std::size_t axis = get_axis_index(column.attribute.name); axis < axis_names.size()) {
        position[axis] = std::move(column);
    } else {
        attributes.push_back(std::move(column));
    }
}

const Column* PointBatch::find(std::string_view name) const {
    if (const std::size_t axis = get_axis_index(name); axis < axis_names.size()) return &position[axis];
    const auto match =
        std::ranges::find_if(attributes, [&](const Column& column) { return column.attribute.name == name; });
    return match == attributes.end() ? nullptr : &*match;
}

std::vector<double> PointBatch::read_values(const Column& column) const {
    std::vector<double> result(count);
    column.read(0, result);
    return result;
}

std::vector<glm::dvec3> PointBatch::read_positions() const {
    std::vector<glm::dvec3> result(count);
    std::array<std::array<double, 256>, 3> axes{};
    for (std::size_t first_index = 0; first_index < count; first_index += axes[0].size()) {
        const std::size_t chunk_size = std::min(axes[0].size(), count - first_index);
        for (std::size_t axis = 0; axis < 3; ++axis)
            position[axis].read(first_index, std::span(axes[axis]).first(chunk_size));
        for (std::size_t i = 0; i < chunk_size; ++i) result[first_index + i] = {axes[0][i], axes[1][i], axes[2][i]};
    }
    return result;
}

void PointBatch::scale_positions(const glm::dvec3& axis_scale) {
    for (int axis = 0; Column& column : position) {
        column.attribute.scale *= axis_scale[axis];
        column.attribute.offset *= axis_scale[axis++];
    }
}

double compute_max_channel_value(const PointBatch& batch) {
    double max_value = 0;
    for (const std::string_view channel : color_channels) {
        for (const double value : batch.read_values(*batch.find(channel))) max_value = std::max(max_value, value);
    }
    return max_value;
}

void RecordLayout::append(Attribute attribute) {
    const std::size_t size = get_scalar_size(attribute.type);
    if (fields.size() == max_field_count)
        throw_error(DiagnosticCode::limit_exceeded, "attribute count exceeds the maximum of {}", max_field_count);
    if (std::ranges::any_of(fields, [&](const Field& field) { return field.attribute.name == attribute.name; })) {
        attribute.name += fmt::format("_{}", fields.size() + 1);
    }
    fields.push_back({std::move(attribute), stride});
    stride += size;
}

Field& RecordLayout::get_position_field(int axis) {
    return *std::ranges::find(fields, static_cast<std::size_t>(axis), get_field_axis);
}

const Field& RecordLayout::get_position_field(int axis) const {
    return *std::ranges::find(fields, static_cast<std::size_t>(axis), get_field_axis);
}

Box RecordLayout::get_declared_bounds() const {
    Box bounds;
    for (int axis = 0; axis < 3; ++axis) {
        bounds.min[axis] = get_position_field(axis).attribute.range.low;
        bounds.max[axis] = get_position_field(axis).attribute.range.high;
    }
    return bounds;
}

std::vector<Attribute> RecordLayout::get_attributes() const {
    std::vector<Attribute> result;
    for (const Field& field : fields) {
        if (get_field_axis(field) == axis_names.size()) result.push_back(field.attribute);
    }
    return result;
}

void RecordLayout::validate() const {
    for (std::size_t axis = 0; axis < axis_names.size(); ++axis) {
        if (const auto field_count = std::ranges::count(fields, axis, get_field_axis); field_count != 1) {
            throw_error(DiagnosticCode::corrupt_data,
                        "invalid record layout: {} fields hold the {} coordinate (expected 1)", field_count,
                        axis_names[axis]);
        }
    }
    for (const Field& field : fields) {
        if (field.offset + get_scalar_size(field.attribute.type) > stride) {
            throw_error(DiagnosticCode::corrupt_data,
                        "invalid record layout: attribute \"{}\" at offset {} does not fit in a record of {} bytes",
                        make_excerpt(field.attribute.name), field.offset, stride);
        }
    }
}

std::vector<Interval> RecordLayout::compute_field_ranges(const Bytes& records) const {
    std::vector<Interval> ranges(fields.size());
    // Process small chunks, so that the records stay in the L1 cache across fields.
    for (std::size_t chunk_offset = 0, chunk_bytes = 256 * stride; chunk_offset < records.size();
         chunk_offset += chunk_bytes) {
        const std::span chunk =
            records.as_span().subspan(chunk_offset, std::min(chunk_bytes, records.size() - chunk_offset));
        for (std::size_t i = 0; i < fields.size(); ++i) {
            visit_scalar_type(fields[i].attribute.type,
                              [&]<typename T>(T) { expand_range<T>(ranges[i], fields[i], chunk, stride); });
        }
    }
    return ranges;
}

PointBatch RecordLayout::view_records(const Bytes& records) const {
    if (records.size() % stride != 0) {
        throw_error(DiagnosticCode::corrupt_data,
                    "point data size is {} bytes (expected a multiple of the record size {})", records.size(), stride);
    }
    PointBatch batch;
    batch.count = records.size() / stride;
    for (const Field& field : fields) {
        batch.add(
            {field.attribute, records.empty() ? records : records.slice_tail(field.offset), stride, field.bit_field});
    }
    return batch;
}

bool AttributeSelection::contains(std::string_view name) const {
    return includes_all || std::ranges::find(names, name) != names.end();
}

}  // namespace cairn
