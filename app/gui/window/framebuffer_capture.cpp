#include "app/gui/window/framebuffer_capture.h"

#include "app/images/png.h"
#include "loaders/io/output/staged_output.h"

namespace cairn {

void save_framebuffer_region(const Region& region, int framebuffer_height, const std::filesystem::path& output_path) {
    const glm::vec<2, std::size_t> size(region.size);
    Image image{region.size, std::vector<std::uint32_t>(size.x * size.y)};
    for (int row = 0; row < region.size.y; ++row) {
        glReadPixels(region.origin.x, framebuffer_height - 1 - region.origin.y - row, region.size.x, 1, GL_RGBA,
                     GL_UNSIGNED_BYTE, &image.pixels[static_cast<std::size_t>(row) * size.x]);
    }
    for (std::uint32_t& pixel : image.pixels) pixel |= 0xff000000U;
    StagedOutput output(output_path);
    write_png(image, output);
}

}  // namespace cairn
