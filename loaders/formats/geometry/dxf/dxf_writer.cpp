#include "loaders/formats/geometry/dxf/dxf_writer.h"

#include "loaders/io/text/column_formatter.h"

namespace cairn {
namespace {

// DXF R12, in which an ENTITIES section alone is a valid file.
constexpr std::string_view entities_header = "0\nSECTION\n2\nENTITIES\n";
constexpr std::string_view entities_footer = "0\nENDSEC\n0\nEOF\n";

class DxfWriter final : public PointWriter {
public:
    /// The distance is the second-to-last attribute. Its name varies to avoid collisions.
    explicit DxfWriter(const WriterContext& context)
        : distance_attribute_name_(context.layout.fields.rbegin()[1].attribute.name) {}

    std::string encode_header(std::uint64_t /*point_count*/) const override { return std::string(entities_header); }
    std::string encode_footer() const override { return std::string(entities_footer); }

    Bytes encode(const PointBatch& batch) override {
        const ColumnFormatter distances(batch, *batch.find(distance_attribute_name_));
        const ColumnFormatter heights(batch, batch.position[2]);
        const Column* classification_column = batch.find("classification");
        const std::vector<double> classifications =
            classification_column != nullptr ? batch.read_values(*classification_column) : std::vector<double>{};
        std::string text;
        for (std::size_t point_index = 0; point_index < batch.count; ++point_index) {
            text += classifications.empty()
                        ? "0\nPOINT\n8\nPROFILE\n10\n"
                        : fmt::format("0\nPOINT\n8\nCLASS_{:.0f}\n10\n", classifications[point_index]);
            distances.append(point_index, text);
            text += "\n20\n";
            heights.append(point_index, text);
            text += "\n30\n0\n";
        }
        return Bytes::adopt(std::move(text));
    }

private:
    std::string distance_attribute_name_;
};

/// Encodes `utf8_text` as one line of at most 255 bytes in code page 1252, with DXF control sequences escaped.
std::string encode_dxf_text(const std::string& utf8_text) {
    constexpr std::size_t max_length_bytes = 248;
    std::string text;
    for (const char16_t character :
         std::filesystem::path(std::u8string(utf8_text.begin(), utf8_text.end())).u16string()) {
        if (text.size() > max_length_bytes) break;
        const unsigned code_unit = std::max(character, u' ');
        if ((code_unit == '%' && utf8_text.find("%%") != std::string::npos) || code_unit == '^') {
            text += code_unit == '%' ? "%%%" : "^ ";
        } else {
            const bool is_literal = (code_unit <= '~' && code_unit != '\\') || (code_unit >= 0xa0 && code_unit <= 0xff);
            text += !is_literal ? fmt::format("\\U+{:04X}", code_unit) : std::string(1, static_cast<char>(code_unit));
        }
    }
    return text;
}

std::string format_entity(std::string_view type, const Measurement& measurement, const glm::dvec3& position) {
    return fmt::format("0\n{}\n8\n{}\n10\n{}\n20\n{}\n30\n{}\n", type, get_kind_info(measurement.kind).name,
                       round_coordinate(position.x), round_coordinate(position.y), round_coordinate(position.z));
}

std::string format_geometry(const Measurement& measurement) {
    if (measurement.points.size() == 1) return format_entity("POINT", measurement, measurement.points.front());
    constexpr int polyline_3d_flag = 8;
    std::string text =
        format_entity("POLYLINE", measurement, {}) +
        fmt::format("66\n1\n70\n{}\n", polyline_3d_flag + (get_kind_info(measurement.kind).shape.is_closed ? 1 : 0));
    for (const glm::dvec3& point : measurement.points) text += format_entity("VERTEX", measurement, point) + "70\n32\n";
    return text + fmt::format("0\nSEQEND\n8\n{}\n", get_kind_info(measurement.kind).name);
}

}  // namespace

std::unique_ptr<PointWriter> make_dxf_writer(const WriterContext& context) {
    return std::make_unique<DxfWriter>(context);
}

std::string format_measurements_dxf(std::span<const EvaluatedMeasurement> measurements,
                                    const CoordinateSystem& coordinate_system) {
    constexpr double text_lines_per_diagonal = 80;
    Box bounds;
    for (const EvaluatedMeasurement& measurement : measurements) bounds.expand(Box::from_points(measurement.points));
    const double diagonal_length = glm::length(glm::dvec2(bounds.size()));
    const double text_height = diagonal_length > 0 ? diagonal_length / text_lines_per_diagonal : 1;
    std::string text = fmt::format(
        "0\nSECTION\n2\nHEADER\n9\n$ACADVER\n1\nAC1009\n9\n$DWGCODEPAGE\n3\nANSI_1252\n0\nENDSEC\n{}", entities_header);
    for (const EvaluatedMeasurement& measurement : measurements) {
        text += format_geometry(measurement);
        std::vector<std::string> lines{measurement.name, measurement.note, measurement.warning};
        for (const Quantity& quantity : measurement.quantities) {
            lines.push_back(
                fmt::format("{} {}", quantity.key, format_quantity(quantity, DistanceMetric(coordinate_system))));
        }
        std::erase(lines, "");
        for (glm::dvec3 position = compute_centroid(measurement.points); const std::string& line : lines) {
            text += format_entity("TEXT", measurement, position) +
                    fmt::format("40\n{:.6g}\n1\n{}\n", text_height, encode_dxf_text(line));
            position.y -= 1.5 * text_height;
        }
    }
    return text += entities_footer;
}

}  // namespace cairn
