#include "loaders/io/text/column_formatter.h"

#include <charconv>

namespace cairn {
namespace {

std::optional<int> find_decimal_places(const Attribute& attribute) {
    constexpr int max_decimal_places = 12;
    if (!is_integer(attribute.type)) return std::nullopt;
    for (int decimal_places = 0; decimal_places <= max_decimal_places; ++decimal_places) {
        const auto is_integral = [power = std::pow(10, decimal_places)](double value) {
            return std::abs(value * power - std::round(value * power)) <= 1e-15 * std::abs(value * power);
        };
        if (is_integral(attribute.scale) && is_integral(attribute.offset)) return decimal_places;
    }
    return std::nullopt;
}

}  // namespace

ColumnFormatter::ColumnFormatter(const PointBatch& batch, const Column& column)
    : column_(&column), values_(batch.read_values(column)), decimal_places_(find_decimal_places(column.attribute)) {}

void ColumnFormatter::append(std::size_t point_index, std::string& out) const {
    std::array<char, 400> digits;  // NOLINT(*-member-init): written before it is read.
    const auto append_number = [&](const auto&... arguments) {
        out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), arguments...).ptr);
    };
    const Attribute& attribute = column_->attribute;
    if (attribute.scale == 1 && attribute.offset == 0 && column_->bit_field.width == 0 &&
        attribute.type != ScalarType::float64) {
        // Formatting in the stored type preserves all digits of a 64-bit integer and adds none to a float.
        visit_scalar_type(attribute.type,
                          [&]<typename T>(T) { append_number(column_->data.at<T>(point_index * column_->stride)); });
    } else if (decimal_places_) {
        append_number(values_[point_index], std::chars_format::fixed, *decimal_places_);
    } else {
        append_number(values_[point_index], std::chars_format::fixed);
    }
}

double round_coordinate(double coordinate) {
    const std::string digits = fmt::format("{:.14g}", coordinate);
    std::from_chars(digits.data(), digits.data() + digits.size(), coordinate);
    return coordinate;
}

std::string format_position(const glm::dvec3& position, std::string_view separator) {
    return fmt::format("{1}{0}{2}{0}{3}", separator, round_coordinate(position.x), round_coordinate(position.y),
                       round_coordinate(position.z));
}

}  // namespace cairn
