#include "octree/index/cell.h"

#include "octree/index/quantize_values.h"

namespace cairn {

RecordLocator::RecordLocator(const RecordLayout& layout, const Box& expected_cube)
    : fields_{layout.get_position_field(0), layout.get_position_field(1), layout.get_position_field(2)},
      stride_(layout.stride),
      cube_(expected_cube),
      inverse_cube_size_(1.0 / expected_cube.size()) {}

Box RecordLocator::to_world(const Cell& cell) const {
    return {cube_.min + cell.corner * cube_.size(), cube_.min + (cell.corner + cell.size) * cube_.size()};
}

void RecordLocator::read_world_positions(std::span<const std::byte> records, PositionBuffer<double>& output) const {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const Field& field = fields_[axis];
        const Column column{field.attribute, Bytes::borrow(records.subspan(field.offset)), stride_};
        column.read(0, std::span(output.axes[axis]).first(records.size() / stride_));
    }
}

void RecordLocator::quantize_positions(const Cell& cell, const PositionBuffer<double>& world_positions,
                                       std::size_t count, PositionBuffer<std::int32_t>& output) const {
    constexpr double step_count = 1 << position_bits;
    for (int axis = 0; axis < 3; ++axis) {
        const auto index = static_cast<std::size_t>(axis);
        const Quantizer quantizer{cube_.min[axis], inverse_cube_size_[axis], cell.corner[axis], step_count / cell.size,
                                  step_count - 1};
        quantizer.apply(world_positions.axes[index].data(), count, output.axes[index].data());
    }
}

}  // namespace cairn
