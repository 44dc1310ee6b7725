#include "octree/query/point_filter.h"

#include "octree/points/column_kernels.h"

#include <functional>

namespace cairn {
namespace {

double compute_rounding_tolerance(double value, const Attribute* attribute) {
    if (attribute == nullptr || !std::isfinite(value)) return 0;
    if (is_integer(attribute->type)) return std::abs(attribute->scale) / 1000;
    if (attribute->type == ScalarType::float32) return std::abs(value - attribute->offset) * 0x1p-24;
    // Positions are often computed from a quantization grid. Other doubles, such as timestamps, need full precision.
    return is_position(*attribute) || attribute->scale != 1 ? std::abs(value) * 1e-14 : 0;
}

/// Clears `flags` for the points that fail an attribute filter. `get_values(name)` returns the values of an attribute,
/// or an empty span if the points lack that attribute, in which case they pass.
void apply_attribute_filters(const PointFilter& filter,
                             const std::function<std::span<const double>(const std::string&)>& get_values,
                             std::span<std::uint8_t> flags) {
    for (const auto& [name, range] : filter.ranges) filter_by_range(get_values(name), range.low, range.high, flags);
    if (!filter.classes) return;
    std::array<std::uint8_t, 256> class_flags{};
    for (std::size_t class_id = 0; class_id < class_flags.size(); ++class_id)
        class_flags[class_id] = (*filter.classes)[class_id] ? 1 : 0;
    const std::span<const double> values = get_values(std::string(class_attribute));
    filter_by_range(values, 0, 255, flags);
    for (std::size_t i = 0; i < values.size(); ++i)
        flags[i] = flags[i] != 0 ? class_flags[static_cast<std::uint8_t>(values[i])] : 0;
}

/// Clears `chunk_flags` for the points from `first_index` on that an axis-aligned `clip` rejects. Compares integer grid
/// coordinates.
void apply_axis_aligned_clip(const PointBlock& block, std::uint32_t first_index, const Clip& clip,
                             std::span<std::uint8_t> chunk_flags) {
    const Box box = clip.get_axis_aligned_bounds();
    const auto to_grid_cell = [&](const glm::dvec3& point) {
        return glm::ivec3(glm::clamp((point - block.grid.origin) / block.grid.step, -0x1.8p30, 0x1.8p30));
    };
    const glm::ivec3 min_cell = to_grid_cell(box.min);
    const glm::ivec3 max_cell = to_grid_cell(box.max);
    std::array<std::uint8_t, points_per_chunk> inside_flags{};
    inside_flags.fill(1);
    for (int axis = 0; const std::vector<std::int32_t>& cells : block.cells) {
        filter_by_range(std::span(cells).subspan(first_index, chunk_flags.size()), min_cell[axis], max_cell[axis],
                        inside_flags);
        ++axis;
    }
    std::ranges::transform(chunk_flags, inside_flags, chunk_flags.begin(),
                           [invert_mask = clip.is_inverted ? 1 : 0](std::uint8_t flag, std::uint8_t is_in_box) {
                               return flag & (is_in_box ^ invert_mask);
                           });
}

}  // namespace

PointFilter PointFilter::with_rounding_tolerance(std::span<const Attribute> attributes) const {
    const auto widen_range = [&](std::string_view name, double& low, double& high) {
        low -= compute_rounding_tolerance(low, find_attribute(attributes, name));
        high += compute_rounding_tolerance(high, find_attribute(attributes, name));
    };
    PointFilter result = *this;
    for (int axis = 0; axis < 3; ++axis)
        widen_range({&"xyz"[axis], 1}, result.clip.box.min[axis], result.clip.box.max[axis]);
    widen_range({&"xyz"[clip.height_axis], 1}, result.clip.height_range.low, result.clip.height_range.high);
    for (auto& [name, range] : result.ranges) widen_range(name, range.low, range.high);
    return result;
}

PointFilter PointFilter::with_applicable_filters(std::span<const Attribute> attributes) const {
    PointFilter result = *this;
    std::erase_if(result.ranges, [&](const AttributeRange& attribute_range) {
        return find_attribute(attributes, attribute_range.attribute) == nullptr;
    });
    if (find_attribute(attributes, class_attribute) == nullptr) result.classes.reset();
    return result;
}

std::vector<std::string> PointFilter::get_filtered_attributes() const {
    std::vector<std::string> names;
    std::ranges::transform(ranges, std::back_inserter(names), &AttributeRange::attribute);
    if (classes) names.emplace_back(class_attribute);
    return names;
}

std::vector<std::uint8_t> PointFilter::compute_pass_flags(const PointBatch& batch,
                                                          std::span<const glm::dvec3> positions) const {
    std::vector<Attribute> attributes;
    std::ranges::transform(batch.attributes, std::back_inserter(attributes), &Column::attribute);
    std::vector<double> values;
    const auto get_values = [&](const std::string& name) -> std::span<const double> {
        const Attribute* attribute = find_attribute(attributes, name);
        return values = attribute != nullptr ? batch.read_values(*batch.find(attribute->name)) : std::vector<double>{};
    };
    std::vector<std::uint8_t> flags(batch.count, 1);
    apply_attribute_filters(*this, get_values, flags);
    const bool has_clip = clip.is_set();
    for (std::size_t i = 0; i < flags.size(); ++i) {
        if (flags[i] != 0 && (!is_finite(positions[i]) || (has_clip && !clip.contains(positions[i])))) flags[i] = 0;
    }
    return flags;
}

std::vector<std::uint8_t> PointFilter::compute_pass_flags(const PointBlock& block) const {
    std::vector<std::uint8_t> flags = clip.classify_overlap(block.bounds) == Overlap::full
                                          ? std::vector<std::uint8_t>(block.count, 1)
                                          : compute_clip_flags(block);
    const auto get_values = [&](const std::string& name) {
        const auto entry = block.filter_values.find(name);
        return entry != block.filter_values.end() ? std::span<const double>(entry->second) : std::span<const double>();
    };
    apply_attribute_filters(*this, get_values, flags);
    return flags;
}

std::vector<std::uint8_t> PointFilter::compute_clip_flags(const PointBlock& block) const {
    std::vector<std::uint8_t> flags(block.count, 1);
    for (std::uint32_t first_index = 0; first_index < block.count; first_index += points_per_chunk) {
        const ChunkBounds& chunk = block.chunk_bounds[first_index / points_per_chunk];
        const std::span chunk_flags =
            std::span(flags).subspan(first_index, std::min(points_per_chunk, block.count - first_index));
        const Overlap overlap =
            clip.classify_overlap({block.grid.to_world(chunk.min), block.grid.to_world(chunk.max + 1)});
        if (overlap == Overlap::none) std::ranges::fill(chunk_flags, 0);
        if (overlap != Overlap::partial) continue;
        if (clip.is_axis_aligned()) {
            apply_axis_aligned_clip(block, first_index, clip, chunk_flags);
            continue;
        }
        for (std::size_t i = 0; i < chunk_flags.size(); ++i)
            chunk_flags[i] = clip.contains(block.get_exact_position(first_index + i)) ? 1 : 0;
    }
    return flags;
}

}  // namespace cairn
