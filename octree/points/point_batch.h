#pragma once

#include "octree/core/box.h"
#include "octree/core/bytes.h"
#include "octree/points/attribute.h"

#include <array>
#include <span>
#include <string>
#include <vector>

namespace cairn {

/// A bit range within an unsigned value. A `width` of 0 selects the entire value.
struct BitField {
    std::uint8_t shift = 0;
    std::uint8_t width = 0;

    bool operator==(const BitField&) const = default;
};

/// A strided view of one attribute of many points, in its stored type, within the decoder's buffer.
struct Column {
    Attribute attribute;
    Bytes data;  ///< Starts at the value of the first point.
    std::size_t stride = 0;
    BitField bit_field{};

    /// Decodes `output.size()` values starting at `first_index`, applying scale and offset.
    void read(std::size_t first_index, std::span<double> output) const;
};

/// The points of one node at full precision. Columns that were not requested may be missing.
struct PointBatch {
    std::size_t count = 0;
    std::array<Column, 3> position;
    std::vector<Column> attributes;

    /// A column named x, y or z is stored in `position`.
    void add(Column column);
    const Column* find(std::string_view name) const;
    std::vector<double> read_values(const Column& column) const;
    std::vector<glm::dvec3> read_positions() const;

    /// Multiplies the positions by `axis_scale`.
    void scale_positions(const glm::dvec3& axis_scale);
};

/// Returns the maximum value over all color channels. `batch` must have color.
double compute_max_channel_value(const PointBatch& batch);

/// The location of an attribute within a record.
struct Field {
    Attribute attribute;
    std::size_t offset = 0;
    BitField bit_field{};

    bool operator==(const Field&) const = default;
};

/// Interleaved records of a fixed size. The fields named x, y and z are the position.
struct RecordLayout {
    static constexpr std::size_t max_field_count = 4096;

    std::size_t stride = 0;
    std::vector<Field> fields;

    /// Appends a field. If `attribute.name` is already in use, the 1-based field index is added as a suffix.
    void append(Attribute attribute);

    /// The layout must be valid.
    Field& get_position_field(int axis);
    const Field& get_position_field(int axis) const;

    /// Returns the bounds given by the `range` of the position attributes.
    Box get_declared_bounds() const;

    /// Returns all attributes except x, y and z.
    std::vector<Attribute> get_attributes() const;

    /// Throws unless x, y and z each occur once and every field fits within `stride`.
    void validate() const;

    /// Returns the value range of each field in `records`, ignoring NaN. The layout must have no bit fields.
    std::vector<Interval> compute_field_ranges(const Bytes& records) const;

    /// Returns a zero-copy column view of `records`, whose size must be a multiple of `stride`.
    PointBatch view_records(const Bytes& records) const;

    bool operator==(const RecordLayout&) const = default;
};

/// The attributes requested for a batch. Decoders may skip all other attributes.
struct AttributeSelection {
    std::vector<std::string> names;
    bool includes_all = false;

    bool contains(std::string_view name) const;
};

}  // namespace cairn
