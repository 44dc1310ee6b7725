#include "octree/points/point_block.h"

#include "octree/core/octant.h"
#include "octree/points/column_kernels.h"
#include "octree/points/morton.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

namespace cairn {
namespace {

constexpr double max_measurable_aspect_ratio = 1000;
constexpr int max_grid_bits = 29;
constexpr int index_bits = 64 - 3 * morton_level_count;

using IndexList = std::vector<std::uint32_t>;

/// Returns the finest grid on which every coordinate is within 2^30 of zero, so that differences do not overflow.
QuantizationGrid choose_grid(const Box& node_box, const Box& bounds) {
    const glm::dvec3 relative_extent =
        glm::max(glm::abs(bounds.min - node_box.min), glm::abs(bounds.max - node_box.min)) / node_box.size();
    if (!is_finite(relative_extent) || !is_finite(std::ldexp(1.0, max_grid_bits) / node_box.size())) {
        throw_error(DiagnosticCode::corrupt_data, "node size {} x {} x {} is too small to quantize positions",
                    node_box.size().x, node_box.size().y, node_box.size().z);
    }
    const double max_relative_extent = std::max({relative_extent.x, relative_extent.y, relative_extent.z, 1.0});
    const int bits = max_grid_bits - std::ilogb(max_relative_extent * 1.01);
    if (bits < morton_level_count) {
        throw_error(DiagnosticCode::corrupt_data,
                    "points lie far outside the node: {:.3g} edge lengths from the node origin", max_relative_extent);
    }
    return {node_box.min, node_box.size() * std::ldexp(1.0, -bits), bits};
}

glm::uvec3 clamp_to_node(const glm::ivec3& cell, const QuantizationGrid& grid) {
    const int max_cell = (1 << grid.bits) - 1;
    return {std::clamp(cell.x, 0, max_cell), std::clamp(cell.y, 0, max_cell), std::clamp(cell.z, 0, max_cell)};
}

std::uint64_t compute_morton_code(const glm::ivec3& cell, const QuantizationGrid& grid) {
    const glm::uvec3 coarse_cell = clamp_to_node(cell, grid) >> static_cast<unsigned>(grid.bits - morton_level_count);
    return encode_morton(coarse_cell.x, coarse_cell.y, coarse_cell.z);
}

template <typename T>
std::vector<T> reorder_values(const std::vector<T>& values, std::span<const std::uint32_t> order) {
    if (values.empty()) return {};
    std::vector<T> result(order.size());
    std::ranges::transform(order, result.begin(), [&](std::uint32_t index) { return values[index]; });
    return result;
}

void read_rgb(const PointBatch& batch, DisplayValues& display_values) {
    std::vector<std::uint64_t> packed_colors(batch.count);
    std::vector<double> values(batch.count);
    std::uint64_t combined_bits = 0;
    for (unsigned channel = 0; channel < 3; ++channel) {
        const Column* column = batch.find(color_channels[channel]);
        if (column == nullptr) return;
        column->read(0, values);
        for (std::size_t i = 0; i < batch.count; ++i) {
            const std::uint64_t value = to_channel_value(values[i]);
            packed_colors[i] |= value << (16 * channel);
            combined_bits |= value;
        }
    }
    display_values.is_16_bit_rgb = combined_bits > 255;
    display_values.rgb.resize(batch.count);
    std::ranges::transform(
        packed_colors, display_values.rgb.begin(),
        [shift = display_values.is_16_bit_rgb ? 8U : 0U](std::uint64_t value) {
            value >>= shift;
            return static_cast<std::uint32_t>((value & 0xffU) | (value >> 8U & 0xff00U) | (value >> 16U & 0xff0000U));
        });
}

void read_normals(const PointBatch& batch, DisplayValues& display_values) {
    std::array<std::vector<double>, 3> axes;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const Column* column = batch.find(normal_axes[axis]);
        if (column == nullptr) return;
        axes[axis] = batch.read_values(*column);
    }
    display_values.rgb.resize(batch.count);
    for (std::size_t i = 0; i < batch.count; ++i) {
        const glm::dvec3 normal = glm::normalize(glm::dvec3(axes[0][i], axes[1][i], axes[2][i]));
        const glm::uvec3 channels((is_finite(normal) ? normal : glm::dvec3(0)) * 127.0 + 128.5);
        display_values.rgb[i] = channels.x | channels.y << 8U | channels.z << 16U;
    }
}

std::bitset<256> collect_classes(const PointBatch& batch) {
    std::array<bool, 256> is_present{};
    if (const Column* column = batch.find(class_attribute)) {
        for (const double value : batch.read_values(*column)) {
            if (value >= 0 && value < 256) is_present[static_cast<std::size_t>(value)] = true;
        }
    }
    std::bitset<256> classes;
    for (std::size_t i = 0; i < is_present.size(); ++i) classes[i] = is_present[i];
    return classes;
}

DisplayValues read_display_values(const PointBatch& batch, const std::string& name) {
    DisplayValues display_values;
    display_values.name = name;
    if (name == rgb_attribute) {
        read_rgb(batch, display_values);
    } else if (name == normals_attribute) {
        read_normals(batch, display_values);
    } else if (const Column* column = batch.find(name)) {
        const std::vector<double> values = batch.read_values(*column);
        const auto first_finite = std::ranges::find_if(values, [](double value) { return std::isfinite(value); });
        display_values.scalar_offset = first_finite == values.end() ? 0 : *first_finite;
        display_values.scalars.resize(values.size());
        std::ranges::transform(values, display_values.scalars.begin(),
                               [&](double value) { return static_cast<float>(value - display_values.scalar_offset); });
        const auto is_rounded = [&](double value) { return std::abs(value - display_values.scalar_offset) > 0x1p24; };
        const auto is_fractional = [](double value) { return value > std::floor(value); };
        if (std::ranges::any_of(values, is_rounded) && std::ranges::none_of(values, is_fractional))
            display_values.wide_integers = values;
    }
    return display_values;
}

/// Returns a block of `count` points with only the data needed for rendering. `copy_values(input, output)` fills one
/// column. `output` is padded.
template <typename CopyFunction>
PointBlock make_subset_block(const PointBlock& block, std::uint32_t count, const CopyFunction& copy_values) {
    const auto copy_column = [&]<typename T>(const std::vector<T>& input) {
        std::vector<T> output(input.empty() ? 0 : count + PointBlock::padding);
        if (!input.empty()) copy_values(input, output);
        output.resize(std::min<std::size_t>(output.size(), count));
        return output;
    };
    PointBlock subset;
    subset.grid = block.grid;
    subset.axis_encodings = block.axis_encodings;
    subset.mean_spacing = block.mean_spacing;
    subset.classes = block.classes;
    subset.bounds = block.bounds;
    subset.display_values = {block.display_values.name, copy_column(block.display_values.rgb),
                             block.display_values.is_16_bit_rgb, copy_column(block.display_values.scalars),
                             block.display_values.scalar_offset};
    subset.display_values.wide_integers = copy_column(block.display_values.wide_integers);
    std::ranges::transform(block.cells, subset.cells.begin(), copy_column);
    subset.resize(count);
    subset.compute_chunk_bounds();
    return subset;
}

/// Returns the points of `source` permuted by `order`, which must be Morton order. `codes` are the corresponding Morton
/// codes.
PointBlock reorder_block(const PointBlock& source, const IndexList& order, std::span<const std::uint64_t> codes) {
    PointBlock block =
        make_subset_block(source, static_cast<std::uint32_t>(order.size()), [&](const auto& input, auto& output) {
            std::ranges::transform(order, output.begin(),
                                   [values = input.data()](std::uint32_t i) { return values[i]; });
        });
    for (const auto& [name, values] : source.filter_values) block.filter_values[name] = reorder_values(values, order);
    block.octant_offsets = block.split_octants(0, block.count, 0);
    const glm::dvec3 node_size = block.grid.step * std::ldexp(1.0, block.grid.bits);
    const double edge_length = std::max({node_size.x, node_size.y, node_size.z});
    // If a tree's cubes use the same extent for degrees and for meters, its cells are too flat for
    // `measure_mean_spacing`.
    const bool is_measurable =
        edge_length < max_measurable_aspect_ratio * std::min({node_size.x, node_size.y, node_size.z});
    const glm::dvec3 size = block.bounds.size();
    const double face_area = std::max({size.x * size.y, size.y * size.z, size.z * size.x});
    block.mean_spacing = static_cast<float>(is_measurable ? measure_mean_spacing(codes) * edge_length
                                                          : std::sqrt(face_area / std::max(block.count, 1U)));
    return block;
}

}  // namespace

AttributeSelection get_required_attributes(std::string_view display_attribute) {
    if (display_attribute == rgb_attribute) return {{color_channels.begin(), color_channels.end()}};
    if (display_attribute == normals_attribute) return {{normal_axes.begin(), normal_axes.end()}};
    return {{std::string(display_attribute)}};
}

std::vector<double> DisplayValues::read_scalars() const {
    if (!wide_integers.empty()) return wide_integers;
    std::vector<double> values(scalars.size());
    std::ranges::transform(scalars, values.begin(), [&](float scalar) { return scalar + scalar_offset; });
    return values;
}

void PointBlock::resize(std::uint32_t point_count) {
    count = point_count;
    for (std::vector<std::int32_t>& axis : cells) axis.resize((count + padding - 1) / padding * padding);
}

void PointBlock::compute_chunk_bounds() {
    chunk_bounds.resize((count + points_per_chunk - 1) / points_per_chunk);
    for (int axis = 0; axis < 3; ++axis) {
        const std::vector<std::int32_t>& values = cells[static_cast<std::size_t>(axis)];
        for (std::uint32_t first = 0; first < count; first += points_per_chunk) {
            ChunkBounds& chunk = chunk_bounds[first / points_per_chunk];
            std::tie(chunk.min[axis], chunk.max[axis]) =
                compute_min_max(std::span(&values[first], std::min(points_per_chunk, count - first)));
        }
    }
}

std::size_t PointBlock::get_memory_bytes() const {
    return sizeof(PointBlock) + 4 * (3 * cells[0].size() + display_values.rgb.size() + display_values.scalars.size()) +
           chunk_bounds.size() * sizeof(ChunkBounds) + brightness.size() +
           (filter_values.size() * count + display_values.wide_integers.size()) * sizeof(double);
}

glm::dvec3 PointBlock::get_exact_position(std::size_t index) const {
    glm::dvec3 position = grid.to_world(glm::dvec3(get_cell(index)) + 0.5);
    for (int axis = 0; const auto& [type, scale, offset] : axis_encodings) {
        const double value = (position[axis] - offset) / scale;
        if (is_integer(type)) position[axis] = std::floor(value + 0.5) * scale + offset;
        if (type == ScalarType::float32) position[axis] = static_cast<float>(value) * scale + offset;
        ++axis;
    }
    return position;
}

OctantOffsets PointBlock::split_octants(std::uint32_t first, std::uint32_t last, int depth) const {
    const auto get_octant = [&,
                             shift = static_cast<unsigned>(std::max(grid.bits - 1 - depth, 0))](std::uint32_t index) {
        // Below `morton_level_count` levels the points are nearly coincident, so all use the octant of point `first`.
        const glm::uvec3 octant_offset =
            clamp_to_node(get_cell(depth < morton_level_count ? index : first), grid) >> shift & 1U;
        return encode_octant(octant_offset);
    };
    OctantOffsets offsets{first};
    for (unsigned octant = 1; octant < 8; ++octant) {
        const auto remaining_indices = std::views::iota(offsets[octant - 1], last);
        offsets[octant] =
            *std::ranges::partition_point(remaining_indices, [&](std::uint32_t i) { return get_octant(i) < octant; });
    }
    offsets[8] = last;
    return offsets;
}

PointBlock build_block(const PointBatch& batch, const Box& node_box, const std::string& display_attribute,
                       const FilterColumnMap& filter_columns) {
    if (batch.count > PointBlock::max_point_count) {
        throw_error(DiagnosticCode::limit_exceeded, "node point count is {} (maximum {})", batch.count,
                    PointBlock::max_point_count);
    }
    const std::vector<glm::dvec3> positions = batch.read_positions();
    PointBlock unsorted_block;
    IndexList order;
    order.reserve(batch.count);
    Box bounds;
    for (std::uint32_t i = 0; i < batch.count; ++i) {
        const glm::dvec3 point = positions[i];
        if (!is_finite(point)) continue;
        bounds.expand(point);
        order.push_back(i);
    }
    unsorted_block.bounds = bounds;
    unsorted_block.grid = choose_grid(node_box, order.empty() ? node_box : bounds);
    std::ranges::transform(batch.position, unsorted_block.axis_encodings.begin(), [](const Column& position_column) {
        return AxisEncoding{position_column.attribute.type, position_column.attribute.scale,
                            position_column.attribute.offset};
    });
    unsorted_block.display_values = read_display_values(batch, display_attribute);
    if (display_attribute == class_attribute || filter_columns.contains(std::string(class_attribute)))
        unsorted_block.classes = collect_classes(batch);
    for (const auto& [name, column_name] : filter_columns) {
        const Column* column = batch.find(column_name);
        unsorted_block.filter_values[name] = column != nullptr ? batch.read_values(*column) : std::vector<double>{};
    }

    for (std::vector<std::int32_t>& axis : unsorted_block.cells) axis.resize(batch.count);
    const QuantizationGrid grid = unsorted_block.grid;
    const glm::dvec3 inverse_step = 1.0 / grid.step;
    for (const std::uint32_t i : order) {
        const glm::ivec3 cell((positions[i] - grid.origin) * inverse_step);
        unsorted_block.cells[0][i] = cell.x;
        unsorted_block.cells[1][i] = cell.y;
        unsorted_block.cells[2][i] = cell.z;
    }
    std::vector<std::uint64_t> keys(batch.count);
    compute_morton_keys(unsorted_block.cells, grid.bits, grid.bits - morton_level_count, index_bits, keys);
    if (order.size() < keys.size()) keys = reorder_values(keys, order);
    hwy::Sorter{}(keys.data(), keys.size(), hwy::SortAscending{});
    for (std::size_t i = 0; i < keys.size(); ++i) {
        order[i] = static_cast<std::uint32_t>(keys[i] % PointBlock::max_point_count);
        keys[i] >>= index_bits;
    }
    return reorder_block(unsorted_block, order, keys);
}

PointBlock copy_flagged_points(const PointBlock& block, std::span<const std::uint8_t> flags, std::uint32_t count) {
    return make_subset_block(block, count, [&](const auto& input, auto& output) {
        if constexpr (sizeof(input[0]) == sizeof(std::uint32_t)) {
            copy_flagged_values(input.data(), flags, output.data());
        } else {
            std::ranges::copy_if(input, output.begin(), [&](const auto& value) {
                return flags[static_cast<std::size_t>(&value - input.data())] != 0;
            });
        }
    });
}

PointBlock subsample_block(const PointBlock& block, std::uint32_t count) {
    IndexList order(count);
    std::vector<std::uint64_t> codes(count);
    for (std::uint32_t i = 0; i < count; ++i) {
        order[i] = static_cast<std::uint32_t>(std::uint64_t{i} * block.count / count);
        codes[i] = compute_morton_code(block.get_cell(order[i]), block.grid);
    }
    return reorder_block(block, order, codes);
}

}  // namespace cairn
