#include "octree/draw/point_sizing.h"

#include "octree/cloud/point_content.h"

#include <tbb/info.h>
#include <tbb/parallel_for_each.h>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace cairn {
namespace {

/// A node is measured from this spacing on screen, in logical pixels. The points of other nodes are at most twice that
/// wide.
constexpr double min_measured_spacing_pixels = 1.5;

/// The ratio of width to mean spacing that closes a surface in a root that is not measured.
constexpr float root_overlap = 2.4F;

/// Finer nodes that are not measured shrink a point only if it exceeds the median width by at most this many steps. A
/// wider point lies where the data is sparse, so that they have no points near it.
constexpr int max_shrinkable_steps = 3;

constexpr std::uint64_t max_idle_frames = 200;

/// The state of one selected node. Widths are `PointShape` width codes.
struct SizedCell {
    const SelectedNode* selected_node = nullptr;
    const SizedCell* parent = nullptr;
    std::array<const SizedCell*, 8> children{};
    const PointBlockPtr* block = nullptr;  ///< Null if there are no points to draw.
    SizingCacheEntry* cache_entry = nullptr;
    bool is_subdivided = false;  ///< True if any child is selected or culled.
    bool is_measured = false;
    std::uint64_t ancestry_key = 0;    ///< A hash of the point counts of the node and its ancestors.
    std::uint64_t attribute_key = 0;   ///< With filters, a hash of the blocks of the node and its ancestors.
    std::uint64_t refinement_key = 0;  ///< A hash of everything at or below the node that affects widths.
    double cell_point_count = 0;       ///< Estimated; includes the ancestors' points.
    int width_code = 0;                ///< The typical width in the cell, without finer nodes.
    int shrink_steps = 0;              ///< How much the node's points reduce the parent's `width_code`.

    std::uint32_t get_point_count() const { return block != nullptr ? (*block)->count : 0; }
    const Tree& get_tree() const { return *selected_node->tree; }
    double get_spacing() const {
        return get_tree().get_spacing() * selected_node->node->record.key.get_edge_fraction();
    }
    double get_pixels_per_unit() const { return selected_node->priority / get_spacing(); }
};

std::uint64_t combine_hashes(std::uint64_t hash, std::uint64_t value) {
    hash = (hash + value + 1) * 0x9e3779b97f4a7c15ULL;
    return hash ^ hash >> 29U;
}

const PointBlockPtr* find_point_block(const SelectedNode& selected_node, double root_fraction) {
    if (selected_node.tree->get_info().traits.refinement != Refinement::additive) return nullptr;
    auto* content = dynamic_cast<PointContent*>(selected_node.node->content.get());
    if (content == nullptr || selected_node.node->has_content_error) return nullptr;
    const PointBlockPtr& block = content->get_block(root_fraction);
    return block->count > 0 ? &block : nullptr;
}

std::vector<SizedCell> link_cells(const Selection& selection) {
    std::vector<SizedCell> cells(selection.nodes.size());
    for (std::size_t index = 0; index < cells.size(); ++index) {
        const SelectedNode& selected_node = selection.nodes[index];
        SizedCell& cell = cells[index];
        cell.selected_node = &selected_node;
        cell.block = find_point_block(selected_node, selection.root_fraction);
        cell.is_subdivided = selected_node.culled_child_mask != 0;
        if (selected_node.parent_index != SelectedNode::no_parent) {
            SizedCell& parent = cells[selected_node.parent_index];
            parent.children[selected_node.octant] = &cell;
            parent.is_subdivided = true;
            cell.parent = &parent;
        }
        cell.ancestry_key =
            combine_hashes(cell.parent != nullptr ? cell.parent->ancestry_key : 0, cell.get_point_count());
        // A filter has no effect on a block until that is reloaded with the filtered attributes.
        if (selected_node.style->filter.has_attribute_filters() && cell.block != nullptr) {
            cell.attribute_key = combine_hashes(cell.parent != nullptr ? cell.parent->attribute_key : 0,
                                                std::hash<PointBlockPtr>{}(*cell.block));
        }
    }
    return cells;
}

bool needs_measurement(const SizedCell& cell, const SizingOptions& options) {
    const double spacing =
        std::max<double>(cell.get_spacing(), cell.parent == nullptr ? (*cell.block)->mean_spacing : 0);
    // A filter exposes surfaces that are sparser than the point counts imply, such as the ground under trees.
    const double filter_factor = cell.selected_node->style->filter.has_attribute_filters() ? 0.4 : 1;
    return options.is_adaptive &&
           spacing * cell.get_pixels_per_unit() >= filter_factor * min_measured_spacing_pixels * options.pixel_scale;
}

OctantOffsets split_slice(const BlockSlice& slice, int depth) {
    return depth == 0 ? slice.block->octant_offsets : slice.block->split_octants(slice.first, slice.last, depth);
}

/// Returns `CellPoints::slices` for `cell`.
std::vector<BlockSlice> collect_slices(const SizedCell& cell) {
    std::vector<BlockSlice> slices{{cell.block != nullptr ? cell.block->get() : nullptr, 0, cell.get_point_count()}};
    if (cell.parent == nullptr) return slices;
    for (int depth = 0; const BlockSlice& slice : collect_slices(*cell.parent)) {
        const OctantOffsets offsets = slice.first != slice.last ? split_slice(slice, depth) : OctantOffsets{};
        slices.push_back({slice.block, offsets[cell.selected_node->octant], offsets[cell.selected_node->octant + 1U]});
        ++depth;
    }
    return slices;
}

void measure_cell(const SizedCell& cell) {
    const TreeInfo& info = cell.get_tree().get_info();
    SizingCacheEntry& entry = *cell.cache_entry;
    entry.measurement =
        measure_cell_shapes({.slices = collect_slices(cell),
                             .filter = entry.filter.has_attribute_filters() ? &entry.filter : nullptr,
                             .cloud_point_count = info.point_count.value_or(std::numeric_limits<std::uint64_t>::max()),
                             .tree_edge_length = info.cube.get_max_edge_length(),
                             .spacing = cell.get_spacing(),
                             .child_mask = cell.selected_node->node->child_mask,
                             .is_whole_cloud = info.point_count == cell.get_point_count()});
}

void update_typical_width(SizedCell& cell) {
    const double own_count = cell.get_point_count();
    double inherited_count = 0;
    if (const SizedCell* parent = cell.parent) {
        if (parent->block != nullptr) {
            const OctantOffsets& offsets = (*parent->block)->octant_offsets;
            const unsigned octant = cell.selected_node->octant;
            inherited_count =
                parent->cell_point_count * (offsets[octant + 1] - offsets[octant]) / parent->get_point_count();
        }
        // On a surface, the width is inversely proportional to the square root of the point count.
        const double octaves = inherited_count > 0 ? std::log2(1 + own_count / inherited_count) / 2 : 0;
        cell.shrink_steps = static_cast<int>(octaves * PointShape::steps_per_octave + 0.3);
        cell.width_code = parent->width_code - cell.shrink_steps;
    } else {
        const double spacing = cell.block != nullptr ? (*cell.block)->mean_spacing : cell.get_spacing();
        cell.width_code = PointShape::encode_width(
            root_overlap * static_cast<float>(spacing / cell.get_tree().get_info().cube.get_max_edge_length()));
    }
    cell.cell_point_count = inherited_count + own_count;
    if (cell.is_measured) cell.width_code = cell.cache_entry->measurement.median_width_code;
}

void update_refinement_key(SizedCell& cell) {
    std::uint64_t key = cell.is_measured ? cell.cache_entry->measurement_id : 0;
    key = combine_hashes(key, cell.ancestry_key + cell.selected_node->culled_child_mask);
    if (cell.is_subdivided) {
        for (const SizedCell* child : cell.children)
            key = combine_hashes(key, child != nullptr ? child->refinement_key : 0);
    }
    cell.refinement_key = key;
}

/// Follows the points of one block down through the selected cells below its node.
class BlockRefiner {
public:
    explicit BlockRefiner(const SizedCell& cell) {
        if (cell.is_measured) shapes_ = cell.cache_entry->measurement.slices.front();
        visit_cell(cell, {cell.block->get(), 0, cell.get_point_count()}, 0, 0, cell.width_code);
    }

    void store_result(SizingCacheEntry& entry) && {
        entry.shapes = shapes_.empty() ? nullptr : std::make_shared<const BlockShapes>(std::move(shapes_));
        entry.ranges = std::move(ranges_);
    }

private:
    /// `measured_width_code` is that of the nearest measured cell, since which `shrink_steps` have accumulated.
    void visit_cell(const SizedCell& cell, const BlockSlice& slice, int depth, int shrink_steps,
                    int measured_width_code) {
        if (depth > 0 && cell.is_measured && !shapes_.empty()) {
            apply_measurement(cell.cache_entry->measurement.slices[static_cast<std::size_t>(depth)], slice.first);
            shrink_steps = 0;
            measured_width_code = cell.width_code;
        } else if (depth > 0) {
            shrink_steps += cell.shrink_steps;
        }
        if (!cell.is_subdivided) {
            finish_range({slice.first, slice.last, shrink_steps}, measured_width_code);
            return;
        }
        const OctantOffsets offsets = split_slice(slice, depth);
        for (unsigned octant = 0; octant < 8; ++octant) {
            const BlockSlice part{slice.block, offsets[octant], offsets[octant + 1]};
            if (part.first == part.last) continue;
            if (cell.children[octant] != nullptr) {
                visit_cell(*cell.children[octant], part, depth + 1, shrink_steps, measured_width_code);
            } else if ((cell.selected_node->culled_child_mask >> octant & 1U) == 0) {
                finish_range({part.first, part.last, shrink_steps}, measured_width_code);
            } else if (!shapes_.empty()) {
                std::fill(shapes_.begin() + part.first, shapes_.begin() + part.last, PointShape{});
            }
        }
    }

    void apply_measurement(std::span<const PointShape> finer_shapes, std::size_t index) {
        for (const PointShape finer_shape : finer_shapes) {
            PointShape& shape = shapes_[index++];
            if (finer_shape.is_hidden()) continue;
            // More points never need a larger width; the finer cell merely lacks the neighbors beyond its border.
            const bool is_wider = !shape.is_dot() && finer_shape.get_width_code() > shape.get_width_code();
            shape = is_wider ? finer_shape.with_width_code(shape.get_width_code()) : finer_shape;
        }
    }

    void finish_range(const RefinedRange& range, int measured_width_code) {
        if (!shapes_.empty()) {
            for (std::uint32_t i = range.first; i < range.last && range.shrink_steps > 0; ++i) {
                const int width_code = shapes_[i].get_width_code();
                if (width_code <= measured_width_code + max_shrinkable_steps)
                    shapes_[i] = shapes_[i].with_width_code(width_code - range.shrink_steps);
            }
        } else if (!ranges_.empty() && ranges_.back().last == range.first &&
                   ranges_.back().shrink_steps == range.shrink_steps) {
            ranges_.back().last = range.last;
        } else {
            ranges_.push_back(range);
        }
    }

    std::vector<PointShape> shapes_;
    std::vector<RefinedRange> ranges_;
};

void append_block(const SizedCell& cell, const SizingOptions& options, SizedPoints& points) {
    const Tree& tree = cell.get_tree();
    const auto edge_length = static_cast<float>(tree.get_info().cube.get_max_edge_length());
    const auto max_width =
        static_cast<float>(2 * min_measured_spacing_pixels * options.pixel_scale / cell.get_pixels_per_unit());
    const auto first_range = static_cast<std::uint32_t>(points.ranges.size());
    const auto append_range = [&](const RefinedRange& range) {
        const float width = edge_length * PointShape::decode_width(cell.width_code - range.shrink_steps);
        points.ranges.push_back({range.first, range.last, options.is_adaptive ? std::min(max_width, width) : width});
    };
    if (cell.is_measured) {
        points.ranges.push_back({0, cell.get_point_count(), edge_length});
    } else if (cell.is_subdivided) {
        std::ranges::for_each(cell.cache_entry->ranges, append_range);
    } else {
        append_range({0, cell.get_point_count()});
    }
    points.blocks.push_back({.tree = &tree,
                             .style = cell.selected_node->style,
                             .node = cell.selected_node->node,
                             .block = *cell.block,
                             .first_range = first_range,
                             .range_count = static_cast<std::uint32_t>(points.ranges.size()) - first_range,
                             .shapes = cell.is_measured ? cell.cache_entry->shapes : nullptr});
    points.point_count += cell.get_point_count();
}

}  // namespace

std::uint64_t get_interactive_measurement_limit() {
    constexpr std::uint64_t points_per_core = 30'000;
    return points_per_core * static_cast<std::uint64_t>(tbb::info::default_concurrency());
}

SizedPoints PointSizer::compute_sizes(const Selection& selection, const SizingOptions& options) {
    cache_.end_frame(max_idle_frames);
    std::vector<SizedCell> cells = link_cells(selection);
    SizedPoints points;

    std::vector<const SizedCell*> stale_cells;
    std::uint64_t measured_count = 0;
    for (SizedCell& cell : cells) {
        if (cell.block == nullptr) continue;
        cell.is_measured = needs_measurement(cell, options);
        if (cell.is_measured || cell.is_subdivided) cell.cache_entry = &cache_.get_or_create(*cell.block);
        if (!cell.is_measured) continue;
        SizingCacheEntry& entry = *cell.cache_entry;
        const std::uint64_t key = combine_hashes(cell.ancestry_key, cell.selected_node->node->child_mask);
        PointFilter filter = cell.selected_node->style->filter.without_clip();
        if (entry.measurement_key == key && entry.attribute_key == cell.attribute_key && entry.filter == filter)
            continue;
        if (measured_count >= options.max_measured_point_count) {
            cell.is_measured = entry.measurement_key == key;
            points.is_complete = false;
            continue;
        }
        measured_count += cell.get_point_count();
        entry.measurement_key = key;
        entry.attribute_key = cell.attribute_key;
        entry.filter = std::move(filter);
        entry.measurement_id = ++measurement_count_;
        stale_cells.push_back(&cell);
    }
    tbb::parallel_for_each(stale_cells, [](const SizedCell* cell) { measure_cell(*cell); });

    std::ranges::for_each(cells, update_typical_width);
    stale_cells.clear();
    for (SizedCell& cell : cells | std::views::reverse) {
        update_refinement_key(cell);
        if (cell.cache_entry != nullptr &&
            std::exchange(cell.cache_entry->refinement_key, cell.refinement_key) != cell.refinement_key)
            stale_cells.push_back(&cell);
    }
    tbb::parallel_for_each(stale_cells,
                           [](const SizedCell* cell) { BlockRefiner(*cell).store_result(*cell->cache_entry); });

    points.blocks.reserve(cells.size());
    for (const SizedCell& cell : cells) {
        if (cell.block != nullptr) append_block(cell, options, points);
    }
    return points;
}

}  // namespace cairn
