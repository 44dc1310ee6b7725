#pragma once

#include "octree/draw/sized_points.h"
#include "octree/tree/elevation.h"
#include "renderer/color/legend.h"

#include <map>

namespace cairn {

/// One color per point of a block. Immutable: changed colors are always a new vector.
using ColorBufferPtr = std::shared_ptr<const std::vector<Rgb>>;

/// Computes point colors, and caches them per block while the block stays in view.
class PointColorizer {
public:
    /// All `trees` share one value range, so that colors match across layer boundaries.
    void begin_frame(std::span<const StyledTree> trees, const ColorScheme& scheme);

    /// `blocks` must belong to the trees of `begin_frame`.
    std::vector<ColorBufferPtr> colorize_blocks(std::span<const SizedBlock> blocks);

    /// Returns true if a point cloud of this frame shows its own RGB.
    bool uses_stored_colors() const { return uses_stored_colors_; }

private:
    using ColorScalePtr = std::shared_ptr<const ColorScale>;

    struct ColorMapping {
        enum class Kind : std::uint8_t { unchanged, stored_rgb, low_byte_rgb, constant, elevation, scalars };

        Kind kind = Kind::unchanged;
        /// The color of all points if `Kind::constant`, and otherwise of those that lack a color or a value.
        Rgb default_color = 0;
        ColorScalePtr scale{};  ///< An unchanged scale keeps its address between frames.
        ElevationAxis axis{};

        bool operator==(const ColorMapping&) const = default;
    };

    struct CacheEntry {
        ColorMapping mapping;
        ColorBufferPtr colors;  ///< Null if the block's own colors apply.
    };

    ColorMapping select_mapping(const SizedBlock& sized_block);
    ColorMapping select_rgb_mapping(const Tree& tree, const PointBlock& block) const;
    ColorScalePtr get_scale(std::string_view attribute);
    static ColorBufferPtr apply_mapping(const ColorMapping& mapping, const PointBlock& block);

    std::vector<StyledTree> trees_;
    std::map<const Tree*, ColorSource> color_sources_;
    ColorScheme scheme_;
    bool uses_stored_colors_ = false;
    std::map<std::string, ColorScalePtr, std::less<>> current_scales_;
    std::map<std::string, ColorScalePtr, std::less<>> previous_scales_;
    std::map<PointBlockPtr, CacheEntry> current_cache_;
    std::map<PointBlockPtr, CacheEntry> previous_cache_;
};

}  // namespace cairn
