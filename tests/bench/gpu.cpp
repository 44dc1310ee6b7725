// Benchmarks the rasterizers at 1920 x 1080.
// Usage: cairn_gpu_benchmark [MILLIONS_OF_ONE_PIXEL_POINTS [MILLIONS_OF_POINTS_PER_FULL_FRAME]]
// Needs 32 bytes of memory per point, and no data files, display or Qt.
#include "octree/cloud/point_source.h"
#include "octree/core/error.h"
#include "octree/core/percentile.h"
#include "octree/core/stopwatch.h"
#include "octree/draw/point_sizing.h"
#include "renderer/camera.h"
#include "renderer/gl/driver.h"
#include "renderer/gl/offscreen_context.h"
#include "renderer/raster/self_test.h"
#include "renderer/tiled_image_renderer.h"

#include <tbb/parallel_for.h>

#include <random>

namespace cairn::test {
namespace {

constexpr glm::ivec2 image_size{1920, 1080};
constexpr int view_enlargement = 1024;
constexpr double terrain_size = 1024;
constexpr std::uint32_t points_per_node_axis = 160;

double compute_height(const glm::dvec2& position) {
    return 30 + 20 * std::sin(position.x / 70) * std::cos(position.y / 90) +
           3 * std::sin(position.x / 7 + position.y / 11);
}

/// Synthetic terrain in a tree of `depth` levels. Each node has four children and a jittered grid of points.
class TerrainSource final : public PointSource {
public:
    explicit TerrainSource(std::uint32_t depth) : PointSource(make_tree_info()), depth_(depth) {}

    std::vector<NodeRecord> get_initial_records() const override {
        std::vector<NodeRecord> records(1);
        for (std::size_t i = 0; i < records.size(); ++i) {
            const NodeKey key = records[i].key;
            records[i] = {
                .key = key, .count = std::uint64_t{points_per_node_axis} * points_per_node_axis, .has_content = true};
            for (unsigned octant = 0; octant < 8 && key.level < depth_; octant += 2)
                records.push_back({.key = key.get_child(octant)});
        }
        return records;
    }

    DataLocation locate_page(const NodeRecord& /*node*/) const override { return {}; }
    DataLocation locate_content(const NodeRecord& /*node*/) const override { return {}; }
    std::vector<NodeRecord> decode_page(const NodeRecord& /*node*/, const Bytes& /*bytes*/) const override {
        return {};
    }

    PointBatch decode_points(const NodeRecord& node, const Bytes& /*bytes*/,
                             const AttributeSelection& /*requested_attributes*/) const override {
        const Box box = node.key.get_bounds(get_info().cube);
        std::minstd_rand generator(static_cast<unsigned>(node.key.cell.x * 7919 + node.key.cell.y + node.key.level));
        std::uniform_real_distribution<double> jitter;
        std::vector<glm::dvec3> points(node.count);
        for (std::uint32_t i = 0; glm::dvec3& point : points) {
            const glm::dvec2 cell = glm::dvec2(glm::uvec2(i % points_per_node_axis, i / points_per_node_axis)) +
                                    glm::dvec2(jitter(generator), jitter(generator));
            const glm::dvec2 position = glm::dvec2(box.min) + cell * (box.size().x / points_per_node_axis);
            point = {position, compute_height(position)};
            ++i;
        }
        RecordLayout layout;
        for (const char* axis : {"x", "y", "z"}) layout.append({axis, ScalarType::float64});
        return layout.view_records(Bytes::adopt(std::move(points)));
    }

private:
    static TreeInfo make_tree_info() {
        TreeInfo info;
        info.cube = {glm::dvec3(0), glm::dvec3(terrain_size)};
        info.spacing = terrain_size / points_per_node_axis;
        return info;
    }

    std::uint32_t depth_;
};

/// A scene of `million_points` million points, all loaded and in view.
class TerrainScene {
public:
    explicit TerrainScene(double million_points)
        : point_budget_(static_cast<std::uint64_t>(million_points * 1e6)),
          tree_(std::make_shared<TerrainSource>(static_cast<std::uint32_t>(
              std::max(std::ceil(std::log2(million_points * 1e6) / 2 - std::log2(points_per_node_axis)), 0.0)))) {
        const Selection selection = select_visible_nodes();
        std::vector<NodeContentPtr> contents(selection.nodes.size());
        tbb::parallel_for(std::size_t{0}, contents.size(), [&](std::size_t i) {
            contents[i] = tree_.get_source()->decode_node(selection.nodes[i].node->record, {}, {});
        });
        for (std::size_t i = 0; i < contents.size(); ++i)
            tree_.add_content(*selection.nodes[i].node, std::move(contents[i]));
    }

    /// Runs selection, sizing and colorization, like the window.
    Frame make_frame(int frame_index, const PointSize& point_size) {
        colorizer_.begin_frame(std::array{StyledTree{&tree_, &style_}}, {});
        Frame frame;
        frame.opaque =
            make_draw_list(sizer_.compute_sizes(select_visible_nodes(), {view_enlargement, !point_size.fixed_pixels}),
                           colorizer_, make_view(frame_index), point_size);
        frame.lighting.relief_strength = frame.lighting.occlusion_strength = 1;
        return frame;
    }

private:
    static View make_view(int frame_index) {
        const Camera camera{
            {terrain_size / 2, terrain_size / 2, 30}, 1.02 * terrain_size, {0.002 * (frame_index % 2), -1.3}};
        return camera.make_view({}, image_size);
    }

    /// Selects for a much larger image, so that only `point_budget_` limits the selection.
    Selection select_visible_nodes() {
        View enlarged_view = make_view(0);
        enlarged_view.size *= view_enlargement;
        enlarged_view.focal_pixels *= view_enlargement;
        return select_nodes(std::array{StyledTree{&tree_, &style_}}, enlarged_view, point_budget_);
    }

    std::uint64_t point_budget_;
    Tree tree_;
    TreeStyle style_;
    PointSizer sizer_;
    PointColorizer colorizer_;
};

/// Returns the median time of `run_iteration`, excluding two warm-up iterations that upload the data.
double measure_median_ms(const std::function<void(int)>& run_iteration) {
    std::vector<double> times_ms;
    for (int iteration = 0; iteration < 13; ++iteration) {
        const Stopwatch stopwatch;
        run_iteration(iteration);
        glFinish();
        if (iteration >= 2) times_ms.push_back(stopwatch.get_elapsed_ms());
    }
    return compute_percentile(times_ms, 0.5);
}

std::string describe_atomic64_support() try {
    const std::optional<Diagnostic> failure = run_self_test(*make_atomic64_compute_rasterizer());
    return failure ? failure->message : "in use";
} catch (const Error& error) {
    return error.what();
}

void benchmark_rasterizers(double million_points, bool is_full_frame) {
    TerrainScene scene(million_points);
    const Frame one_pixel_frame = scene.make_frame(0, {1});
    for (const char* name : {"compute", "points", "cpu"}) {
        Renderer renderer;
        renderer.select_rasterizer(name);
        OffscreenFramebuffer framebuffer;
        const double median_ms = measure_median_ms([&](int iteration) {
            if (!is_full_frame) {
                renderer.rasterize(one_pixel_frame, {{0, 0}, image_size});
                return;
            }
            const Frame frame = scene.make_frame(iteration, {});
            renderer.rasterize(frame, {{0, 0}, image_size});
            renderer.shade(frame, framebuffer.resize_and_bind(image_size));
        });
        const auto point_count = static_cast<double>(one_pixel_frame.get_point_count());
        fmt::print("{:<8}{:7.1f} M points, {}: {:8.2f} ms, {:.3g} billion a second\n", renderer.get_rasterizer_name(),
                   point_count / 1e6, is_full_frame ? "a whole frame" : "one pixel each", median_ms,
                   point_count / median_ms / 1e6);
    }
}

}  // namespace

}  // namespace cairn::test

int main(int argc, char** argv) try {
    const cairn::OffscreenContext context;
    fmt::print("{}; 64-bit atomics: {}\n", cairn::get_gl_renderer_name(), cairn::test::describe_atomic64_support());
    cairn::test::benchmark_rasterizers(argc > 1 ? std::stod(argv[1]) : 1000, false);
    cairn::test::benchmark_rasterizers(argc > 2 ? std::stod(argv[2]) : 50, true);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
