#include "renderer/raster/self_test.h"

#include <fmt/core.h>

namespace cairn {
namespace {

/// A point of the test scene. The view maps one unit of x and y to one pixel, and the depth is 8 - `z`.
struct TestPoint {
    glm::ivec2 corner;
    int size;
    int z;
    Rgb color;
};

constexpr int test_image_size = 96;
constexpr std::array<TestPoint, 6> test_points{{{{4, 4}, 19, 1, 0x0000ff},
                                                {{10, 10}, 3, 0, 0x00ff00},
                                                {{12, 20}, 5, 12, 0xff0000},
                                                {{50, 40}, 1, 2, 0x808080},
                                                {{50, 40}, 1, 2, 0x101010},
                                                {{90, -2}, 9, 3, 0x123456}}};

DrawList make_test_draw_list() {
    constexpr int cells_per_unit = 1 << 20;
    const auto block = std::make_shared<PointBlock>();
    block->resize(test_points.size());
    block->grid.step = glm::dvec3(1.0 / cells_per_unit);
    std::vector<PointRange> ranges;
    for (std::uint32_t i = 0; const TestPoint& point : test_points) {
        const glm::dvec3 center(glm::dvec2(point.corner) + point.size / 2.0, point.z);
        for (int axis = 0; std::vector<std::int32_t>& cells : block->cells)
            cells[i] = static_cast<int>(center[axis++] * cells_per_unit);
        block->bounds.expand(center);
        block->display_values.rgb.push_back(point.color);
        ranges.push_back({i, i + 1, static_cast<float>(point.size) - 0.5F});
        ++i;
    }
    block->compute_chunk_bounds();
    DrawList list;
    list.point_size.is_round = false;
    list.view = {.eye = {test_image_size / 2, test_image_size / 2, 8},
                 .size = glm::ivec2(test_image_size),
                 .is_orthographic = true};
    list.all_ranges = std::make_shared<const std::vector<PointRange>>(std::move(ranges));
    list.items.push_back({block, {block, &block->display_values.rgb}, *list.all_ranges});
    return list;
}

RasterPixel compute_expected_pixel(const glm::ivec2& pixel) {
    RasterPixel nearest_pixel;
    for (const TestPoint& point : test_points) {
        const auto depth = static_cast<float>(8 - point.z);
        if (glm::clamp(pixel, point.corner, point.corner + point.size - 1) == pixel && depth < nearest_pixel.depth)
            nearest_pixel = {point.color, depth};
    }
    return nearest_pixel;
}

Diagnostic make_mismatch_warning(std::string_view check_name, const glm::ivec2& pixel, std::string_view actual,
                                 std::string_view expected) {
    return {DiagnosticCode::graphics,
            fmt::format("self-test failed: {} of pixel ({}, {}) is {} (expected {})", check_name, pixel.x, pixel.y,
                        actual, expected),
            "", Severity::warning};
}

std::string format_test_color(Rgb color) {
    return fmt::format("{:#08x}", color);
}

std::string format_test_depth(float depth) {
    return depth == empty_depth ? "empty" : fmt::format("{}", depth);
}

}  // namespace

std::optional<Diagnostic> run_self_test(Rasterizer& rasterizer) {
    GlTexture target(raster_format);
    target.resize(glm::ivec2(test_image_size));
    std::vector<RasterPixel> pixels(std::size_t{test_image_size} * test_image_size);
    const auto draw_and_read_back = [&](bool should_blend) {
        DrawList list = make_test_draw_list();
        list.should_blend = should_blend;
        rasterizer.draw(list, {{0, 0}, target.get_size()}, target);
        target.bind();
        glGetTexImage(GL_TEXTURE_2D, 0, raster_format.pixel_format, raster_format.type, pixels.data());
    };
    draw_and_read_back(true);
    constexpr glm::ivec2 blended_pixel{50, 40};
    constexpr Rgb blended_color = 0x484848;  // The mean of the coincident points.
    if (const Rgb color = pixels[blended_pixel.y * test_image_size + blended_pixel.x].color; color != blended_color) {
        return make_mismatch_warning("blended color", blended_pixel, format_test_color(color),
                                     format_test_color(blended_color));
    }
    draw_and_read_back(false);
    for (int index = 0; const RasterPixel& actual : pixels) {
        const glm::ivec2 pixel(index % test_image_size, index / test_image_size);
        const RasterPixel expected = compute_expected_pixel(pixel);
        if (actual.color != expected.color) {
            return make_mismatch_warning("color", pixel, format_test_color(actual.color),
                                         format_test_color(expected.color));
        }
        if (!(std::abs(actual.depth - expected.depth) < 0.01F)) {
            return make_mismatch_warning("depth", pixel, format_test_depth(actual.depth),
                                         format_test_depth(expected.depth));
        }
        ++index;
    }
    return std::nullopt;
}

}  // namespace cairn
