#include "loaders/formats/points/csv/csv_writer.h"

#include "loaders/io/text/column_formatter.h"

#include <fmt/format.h>

namespace cairn {
namespace {

class CsvWriter final : public PointWriter {
public:
    explicit CsvWriter(const WriterContext& context) {
        for (const Attribute& attribute : context.layout.get_attributes()) column_names_.push_back(attribute.name);
    }

    std::string encode_header(std::uint64_t /*point_count*/) const override {
        std::string line;
        for (const std::string& name : column_names_) line += escape_csv_field(name) + ',';
        line.back() = '\n';
        return line;
    }

    Bytes encode(const PointBatch& batch) override {
        std::vector<ColumnFormatter> columns;
        columns.reserve(column_names_.size());
        for (const std::string& name : column_names_) columns.emplace_back(batch, *batch.find(name));
        std::string text;
        for (std::size_t point_index = 0; point_index < batch.count; ++point_index) {
            for (const ColumnFormatter& column : columns) {
                column.append(point_index, text);
                text += ',';
            }
            text.back() = '\n';
        }
        return Bytes::adopt(std::move(text));
    }

private:
    std::vector<std::string> column_names_{"x", "y", "z"};
};

std::string format_wkt(const Measurement& measurement) {
    std::vector<std::string> formatted_points(measurement.points.size());
    std::ranges::transform(measurement.points, formatted_points.begin(),
                           [](const glm::dvec3& point) { return format_position(point, " "); });
    if (!get_kind_info(measurement.kind).shape.is_closed) {
        return fmt::format("{} Z ({})", formatted_points.size() == 1 ? "POINT" : "LINESTRING",
                           fmt::join(formatted_points, ", "));
    }
    return fmt::format("POLYGON Z (({}, {}))", fmt::join(formatted_points, ", "), formatted_points.front());
}

}  // namespace

std::string escape_csv_field(std::string_view text) {
    const bool has_formula_prefix = text.find_first_of("=+-@\t\r") == 0;
    if (!has_formula_prefix && text.find_first_of(",;\"\t\r\n") == std::string_view::npos) return std::string(text);
    std::string field = has_formula_prefix ? "\"'" : "\"";
    for (const char character : text) field.append(character == '"' ? 2 : 1, character);
    return field + '"';
}

std::unique_ptr<PointWriter> make_csv_writer(const WriterContext& context) {
    return std::make_unique<CsvWriter>(context);
}

std::string format_measurements_csv(std::span<const EvaluatedMeasurement> measurements,
                                    const CoordinateSystem& coordinate_system) {
    std::string text = fmt::format("name,kind,note,x,y,z,unit,{},remark,wkt\n", fmt::join(quantity_keys, ","));
    for (const EvaluatedMeasurement& measurement : measurements) {
        text += fmt::format("{},{},{},{},{},", escape_csv_field(measurement.name), get_kind_info(measurement.kind).name,
                            escape_csv_field(measurement.note), format_position(measurement.points.front(), ","),
                            escape_csv_field(DistanceMetric(coordinate_system).get_unit()));
        for (const std::string_view key : quantity_keys) {
            const auto quantity = std::ranges::find(measurement.quantities, key, &Quantity::key);
            text += quantity == measurement.quantities.end() ? "," : fmt::format("{:.10g},", quantity->value);
        }
        text += fmt::format("{},\"{}\"\n", escape_csv_field(measurement.warning), format_wkt(measurement));
    }
    return text;
}

}  // namespace cairn
