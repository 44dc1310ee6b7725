#include "loaders/formats/points/pcd/pcd.h"

#include "loaders/formats/points/pcd/camera_frame.h"
#include "loaders/formats/points/pcd/lzf.h"
#include "loaders/formats/records/record_file.h"
#include "loaders/formats/text/text_reader.h"
#include "loaders/io/file/trailing_zeros.h"
#include "loaders/io/text/field_parsing.h"
#include "octree/core/string_utils.h"
#include "octree/reader/metadata_override_reader.h"

#include <charconv>
#include <map>

namespace cairn {
namespace {

constexpr std::size_t max_header_lines = 1000;
constexpr std::uint64_t max_element_count = 4096;

/// Maps each header keyword to the tokens that follow it.
class PcdHeader {
public:
    explicit PcdHeader(InputCursor& cursor) {
        for (std::size_t line_index = 0; !entries_.contains("data"); ++line_index) {
            if (cursor.is_at_end() || line_index == max_header_lines) {
                throw_error(DiagnosticCode::corrupt_data, "invalid PCD header: no DATA line in the first {} lines",
                            line_index);
            }
            const std::vector<std::string_view> tokens = split_fields(cursor.read_line(), ' ');
            if (!tokens.empty()) entries_[to_lower_case(tokens.front())].assign(tokens.begin() + 1, tokens.end());
        }
    }

    std::size_t get_token_count(const std::string& keyword) const {
        return entries_.contains(keyword) ? entries_.at(keyword).size() : 0;
    }

    const std::string& get_token(const std::string& keyword, std::size_t index = 0) const {
        if (index >= get_token_count(keyword)) {
            throw_error(DiagnosticCode::corrupt_data, "invalid PCD header: \"{}\" has {} values (minimum {})", keyword,
                        get_token_count(keyword), index + 1);
        }
        return entries_.at(keyword)[index];
    }

    std::uint64_t get_integer(const std::string& keyword, std::size_t index = 0) const {
        const std::string_view text = get_token(keyword, index);
        std::uint64_t value = 0;
        if (std::from_chars(text.begin(), text.end(), value).ptr != text.end()) {
            throw_error(DiagnosticCode::corrupt_data,
                        R"(invalid PCD header: "{}" is "{}" (expected an unsigned integer))", keyword,
                        make_excerpt(text));
        }
        return value;
    }

private:
    std::map<std::string, std::vector<std::string>> entries_;
};

struct PcdSchema {
    RowFormat format;
    /// The byte range of each field within a record. Compressed data stores one column per field.
    std::vector<ByteRange> field_ranges;
};

ScalarType parse_field_type(const PcdHeader& header, std::size_t field_index) {
    const std::string kind = to_lower_case(header.get_token("type", field_index));
    const std::uint64_t bit_width = 8 * header.get_integer("size", field_index);
    if (kind == "f" && (bit_width == 32 || bit_width == 64))
        return bit_width == 32 ? ScalarType::float32 : ScalarType::float64;
    return parse_scalar_type(fmt::format("{}{}", kind == "u" ? "uint" : kind + "nt", bit_width));
}

void add_packed_color(RowFormat& format, bool has_alpha) {
    const std::size_t offset = format.layout.stride;
    format.columns.push_back({TextColumn::Kind::packed_rgb, ScalarType::uint32, offset});
    format.layout.fields.insert(format.layout.fields.end(),
                                {{{"red"}, offset + 2}, {{"green"}, offset + 1}, {{"blue"}, offset}});
    if (has_alpha) format.layout.fields.push_back({{"alpha"}, offset + 3});
    format.layout.stride += 4;
}

void add_elements(RowFormat& format, const Attribute& attribute, std::size_t element_count) {
    for (std::size_t element_index = 0; element_index < element_count; ++element_index) {
        format.add_column({element_count == 1 ? attribute.name : fmt::format("{}[{}]", attribute.name, element_index),
                           attribute.type});
    }
}

PcdSchema read_fields(const PcdHeader& header, const std::string& data_mode) {
    PcdSchema schema;
    RowFormat& format = schema.format;
    for (std::size_t field_index = 0; field_index < header.get_token_count("fields"); ++field_index) {
        const std::string name = get_canonical_name(header.get_token("fields", field_index));
        const ScalarType type = parse_field_type(header, field_index);
        const std::uint64_t element_count =
            header.get_token_count("count") == 0 ? 1 : header.get_integer("count", field_index);
        if (element_count > max_element_count) {
            throw_error(DiagnosticCode::limit_exceeded, "PCD field \"{}\": COUNT is {} (maximum {})",
                        make_excerpt(name), element_count, max_element_count);
        }
        const std::size_t field_offset = format.layout.stride;
        if (name == "_") {
            // Only the uncompressed binary mode stores padding.
            if (data_mode == "binary") format.layout.stride += element_count * get_scalar_size(type);
        } else if ((to_lower_case(name) == "rgb" || to_lower_case(name) == "rgba") &&
                   element_count * get_scalar_size(type) == 4) {
            add_packed_color(format, name.size() == 4);
        } else {
            add_elements(format, {name, data_mode == "ascii" && is_position({name}) ? ScalarType::float64 : type},
                         element_count);
        }
        schema.field_ranges.push_back({field_offset, format.layout.stride - field_offset});
    }
    return schema;
}

class ColumnarReader final : public RandomAccessReader {
public:
    ColumnarReader(Description description, InputPtr column_data, std::vector<ByteRange> field_ranges,
                   std::uint64_t point_count)
        : RandomAccessReader(std::move(description), point_count),
          column_data_(std::move(column_data)),
          field_ranges_(std::move(field_ranges)),
          point_count_(point_count) {}

private:
    void read_records(std::uint64_t first_record, std::span<std::byte> output) const override {
        const std::size_t stride = get_layout().stride;
        const std::size_t point_count = output.size() / stride;
        for (const ByteRange& field_range : field_ranges_) {
            const Bytes column = column_data_->read(
                {field_range.offset * point_count_ + first_record * field_range.size, point_count * field_range.size});
            for (std::size_t i = 0; i < point_count; ++i) {
                std::memcpy(output.data() + i * stride + field_range.offset, column.data() + i * field_range.size,
                            field_range.size);
            }
        }
    }

    InputPtr column_data_;
    std::vector<ByteRange> field_ranges_;
    std::uint64_t point_count_;
};

PointReaderPtr read_compressed(const RawOpenContext& context, InputCursor& cursor, PointReader::Description description,
                               const PcdSchema& schema, std::uint64_t point_count) {
    description.layout.validate();
    const std::uint64_t uncompressed_size =
        point_count == 0 ? 0 : load_unaligned<std::uint32_t>(&cursor.read_bytes(8)[4]);
    if (point_count > uncompressed_size || point_count * description.layout.stride != uncompressed_size) {
        throw_error(DiagnosticCode::corrupt_data,
                    "invalid PCD data: uncompressed size is {} bytes (expected {} points of {} bytes)",
                    uncompressed_size, point_count, description.layout.stride);
    }
    TemporaryInputBuilder decompressed_input(context.temporary_storage, uncompressed_size);
    decompress_lzf(cursor, uncompressed_size, decompressed_input, context.task);
    InputPtr column_data = decompressed_input.finish();
    // The data is column-major, so truncation affects every point.
    if (column_data->size() < uncompressed_size) {
        throw_error(DiagnosticCode::corrupt_data, "truncated PCD data: decompressed size is {} bytes (expected {})",
                    column_data->size(), uncompressed_size);
    }
    return std::make_shared<ColumnarReader>(std::move(description), std::move(column_data), schema.field_ranges,
                                            point_count);
}

bool is_pcd(const Bytes& header_bytes) {
    const std::string text = to_lower_case(header_bytes.as_text().substr(0, 4096));
    const auto has_keyword_line = [&](const std::string& keyword) {
        return text.starts_with(keyword) || text.find('\n' + keyword) != std::string::npos ||
               text.find('\r' + keyword) != std::string::npos;
    };
    return has_keyword_line("fields ") && has_keyword_line("size ") && has_keyword_line("type ");
}

PointReaderPtr open_pcd_data(const RawOpenContext& context, const PcdHeader& header, InputCursor& cursor) {
    const std::string data_mode = to_lower_case(header.get_token("data"));
    const PcdSchema schema = read_fields(header, data_mode);
    const std::uint64_t point_count = header.get_token_count("points") > 0
                                          ? header.get_integer("points")
                                          : header.get_integer("width") * header.get_integer("height");

    PointReader::Description description{.layout = schema.format.layout};
    description.info.format = "pcd";
    if (data_mode == "binary")
        return read_record_file(context.input, std::move(description), cursor.get_offset(), point_count);
    if (data_mode == "binary_compressed")
        return read_compressed(context, cursor, std::move(description), schema, point_count);
    if (data_mode != "ascii") {
        throw_error(DiagnosticCode::unsupported,
                    "unsupported PCD header: DATA is \"{}\" (expected ascii, binary or binary_compressed)",
                    make_excerpt(data_mode));
    }
    description.declared_record_count = point_count;
    const InputPtr text = trim_trailing_zeros(context.input);
    const ByteRange data_range{cursor.get_offset(), InputCursor(*text, cursor.get_offset()).get_remaining_bytes()};
    return read_text_points({text, schema.format, {{data_range}}}, std::move(description));
}

PointReaderPtr open_pcd(const RawOpenContext& context) {
    InputCursor cursor(*context.input, 0);
    const PcdHeader header(cursor);
    PointReaderPtr reader = open_pcd_data(context, header, cursor);
    const auto has_multiple = [&](const std::string& keyword) {
        return header.get_token_count(keyword) > 0 && parse_number(header.get_token(keyword)) > 1;
    };
    if (!is_in_camera_frame(*reader, has_multiple("width") && has_multiple("height"))) return reader;
    CloudInfo info = reader->get_info();
    info.coordinate_system.up_axis = UpAxis::negative_y;
    return override_metadata(std::move(reader), std::move(info), "");
}

}  // namespace

Format make_pcd_format() {
    return {"PCD", "", "*.pcd", "application/x-pcd", is_pcd, open_pcd};
}

}  // namespace cairn
