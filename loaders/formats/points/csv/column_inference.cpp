#include "loaders/formats/points/csv/column_inference.h"

#include "octree/core/error.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace cairn {
namespace {

using ColumnTriple = std::span<const ColumnSample* const, 3>;

bool all_values_match(const ColumnSample& column, bool (*predicate)(double)) {
    return std::ranges::all_of(column.values, [&](double value) { return std::isnan(value) || predicate(value); });
}

bool is_integer_value(double value) {
    return value == std::floor(value);
}

double get_max_value(const ColumnSample& column) {
    double max_value = 0;
    for (const double value : column.values) max_value = std::max(max_value, value);
    return max_value;
}

bool are_normals(ColumnTriple columns) {
    std::size_t unit_length_count = 0;
    std::size_t non_unit_length_count = 0;
    for (std::size_t row = 0; row < columns[0]->values.size(); ++row) {
        const double length = std::hypot(columns[0]->values[row], columns[1]->values[row], columns[2]->values[row]);
        if (length > 0) ++(std::abs(length - 1) < 0.02 ? unit_length_count : non_unit_length_count);
    }
    return unit_length_count > 20 * non_unit_length_count;
}

/// Returns the maximum of the color range that fits `columns` (255, 65535 or 1), or 0 if none fits.
double infer_color_range(ColumnTriple columns) {
    const auto all_columns_match = [&](bool (*predicate)(double)) {
        return std::ranges::all_of(columns, [&](auto* column) { return all_values_match(*column, predicate); });
    };
    if (all_columns_match([](double value) { return is_integer_value(value) && value >= 0 && value <= 255; }))
        return 255;
    if (all_columns_match([](double value) { return value >= 0 && value <= 1; })) return 1;
    const bool all_exceed_8_bits =
        std::ranges::all_of(columns, [](auto* column) { return get_max_value(*column) > 255; });
    return all_exceed_8_bits && all_columns_match([](double value) {
               return is_integer_value(value) && value >= 0 && value <= 65535;
           })
               ? 65535
               : 0;
}

/// Returns the normalized sum of per-row channel ranges. The result is small for color, whose channels are correlated.
double compute_channel_dissimilarity(ColumnTriple columns) {
    double sum = 0;
    for (std::size_t row = 0; row < columns[0]->values.size(); ++row) {
        const auto [min_value, max_value] =
            std::minmax({columns[0]->values[row], columns[1]->values[row], columns[2]->values[row]});
        if (max_value > min_value) sum += max_value - min_value;
    }
    return sum / infer_color_range(columns);
}

bool is_opaque_alpha(const ColumnSample& column) {
    return all_values_match(column, [](double value) { return value == 255; });
}

/// Detects point IDs (integers, while the coordinates are fractional) and timestamps (non-decreasing).
bool is_first_column_id_or_time(std::span<const ColumnSample* const> columns) {
    const ColumnSample& first_column = *columns[0];
    if (first_column.is_row_index() && !columns[3]->is_row_index()) return true;
    if (first_column.has_only_integers() && !columns[1]->has_only_integers() && !columns[2]->has_only_integers())
        return true;
    constexpr std::size_t min_row_count = 10;
    const bool is_non_decreasing =
        first_column.values.size() >= min_row_count &&
        std::ranges::adjacent_find(first_column.values, std::greater{}) == first_column.values.end();
    return is_non_decreasing && !columns[3]->has_only_integers() &&
           !all_values_match(*columns[3], [](double value) { return value >= 0 && value <= 1; });
}

/// Infers the names of the numeric columns that follow the position.
class ColumnNameInferrer {
public:
    explicit ColumnNameInferrer(std::vector<const ColumnSample*> columns)
        : columns_(std::move(columns)), names_(columns_.size()) {}

    std::vector<std::string> infer_names() {
        for (std::size_t first_column = columns_.size(); first_column-- > 0;) {
            if (!is_triple_unassigned(first_column) || !are_normals(get_triple(first_column))) continue;
            assign_names(first_column, {"normal_x", "normal_y", "normal_z"});
            break;
        }
        if (const std::optional<std::size_t> first_column = find_color_column()) {
            assign_names(*first_column, color_channels);
            const std::size_t next_column = *first_column + 3;
            if (next_column < names_.size() && names_[next_column].empty() && is_opaque_alpha(*columns_[next_column]))
                names_[next_column] = "alpha";
        }
        if (const auto first_unnamed = std::ranges::find(names_, ""); first_unnamed != names_.end())
            *first_unnamed = "intensity";
        return names_;
    }

private:
    ColumnTriple get_triple(std::size_t first_column) const { return ColumnTriple(&columns_[first_column], 3); }

    bool is_triple_unassigned(std::size_t first_column) const {
        return first_column + 3 <= names_.size() &&
               std::ranges::all_of(std::span(names_).subspan(first_column, 3), &std::string::empty);
    }

    void assign_names(std::size_t first_column, const std::array<std::string_view, 3>& names) {
        std::ranges::copy(names, &names_[first_column]);
    }

    std::optional<std::size_t> find_color_column() const {
        const bool has_multiple_candidates = std::ranges::count(names_, "") > 3;
        std::vector<std::size_t> candidates;
        for (std::size_t first_column = 0; first_column < columns_.size(); ++first_column) {
            if (!is_triple_unassigned(first_column) || infer_color_range(get_triple(first_column)) == 0) continue;
            if (is_triple_unassigned(first_column + 1) && is_opaque_alpha(*columns_[first_column + 3]) &&
                !is_opaque_alpha(*columns_[first_column + 2]))
                return first_column;
            // Exclude return numbers and classifications, which are small integers.
            const auto has_only_small_integers = [](auto* column) {
                return all_values_match(*column, is_integer_value) && get_max_value(*column) > 0 &&
                       get_max_value(*column) < 16;
            };
            if (std::ranges::count_if(get_triple(first_column), has_only_small_integers) <
                (has_multiple_candidates ? 1 : 3))
                candidates.push_back(first_column);
        }
        if (candidates.empty()) return std::nullopt;
        std::ranges::sort(candidates, {}, [&](std::size_t first_column) {
            return compute_channel_dissimilarity(get_triple(first_column));
        });
        if (candidates.size() > 1 && compute_channel_dissimilarity(get_triple(candidates[1])) <=
                                         1.5 * compute_channel_dissimilarity(get_triple(candidates[0]))) {
            throw_error(DiagnosticCode::ambiguous_columns,
                        "text file without a header: color could start in column {} or {}; name the columns, as in "
                        "--columns x,y,z,intensity,r,g,b",
                        4 + std::min(candidates[0], candidates[1]), 4 + std::max(candidates[0], candidates[1]));
        }
        return candidates.front();
    }

    std::vector<const ColumnSample*> columns_;
    std::vector<std::string> names_;
};

}  // namespace

bool ColumnSample::has_only_integers() const {
    return all_values_match(*this, is_integer_value);
}

bool ColumnSample::is_row_index() const {
    constexpr std::size_t max_checked_rows = 20;
    const std::span leading_values = std::span(values).first(std::min(values.size(), max_checked_rows));
    return leading_values.size() >= 3 && has_only_integers() &&
           std::ranges::adjacent_find(leading_values, [](double a, double b) { return b != a + 1; }) ==
               leading_values.end();
}

bool ColumnSample::is_numeric() const {
    return static_cast<std::size_t>(std::ranges::count_if(values, [](double value) { return !std::isnan(value); })) >
           non_numeric_count;
}

Attribute make_text_attribute(const std::string& name, const ColumnSample& sample) {
    const bool needs_uint64 = get_max_value(sample) > 0x1p53 && all_values_match(sample, [](double value) {
                                  return is_integer_value(value) && value >= 0 && value < 0x1p64;
                              });
    if (needs_uint64 && !is_position({name})) return {name, ScalarType::uint64};
    constexpr std::array float32_attribute_names{
        "red",   "green",    "blue",     "intensity", "classification", "return_number", "number_of_returns",
        "alpha", "normal_x", "normal_y", "normal_z"};
    return {name, std::ranges::count(float32_attribute_names, name) > 0 ? ScalarType::float32 : ScalarType::float64};
}

std::vector<std::string> infer_column_names(std::span<const ColumnSample> columns) {
    std::vector<const ColumnSample*> numeric_columns;
    for (const ColumnSample& column : columns) {
        if (column.is_numeric()) numeric_columns.push_back(&column);
    }
    if (numeric_columns.size() < 3) {
        throw_error(DiagnosticCode::corrupt_data, "text rows have {} numeric columns (minimum 3, for x, y and z)",
                    numeric_columns.size());
    }

    std::vector<std::string> inferred_names =
        ColumnNameInferrer({numeric_columns.begin() + 3, numeric_columns.end()}).infer_names();
    const bool is_fourth_column_intensity = !inferred_names.empty() && inferred_names.front() == "intensity";
    if (is_fourth_column_intensity && is_first_column_id_or_time(numeric_columns)) {
        throw_error(DiagnosticCode::ambiguous_columns,
                    "text file without a header: column {} appears to contain point IDs or timestamps, which either "
                    "northing or easting may follow; name the columns, as in --columns id,y,x,z",
                    numeric_columns.front() - columns.data() + 1);
    }
    inferred_names.insert(inferred_names.begin(), {"x", "y", "z"});
    std::vector<std::string> names(columns.size());
    for (std::size_t i = 0; i < numeric_columns.size(); ++i) {
        const auto column_index = static_cast<std::size_t>(numeric_columns[i] - columns.data());
        names[column_index] =
            inferred_names[i].empty() ? fmt::format("column_{}", column_index + 1) : inferred_names[i];
    }
    return names;
}

}  // namespace cairn
