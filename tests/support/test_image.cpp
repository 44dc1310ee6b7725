#include "support/test_image.h"

#include <glm/common.hpp>
#include <png.h>

#include <algorithm>

namespace cairn::test {

TestImage TestImage::read_png(const Path& png_path) {
    png_image png_descriptor{};
    png_descriptor.version = PNG_IMAGE_VERSION;
    if (png_image_begin_read_from_file(&png_descriptor, png_path.c_str()) == 0) return {};
    png_descriptor.format = PNG_FORMAT_RGBA;
    TestImage image{{png_descriptor.width, png_descriptor.height},
                    std::vector<Pixel>(std::size_t{png_descriptor.width} * png_descriptor.height)};
    return png_image_finish_read(&png_descriptor, nullptr, image.pixels.data(), 0, nullptr) == 0 ? TestImage{} : image;
}

const Pixel& TestImage::at(int x, int y) const {
    return pixels.at(static_cast<std::size_t>(std::int64_t{y} * size.x + x));
}

TestImage TestImage::crop(const glm::ivec2& top_left, const glm::ivec2& crop_size) const {
    TestImage cropped_image{crop_size, {}};
    for (int y = 0; y < crop_size.y; ++y) {
        for (int x = 0; x < crop_size.x; ++x) cropped_image.pixels.push_back(at(top_left.x + x, top_left.y + y));
    }
    return cropped_image;
}

double TestImage::compute_fraction(const std::function<bool(const Pixel&)>& predicate) const {
    return static_cast<double>(std::ranges::count_if(pixels, predicate)) / static_cast<double>(pixels.size());
}

double TestImage::compute_color_fraction(const Pixel& color) const {
    return compute_fraction([&](const Pixel& pixel) { return pixel == color; });
}

double TestImage::compute_transparent_fraction() const {
    return compute_fraction([](const Pixel& pixel) { return pixel.a == 0; });
}

glm::dvec2 TestImage::compute_color_centroid(const Pixel& color) const {
    glm::dvec2 position_sum(0);
    double pixel_count = 0;
    for (int y = 0; y < size.y; ++y) {
        for (int x = 0; x < size.x; ++x) {
            if (at(x, y) != color) continue;
            position_sum += glm::dvec2(x, y) + 0.5;
            ++pixel_count;
        }
    }
    return position_sum / pixel_count;
}

double TestImage::compute_difference(const TestImage& other) const {
    if (size != other.size || pixels.empty()) return 1;
    double mismatch_count = 0;
    for (std::size_t i = 0; i < pixels.size(); ++i) {
        const glm::ivec4 channel_difference = glm::abs(glm::ivec4(pixels[i]) - glm::ivec4(other.pixels[i]));
        if (std::max({channel_difference.r, channel_difference.g, channel_difference.b, channel_difference.a}) > 2)
            ++mismatch_count;
    }
    return mismatch_count / static_cast<double>(pixels.size());
}

RenderResult run_cairn_render(const Arguments& arguments, bool has_lighting, const Arguments& environment) {
    const TemporaryDirectory temporary_directory;
    Arguments default_arguments{"render", "--json",  "-o",           temporary_directory / "out.png",
                                "--size", "320x240", "--background", "transparent"};
    if (!has_lighting) default_arguments = default_arguments + Arguments{"--no-edl", "--no-antialias"};
    ProcessResult process_result = run_cairn(default_arguments + arguments, environment);
    return {std::move(process_result), TestImage::read_png(temporary_directory / "out.png")};
}

}  // namespace cairn::test
