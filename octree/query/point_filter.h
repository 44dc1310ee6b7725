#pragma once

#include "octree/points/point_batch.h"
#include "octree/points/point_block.h"
#include "octree/query/clip.h"

#include <bitset>
#include <optional>
#include <string>

namespace cairn {

struct AttributeRange {
    std::string attribute;
    Interval range;

    bool operator==(const AttributeRange&) const = default;
};

/// Determines which points are rendered, picked, measured and exported. A point must pass `clip` and every attribute
/// filter.
struct PointFilter {
    Clip clip;
    std::optional<std::bitset<256>> classes{};
    std::vector<AttributeRange> ranges{};

    bool has_attribute_filters() const { return classes || !ranges.empty(); }

    /// Returns a copy whose limits are widened by the quantization error of `attributes`, which may include x, y and z.
    /// A point whose value equals a user-entered limit then passes.
    PointFilter with_rounding_tolerance(std::span<const Attribute> attributes) const;

    /// Returns a copy without the filters on attributes that are not in `attributes`.
    PointFilter with_applicable_filters(std::span<const Attribute> attributes) const;

    PointFilter without_clip() const { return {{}, classes, ranges}; }

    /// Returns the attribute name of each filter.
    std::vector<std::string> get_filtered_attributes() const;

    /// Returns one flag per point: 1 if its position is finite, `clip` contains it and it passes the attribute filters.
    /// A filter on an attribute that `batch` lacks has no effect. `positions` is `batch.read_positions()`.
    std::vector<std::uint8_t> compute_pass_flags(const PointBatch& batch, std::span<const glm::dvec3> positions) const;

    /// The same for a block, whose attributes are its `filter_values`. An axis-aligned clip is rounded to `block.grid`.
    std::vector<std::uint8_t> compute_pass_flags(const PointBlock& block) const;

    /// Like `compute_pass_flags`, but ignores the attribute filters and does not use `block.bounds`.
    std::vector<std::uint8_t> compute_clip_flags(const PointBlock& block) const;

    /// Returns true if every point within `bounds` is known to pass.
    bool passes_all_within(const Box& bounds) const {
        return !has_attribute_filters() && clip.classify_overlap(bounds) == Overlap::full;
    }

    bool operator==(const PointFilter&) const = default;
};

}  // namespace cairn
