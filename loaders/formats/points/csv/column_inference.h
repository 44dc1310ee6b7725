#pragma once

#include "octree/points/attribute.h"

#include <vector>

namespace cairn {

/// The values of one column in the sampled rows. Non-numeric fields are NaN.
struct ColumnSample {
    std::vector<double> values;
    std::size_t non_numeric_count = 0;

    bool is_numeric() const;
    bool has_only_integers() const;

    /// Returns true if the leading `values` are consecutive integers, e.g. 7, 8, 9.
    bool is_row_index() const;
};

/// Infers column names for a file without a header: position first, then color, normals and intensity by value range.
/// Throws if the result is ambiguous.
std::vector<std::string> infer_column_names(std::span<const ColumnSample> columns);

/// Chooses the scalar type of a text column: float32 for known low-precision attributes, uint64 for integers above
/// 2^53, otherwise float64.
Attribute make_text_attribute(const std::string& name, const ColumnSample& sample = {});

}  // namespace cairn
