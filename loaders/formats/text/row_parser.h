#pragma once

#include "loaders/io/text/field_parsing.h"
#include "octree/points/point_batch.h"

namespace cairn {

struct TextColumn {
    enum class Kind : std::uint8_t {
        skipped,
        position,  ///< Required: a row without this value is not a point.
        value,
        long_integer,  ///< Cannot be represented exactly as a double.
        packed_rgb,    ///< Four bytes, written as an integer or as a float with the same bit pattern.
        list,          ///< A count followed by that many values, all skipped.
    };

    Kind kind = Kind::skipped;
    ScalarType type = ScalarType::float64;
    std::size_t offset = 0;
};

/// Maps the columns of a text file to a record layout.
struct RowFormat {
    Dialect dialect;
    std::vector<TextColumn> columns;
    RecordLayout layout;

    void add_column(Attribute attribute);
    void skip_column(TextColumn::Kind kind = TextColumn::Kind::skipped) { columns.push_back({kind}); }

    /// Parses the line at `text` into `record` and advances `text` to the line ending, which must exist. Missing values
    /// are 0, or NaN in floating-point fields. Returns the number of columns present, or 0 if the line is not a point.
    std::size_t parse_row(const char*& text, const char* end, std::byte* record) const;
};

}  // namespace cairn
