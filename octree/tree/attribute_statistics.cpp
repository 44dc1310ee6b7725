#include "octree/tree/attribute_statistics.h"

#include "octree/tree/elevation.h"
#include "octree/tree/node_key.h"

#include <algorithm>
#include <cmath>

namespace cairn {
namespace {

constexpr std::uint32_t min_representative_count = 100;
constexpr std::uint32_t max_height_sample_count = 4096;

std::int64_t compute_block_score(const PointBlock& block, std::uint32_t level) {
    const std::int64_t level_score = block.count >= min_representative_count ? NodeKey::max_level + 1 - level : 0;
    return level_score * static_cast<std::int64_t>(2 * PointBlock::max_point_count) + block.count;
}

bool is_gray(std::uint32_t rgb) {
    return rgb == (rgb & 0xffU) * 0x010101U;
}

}  // namespace

AttributeStatistics::AttributeStatistics(std::span<const Attribute> attributes) {
    for (const std::string_view channel : color_channels) {
        const Attribute* attribute = find_attribute(attributes, channel);
        if (attribute != nullptr && attribute->range.high > 255) has_16_bit_rgb_ = true;
    }
}

template <typename T>
void AttributeStatistics::update_variation(std::string_view attribute, std::int64_t block_score,
                                           std::span<const T> values) {
    Variation& variation = variations_[std::string(attribute)];
    if (block_score <= variation.block_score) return;
    const auto first_finite = std::ranges::find_if(values, [](T value) { return std::isfinite(value); });
    variation = {block_score,
                 std::ranges::none_of(values, [&](T value) { return std::isfinite(value) && value != *first_finite; })};
}

void AttributeStatistics::update_rgb_properties(const DisplayValues& display_values) {
    const std::vector<std::uint32_t>& colors = display_values.rgb;
    has_16_bit_rgb_ = has_16_bit_rgb_ || display_values.is_16_bit_rgb;
    if (!has_8_bit_block_ && !display_values.is_16_bit_rgb)
        has_8_bit_block_ = std::ssize(colors) - std::ranges::count(colors, 0U) >= min_representative_count;
    if (is_rgb_informative_) return;
    const std::uint32_t reference_rgb = first_rgb_.value_or(colors.front());
    first_rgb_ = reference_rgb;
    is_rgb_informative_ =
        !is_gray(reference_rgb) || std::ranges::any_of(colors, [&](auto rgb) { return rgb != reference_rgb; });
}

void AttributeStatistics::add_block(const PointBlock& block, std::uint32_t level) {
    if (block.count == 0) return;
    const DisplayValues& display_values = block.display_values;
    const std::int64_t block_score = compute_block_score(block, level);
    for (std::size_t axis = 0; axis < 3; ++axis)
        update_variation(coordinate_attributes[axis], block_score, std::span(block.cells[axis]).first(block.count));
    if (!display_values.scalars.empty())
        update_variation(display_values.name, block_score, std::span(display_values.scalars));
    classes_ |= block.classes;
    if (display_values.name == rgb_attribute && !display_values.rgb.empty()) update_rgb_properties(display_values);
}

void AttributeStatistics::set_height_samples(const PointBlock& block) {
    height_samples_.clear();
    for (std::uint32_t i = 0; i < block.count; i += block.count / max_height_sample_count + 1)
        height_samples_.push_back(block.grid.to_world(block.get_cell(i)));
}

bool AttributeStatistics::is_known_constant(std::string_view attribute) const {
    const auto it = variations_.find(attribute);
    return it != variations_.end() && it->second.is_constant;
}

}  // namespace cairn
