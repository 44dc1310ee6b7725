#pragma once

#include "octree/cloud/point_source.h"
#include "octree/select/selection.h"

namespace cairn::test {

/// A synthetic tree in the cube from 0 to 1024 that covers a horizontal square at z = 0. Each inner node has four
/// children, and each node holds a grid of `points_per_side`² points.
class UniformSource final : public PointSource {
public:
    struct Options {
        std::uint32_t depth = 3;
        std::uint32_t points_per_side = 10;
        std::uint32_t levels_per_page = 99;
        double origin_x = 0;  ///< Minimum x of the cube.
    };

    explicit UniformSource(const Options& options);

    std::vector<NodeRecord> get_initial_records() const override { return decode_page({}, {}); }
    DataLocation locate_page(const NodeRecord& /*node*/) const override { return {}; }
    DataLocation locate_content(const NodeRecord& /*node*/) const override { return {}; }
    std::vector<NodeRecord> decode_page(const NodeRecord& node, const Bytes& bytes) const override;
    PointBatch decode_points(const NodeRecord& node, const Bytes& bytes,
                             const AttributeSelection& attributes) const override;

private:
    Options options_;
};

std::unique_ptr<Tree> make_uniform_tree(const UniformSource::Options& options);

/// Pairs `tree` with a style that has no filter and no display attribute.
StyledTree with_default_style(Tree& tree);

/// Loads the points of every node in `selection` into its tree.
void load_selected_nodes(const Selection& selection);

/// Returns a 1000 × 1000 pixel view with a 90° field of view, directed straight down from `eye`.
View make_top_down_view(const glm::dvec3& eye);

}  // namespace cairn::test
