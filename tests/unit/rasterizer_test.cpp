#include "octree/core/error.h"
#include "octree/draw/point_sizing.h"
#include "renderer/gl/offscreen_context.h"
#include "renderer/raster/compute/gpu_buffer_arena.h"
#include "renderer/raster/rasterizer_factory.h"
#include "renderer/raster/self_test.h"
#include "support/uniform_source.h"

#include <gmock/gmock.h>

#include <random>

namespace cairn::test {
namespace {

struct RasterizerTest : testing::Test {
    OffscreenContext context;

    static std::vector<RasterPixel> read_texture_pixels(const GlTexture& target) {
        std::vector<RasterPixel> pixels(static_cast<std::size_t>(target.get_size().x) *
                                        static_cast<std::size_t>(target.get_size().y));
        target.bind();
        glGetTexImage(GL_TEXTURE_2D, 0, raster_format.pixel_format, raster_format.type, pixels.data());
        return pixels;
    }
};

/// Omits the first point of each draw list.
struct FaultyRasterizer final : Rasterizer {
    bool draw(const DrawList& draw_list, const Region& region, const GlTexture& target) override {
        DrawList reduced_list = draw_list;
        reduced_list.items.front().ranges = draw_list.items.front().ranges.subspan(1);
        return make_cpu_rasterizer()->draw(reduced_list, region, target);
    }
};

std::unique_ptr<Rasterizer> make_faulty_rasterizer() {
    return std::make_unique<FaultyRasterizer>();
}

std::unique_ptr<Rasterizer> make_unsupported_rasterizer() {
    throw_error(DiagnosticCode::unsupported, "missing extension");
}

TEST_F(RasterizerTest, SelfTestDetectsOneMissingPoint) {
    EXPECT_FALSE(run_self_test(*make_cpu_rasterizer()).has_value());
    const std::optional<Diagnostic> failure = run_self_test(*make_faulty_rasterizer());
    EXPECT_EQ(failure.value_or(Diagnostic{}).message,
              "self-test failed: color of pixel (4, 4) is 0x000000 (expected 0x0000ff)");
}

TEST_F(RasterizerTest, FactoryWarnsOfFailedSelfTest) {
    const std::array factories{RasterizerFactory{"faulty", make_faulty_rasterizer},
                               RasterizerFactory{"cpu", make_cpu_rasterizer}};
    const NamedRasterizer result = make_first_working_rasterizer(factories, "auto");
    EXPECT_EQ(result.name, "cpu");
    ASSERT_EQ(result.diagnostics.size(), 1);
    EXPECT_EQ(result.diagnostics.front().severity, Severity::warning);
    EXPECT_THAT(result.diagnostics.front().message,
                testing::StartsWith("skipped rasterizer \"faulty\": self-test failed"));
}

TEST_F(RasterizerTest, FactoryWarnsOfMissingFeatureOnlyIfRasterizerWasRequested) {
    const std::array factories{RasterizerFactory{"compute", make_unsupported_rasterizer},
                               RasterizerFactory{"compute", make_unsupported_rasterizer},
                               RasterizerFactory{"cpu", make_cpu_rasterizer}};
    EXPECT_TRUE(make_first_working_rasterizer(factories, "auto").diagnostics.empty());
    const Diagnostics diagnostics = make_first_working_rasterizer(factories, "compute").diagnostics;
    ASSERT_EQ(diagnostics.size(), 1);
    EXPECT_EQ(diagnostics.front().message, "skipped rasterizer \"compute\": missing extension");
}

TEST_F(RasterizerTest, IncrementalUploadAcrossBuffersMatchesCpuImage) {
    const std::unique_ptr<Tree> tree = make_uniform_tree({.depth = 5, .points_per_side = 45});
    const std::array trees{with_default_style(*tree)};
    const View view = make_top_down_view({512, 512, 1700});
    const Selection selection = select_nodes(trees, make_top_down_view({512, 512, 600}), 3'000'000);
    load_selected_nodes(selection);
    PointColorizer colorizer;
    colorizer.begin_frame(trees, {});
    DrawList draw_list =
        make_draw_list(PointSizer().compute_sizes(selection, {.is_adaptive = false}), colorizer, view, {1});
    for (Rgb color = 0; DrawItem& item : draw_list.items)
        item.colors = std::make_shared<const std::vector<Rgb>>(item.block->count, ++color);
    ASSERT_GT(draw_list.point_count, 2'500'000);
    draw_list.is_interactive = true;

    GlTexture target(raster_format);
    target.resize(view.size);
    const std::unique_ptr<Rasterizer> compute_rasterizer = make_two_pass_compute_rasterizer();
    int frame_count = 1;
    while (!compute_rasterizer->draw(draw_list, {{0, 0}, view.size}, target) && frame_count < 10) ++frame_count;
    EXPECT_EQ(frame_count, 3);
    const std::vector<RasterPixel> actual_pixels = read_texture_pixels(target);
    make_cpu_rasterizer()->draw(draw_list, {{0, 0}, view.size}, target);
    const std::vector<RasterPixel> expected_pixels = read_texture_pixels(target);
    std::size_t mismatch_count = 0;
    for (std::size_t i = 0; i < actual_pixels.size(); ++i)
        mismatch_count += actual_pixels[i].color != expected_pixels[i].color ? 1U : 0U;
    // Positions in the smallest nodes are read with 10-bit precision, which shifts a point by at most 0.01 pixels.
    EXPECT_LT(mismatch_count, actual_pixels.size() / 1000);
}

TEST_F(RasterizerTest, ArenaAllocationsDoNotOverlapOrLeak) {
    GpuBufferArena arena(1000);
    std::mt19937 generator(1);
    std::vector<std::unique_ptr<GpuBufferArena::Allocation>> allocations(40);
    for (int step = 0; step < 2000; ++step) {
        std::unique_ptr<GpuBufferArena::Allocation>& allocation = allocations[generator() % allocations.size()];
        allocation.reset();
        allocation = arena.allocate(static_cast<std::uint32_t>(generator() % 60 + 1));
        ASSERT_TRUE(!allocation || std::ranges::none_of(allocations, [&](const auto& existing_allocation) {
            return existing_allocation && existing_allocation != allocation &&
                   existing_allocation->word_offset < allocation->word_offset + allocation->word_count &&
                   allocation->word_offset < existing_allocation->word_offset + existing_allocation->word_count;
        }));
    }
    allocations.clear();
    EXPECT_TRUE(arena.is_unused());
}

}  // namespace
}  // namespace cairn::test
