#include "loaders/formats/points/ply/ply.h"

#include "loaders/formats/points/ply/ply_header.h"
#include "loaders/formats/records/color_scale.h"
#include "loaders/formats/records/record_file.h"
#include "loaders/formats/text/text_reader.h"
#include "loaders/io/file/trailing_zeros.h"
#include "octree/core/string_utils.h"

#include <algorithm>

namespace cairn {
namespace {

/// Describes the scalar properties of `vertex_element` as text columns and as a packed record.
RowFormat make_vertex_format(const PlyElement& vertex_element, bool is_text) {
    RowFormat format;
    for (const PlyProperty& property : vertex_element.properties) {
        if (property.count_type) {
            format.skip_column(TextColumn::Kind::list);
            continue;
        }
        constexpr std::string_view cloud_compare_prefix = "scalar_";
        const std::string_view name = property.name;
        Attribute attribute{
            get_canonical_name(name.substr(name.starts_with(cloud_compare_prefix) ? cloud_compare_prefix.size() : 0)),
            property.type};
        // Some writers declare "float" but print coordinates with more than float32 precision.
        if (is_text && is_position(attribute)) attribute.type = ScalarType::float64;
        format.add_column(std::move(attribute));
    }
    return format;
}

std::uint64_t read_list_length(InputCursor& cursor, ScalarType type, std::endian byte_order) {
    const std::span<const std::byte> bytes = cursor.read_bytes(get_scalar_size(type));
    std::uint64_t list_length = 0;
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        list_length = list_length << 8U |
                      std::to_integer<std::uint64_t>(bytes[byte_order == std::endian::big ? i : bytes.size() - 1 - i]);
    }
    return std::min(list_length, max_payload_bytes);
}

/// Advances `cursor` past a binary element with list properties. Appends the scalar properties to `scalar_output`
/// unless it is null.
void extract_scalars(const PlyElement& element, InputCursor& cursor, std::endian byte_order,
                     TemporaryInputBuilder* scalar_output, const TaskContext& task) {
    for (std::uint64_t row = 0; row < element.row_count; ++row) {
        task.throw_if_cancelled();
        for (const PlyProperty& property : element.properties) {
            if (property.count_type) {
                cursor.skip(read_list_length(cursor, *property.count_type, byte_order) *
                            get_scalar_size(property.type));
            } else if (const auto value = cursor.read_bytes(get_scalar_size(property.type)); scalar_output != nullptr) {
                scalar_output->append(value);
            }
        }
    }
}

void skip_element(const PlyElement& element, InputCursor& cursor, const PlyHeader& header,
                  const RawOpenContext& context) {
    if (!header.byte_order) {
        cursor.skip_lines(element.properties.empty() ? 0 : element.row_count, context.task);
    } else if (element.has_lists()) {
        extract_scalars(element, cursor, *header.byte_order, nullptr, context.task);
    } else {
        for (const PlyProperty& property : element.properties)
            cursor.skip(std::min(element.row_count, context.input->size()) * get_scalar_size(property.type));
    }
}

InputPtr strip_list_properties(const PlyElement& vertex_element, InputCursor& cursor, std::endian byte_order,
                               const RawOpenContext& context) {
    TemporaryInputBuilder scalar_output(context.temporary_storage, context.input->size());
    try {
        extract_scalars(vertex_element, cursor, byte_order, &scalar_output, context.task);
    } catch (const UnavailableError&) {
        throw;
    } catch (const Error&) {
        if (context.input->has_failed()) throw;
    }
    return scalar_output.finish();  // Truncation is reported later by the point reader.
}

/// Gaussian splats are trained in the frame of COLMAP's cameras, in which y points down.
bool has_splat_properties(const PlyElement& vertex_element) {
    return std::ranges::all_of(std::array{"f_dc_0", "opacity", "scale_0", "rot_0"}, [&](const char* name) {
        return std::ranges::count(vertex_element.properties, name, &PlyProperty::name) > 0;
    });
}

bool is_ply(const Bytes& header_bytes) {
    const std::string magic =
        to_lower_case(header_bytes.as_text().substr(header_bytes.as_text().starts_with("\xEF\xBB\xBF") ? 3 : 0, 4));
    return magic == "ply\n" || magic == "ply\r" || magic == "ply ";
}

PointReaderPtr open_ply(const RawOpenContext& context) {
    InputCursor header_cursor(*context.input, 0);
    const PlyHeader header = read_ply_header(header_cursor);
    InputPtr input = header.byte_order ? context.input : trim_trailing_zeros(context.input);
    InputCursor cursor(*input, header_cursor.get_offset());
    const auto vertex_element = std::ranges::find(header.elements, "vertex", &PlyElement::name);
    if (vertex_element == header.elements.end()) {
        throw_error(DiagnosticCode::corrupt_data, "invalid PLY header: none of the {} elements is named \"vertex\"",
                    header.elements.size());
    }
    for (const PlyElement& element : std::span(header.elements.begin(), vertex_element))
        skip_element(element, cursor, header, context);

    RowFormat format = make_vertex_format(*vertex_element, !header.byte_order);
    PointReader::Description description;
    description.info.format = "ply";
    if (has_splat_properties(*vertex_element)) description.info.coordinate_system.up_axis = UpAxis::negative_y;
    ByteRange data_range{std::min(cursor.get_offset(), input->size()), 0};
    data_range.size = input->size() - data_range.offset;
    if (!header.byte_order) {
        description.declared_record_count = vertex_element->row_count;
        if (std::any_of(vertex_element + 1, header.elements.end(),
                        [](const PlyElement& element) { return element.row_count > 0; })) {
            cursor.skip_lines(vertex_element->row_count, context.task);
            data_range.size = cursor.get_offset() - data_range.offset;
        }
    } else if (vertex_element->has_lists()) {
        input = strip_list_properties(*vertex_element, cursor, *header.byte_order, context);
        data_range.offset = 0;
    }
    return open_with_color_scale(format.layout, [&](const RecordLayout& layout) {
        format.layout = description.layout = layout;
        if (header.byte_order) {
            return read_record_file(input, description, data_range.offset, vertex_element->row_count,
                                    *header.byte_order);
        }
        return read_text_points({input, format, {{data_range}}}, description);
    });
}

}  // namespace

Format make_ply_format() {
    return {"PLY", "", "*.ply", "application/x-ply", is_ply, open_ply};
}

}  // namespace cairn
