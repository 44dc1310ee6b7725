#include "renderer/color/point_colorizer.h"

#include "renderer/color/missing_colors.h"

#include <tbb/parallel_for_each.h>

#include <algorithm>
#include <cmath>

namespace cairn {
namespace {

/// Returns the color of `value * factor + offset` for each value.
template <typename T>
std::vector<Rgb> map_to_ramp(std::span<const T> values, double factor, double offset, const ColorScale& scale) {
    const bool has_length = scale.range.get_length() > 0;
    const double entries_per_unit = has_length ? 256 / scale.range.get_length() : 0;
    const double index_factor = factor * entries_per_unit;
    const double index_offset = has_length ? (offset - scale.range.low) * entries_per_unit : 128;
    std::vector<Rgb> colors(values.size());
    // The indices are computed in a separate loop so that the compiler can vectorize it. NaN maps to entry 0.
    std::ranges::transform(values, colors.begin(), [=](T value) {
        return static_cast<std::int32_t>(std::min(255.0, std::max(0.0, value * index_factor + index_offset)));
    });
    const Palette& ramp = *scale.ramp;
    for (Rgb& color : colors) color = ramp[color];
    return colors;
}

std::vector<Rgb> map_to_categories(std::span<const double> values, const CategoryPalette& palette, Rgb missing_color) {
    // A direct-mapped cache, because a block has few distinct values.
    std::vector<std::pair<double, Rgb>> cache(256, {std::nan(""), 0});
    std::vector<Rgb> colors(values.size());
    std::ranges::transform(values, colors.begin(), [&](double value) {
        if (!std::isfinite(value)) return missing_color;
        auto& [cached_value, color] =
            cache[std::abs(value) < 0x1p62 ? static_cast<std::uint8_t>(static_cast<std::int64_t>(value)) : 0U];
        if (std::exchange(cached_value, value) != value) color = palette.get_color(to_category(value));
        return color;
    });
    return colors;
}

std::vector<Rgb> map_scalars(const DisplayValues& display_values, const ColorScale& scale, Rgb missing_color) {
    if (!scale.ramp) return map_to_categories(display_values.read_scalars(), scale.category_palette, missing_color);
    const std::span scalars = display_values.scalars;
    std::vector<Rgb> colors = map_to_ramp(scalars, 1, display_values.scalar_offset, scale);
    std::ranges::transform(scalars, colors, colors.begin(),
                           [=](float scalar, Rgb color) { return std::isnan(scalar) ? missing_color : color; });
    return colors;
}

std::vector<Rgb> map_elevations(const PointBlock& block, const ElevationAxis& axis, const ColorScale& scale) {
    const glm::dvec3 cell_heights = block.grid.step * axis.up;
    const double origin_elevation = axis.get_elevation(block.grid.origin);
    if (cell_heights.x == 0 && cell_heights.y == 0)
        return map_to_ramp(std::span(block.cells[2]).first(block.count), cell_heights.z, origin_elevation, scale);
    std::vector<double> heights(block.count);
    for (std::size_t i = 0; i < heights.size(); ++i) heights[i] = glm::dot(glm::dvec3(block.get_cell(i)), cell_heights);
    return map_to_ramp<double>(heights, 1, origin_elevation, scale);
}

/// Applies the opacity and lighting of voxel faces to `colors`. Leaves the colors of points unchanged.
void apply_face_lighting(const PointBlock& block, std::span<Rgb> colors) {
    for (std::size_t i = 0; i < block.brightness.size(); ++i) {
        colors[i] = apply_light(make_block(colors[i], get_opacity(block.display_values.rgb[i])),
                                static_cast<float>(block.brightness[i]) / PointBlock::full_brightness);
    }
}

}  // namespace

void PointColorizer::begin_frame(std::span<const StyledTree> trees, const ColorScheme& scheme) {
    previous_cache_ = std::exchange(current_cache_, {});
    previous_scales_ = std::exchange(current_scales_, {});
    trees_.assign(trees.begin(), trees.end());
    scheme_ = scheme;
    uses_stored_colors_ = shows_stored_rgb(trees, scheme.mode);
    color_sources_.clear();
    for (std::size_t i = 0; const ColorSource source : select_color_sources(trees, scheme.mode))
        color_sources_[trees[i++].tree] = source;
}

std::vector<ColorBufferPtr> PointColorizer::colorize_blocks(std::span<const SizedBlock> blocks) {
    std::vector<decltype(current_cache_)::pointer> stale_entries;
    for (const SizedBlock& sized_block : blocks) {
        const ColorMapping mapping = select_mapping(sized_block);
        if (mapping.kind == ColorMapping::Kind::unchanged || current_cache_.contains(sized_block.block)) continue;
        auto cache_node = previous_cache_.extract(sized_block.block);
        if (cache_node && cache_node.mapped().mapping == mapping) {
            current_cache_.insert(std::move(cache_node));
        } else {
            stale_entries.push_back(&*current_cache_.emplace(sized_block.block, CacheEntry{mapping, nullptr}).first);
        }
    }
    tbb::parallel_for_each(
        stale_entries, [](auto* entry) { entry->second.colors = apply_mapping(entry->second.mapping, *entry->first); });

    std::vector<ColorBufferPtr> colors(blocks.size());
    std::ranges::transform(blocks, colors.begin(), [&](const SizedBlock& sized_block) {
        const auto it = current_cache_.find(sized_block.block);
        return it != current_cache_.end() && it->second.colors
                   ? it->second.colors
                   : ColorBufferPtr(sized_block.block, &sized_block.block->display_values.rgb);
    });
    return colors;
}

PointColorizer::ColorMapping PointColorizer::select_mapping(const SizedBlock& sized_block) {
    const Tree& tree = *sized_block.tree;
    const DisplayValues& display_values = sized_block.block->display_values;
    const ColorSource source = color_sources_.at(&tree);
    if (source == ColorSource::flat) return {ColorMapping::Kind::constant, scheme_.flat_color};
    if (source == ColorSource::missing) return {ColorMapping::Kind::constant, scheme_.missing_color};
    // A block that is not in tree coordinates, such as that of a profile, may store its elevations.
    if (display_values.name == elevation_attribute && !display_values.scalars.empty())
        return {ColorMapping::Kind::scalars, scheme_.missing_color, get_scale(elevation_attribute)};
    // A block that is pending a reload with another attribute is still colored by its current attribute.
    if (source != ColorSource::elevation) {
        if (!display_values.rgb.empty()) return select_rgb_mapping(tree, *sized_block.block);
        if (!display_values.scalars.empty())
            return {ColorMapping::Kind::scalars, scheme_.missing_color, get_scale(display_values.name)};
        // The node lacks an attribute that its tree declares.
        if (!display_values.name.empty()) return {ColorMapping::Kind::constant, scheme_.missing_color};
    }
    return {ColorMapping::Kind::elevation, 0, get_scale(elevation_attribute), ElevationAxis::from_tree(tree)};
}

PointColorizer::ColorMapping PointColorizer::select_rgb_mapping(const Tree& tree, const PointBlock& block) const {
    if (block.is_voxel_block() || block.display_values.name != rgb_attribute) return {};
    const AttributeStatistics& statistics = tree.get_statistics();
    const bool is_high_byte_missing = !block.display_values.is_16_bit_rgb && statistics.has_16_bit_rgb();
    const bool is_zero_black = statistics.is_rgb_blank() || statistics.has_low_byte_rgb();
    return {is_high_byte_missing ? ColorMapping::Kind::low_byte_rgb : ColorMapping::Kind::stored_rgb,
            is_zero_black ? 0 : scheme_.missing_color};
}

PointColorizer::ColorScalePtr PointColorizer::get_scale(std::string_view attribute) {
    if (const auto it = current_scales_.find(attribute); it != current_scales_.end()) return it->second;
    ColorScalePtr scale = std::make_shared<const ColorScale>(make_color_scale(trees_, attribute, scheme_));
    if (const auto it = previous_scales_.find(attribute); it != previous_scales_.end() && *it->second == *scale)
        scale = it->second;
    return current_scales_[std::string(attribute)] = scale;
}

ColorBufferPtr PointColorizer::apply_mapping(const ColorMapping& mapping, const PointBlock& block) {
    std::vector<Rgb> colors;
    switch (mapping.kind) {
        case ColorMapping::Kind::unchanged: return nullptr;
        case ColorMapping::Kind::stored_rgb:
        case ColorMapping::Kind::low_byte_rgb: {
            const std::vector<std::uint32_t> missing_indices = find_missing_colors(block);
            const bool is_stored_rgb = mapping.kind == ColorMapping::Kind::stored_rgb;
            if (is_stored_rgb && missing_indices.empty()) return nullptr;
            colors = is_stored_rgb ? block.display_values.rgb : std::vector<Rgb>(block.count);
            for (const std::uint32_t index : missing_indices) colors[index] = mapping.default_color;
            break;
        }
        case ColorMapping::Kind::constant: colors.assign(block.count, mapping.default_color); break;
        case ColorMapping::Kind::scalars:
            colors = map_scalars(block.display_values, *mapping.scale, mapping.default_color);
            break;
        case ColorMapping::Kind::elevation: colors = map_elevations(block, mapping.axis, *mapping.scale); break;
    }
    apply_face_lighting(block, colors);
    return std::make_shared<const std::vector<Rgb>>(std::move(colors));
}

}  // namespace cairn
