#pragma once

#include "octree/points/point_batch.h"

#include <optional>

namespace cairn {

/// Formats the values of a column: with fixed decimal places if they lie on a decimal grid, otherwise in the shortest
/// round-trip form.
class ColumnFormatter {
public:
    ColumnFormatter(const PointBatch& batch, const Column& column);

    void append(std::size_t point_index, std::string& out) const;

private:
    const Column* column_;
    std::vector<double> values_;
    std::optional<int> decimal_places_;
};

/// Rounds `coordinate` to 14 significant digits, which removes the rounding error introduced by scaling.
double round_coordinate(double coordinate);
std::string format_position(const glm::dvec3& position, std::string_view separator);

}  // namespace cairn
