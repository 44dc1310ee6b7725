#pragma once

#include "renderer/color/palette.h"

#include <map>
#include <memory>

namespace cairn {

struct CategoryStyle {
    std::string name;          ///< Empty selects the default.
    std::optional<Rgb> color;  ///< `std::nullopt` selects the default.

    bool operator==(const CategoryStyle&) const = default;
};

using CategoryStyleMap = std::map<std::int64_t, CategoryStyle>;

/// The user's names and colors for the values of an integer attribute. Cheap to copy.
struct CategoryTable {
    std::shared_ptr<const CategoryStyleMap> styles{};  ///< Null if there is no table.
    std::string attribute{};                           ///< Empty if the table applies to any attribute.

    /// Returns this table if it applies to `attribute_name`, and otherwise an empty one.
    CategoryTable select_for_attribute(std::string_view attribute_name) const;

    /// Returns nullptr if the table has no row for `value`.
    const CategoryStyle* find_style(std::int64_t value) const;

    bool operator==(const CategoryTable& other) const;
};

/// Maps the values of one attribute to colors and names: those of `table`, or else the defaults.
struct CategoryPalette {
    CategoryTable table{};
    bool is_classification = false;  ///< The defaults are those of the LAS classes.

    Rgb get_color(std::int64_t value) const;

    /// Returns the value, followed by its name if it has one.
    std::string format_label(std::int64_t value) const;

    bool operator==(const CategoryPalette&) const = default;
};

/// Returns true if `attribute` is named like a label or an ID, rather than like a measurement.
bool has_label_name(std::string_view attribute);

/// Rounds a finite attribute value to a category.
std::int64_t to_category(double value);

}  // namespace cairn
