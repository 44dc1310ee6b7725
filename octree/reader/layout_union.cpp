#include "octree/reader/layout_union.h"

#include <algorithm>
#include <cmath>

namespace cairn {
namespace {

bool can_represent(ScalarType wide_type, ScalarType narrow_type) {
    return visit_scalar_type(wide_type, [&]<typename Wide>(Wide) {
        return visit_scalar_type(narrow_type, []<typename Narrow>(Narrow) {
            using WideLimits = std::numeric_limits<Wide>;
            using NarrowLimits = std::numeric_limits<Narrow>;
            return WideLimits::digits >= NarrowLimits::digits && (WideLimits::is_signed || !NarrowLimits::is_signed) &&
                   (!WideLimits::is_integer || NarrowLimits::is_integer);
        });
    });
}

bool is_nearly_integer(double value) {
    return std::abs(value - std::round(value)) < 1e-5;
}

/// Returns true if every value on the quantization grid of `coarse` is also on the grid of `fine`.
bool is_subgrid(const Attribute& coarse, const Attribute& fine) {
    const double ratio = coarse.scale / fine.scale;
    return is_integer(coarse.type) && is_integer(fine.type) && std::abs(ratio / std::round(ratio) - 1) < 1e-14 &&
           is_nearly_integer((coarse.offset - fine.offset) / fine.scale);
}

Attribute merge_attributes(const Attribute& first, const Attribute& second) {
    Attribute merged_attribute{first.name, ScalarType::float64};
    if (first.scale == second.scale && first.offset == second.offset) {
        if (can_represent(first.type, second.type)) merged_attribute = first;
        if (can_represent(second.type, first.type)) merged_attribute = second;
    } else if (is_position(first) && (is_subgrid(first, second) || is_subgrid(second, first))) {
        // Distant tiles on a fine grid overflow 32 bits, and their declared bounds are too unreliable to detect the
        // overflow.
        merged_attribute = is_subgrid(second, first) ? first : second;
        merged_attribute.type = ScalarType::int64;
    }
    merged_attribute.range = first.range;
    merged_attribute.range.expand(second.range);
    return merged_attribute;
}

}  // namespace

RecordLayout compute_layout_union(std::span<const RecordLayout> layouts) {
    if (std::ranges::all_of(layouts, [&](const RecordLayout& layout) { return layout == layouts.front(); }))
        return layouts.front();

    std::vector<Attribute> attributes;
    for (const RecordLayout& layout : layouts) {
        for (const Field& field : layout.fields) {
            const auto match = std::ranges::find(attributes, field.attribute.name, &Attribute::name);
            if (match == attributes.end()) {
                attributes.push_back(field.attribute);
            } else {
                *match = merge_attributes(*match, field.attribute);
            }
        }
    }
    RecordLayout result;
    for (Attribute& attribute : attributes) result.append(std::move(attribute));
    return result;
}

}  // namespace cairn
