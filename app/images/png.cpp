#include "app/images/png.h"

#include "loaders/io/output/staged_output.h"
#include "octree/core/error.h"

#include <png.h>

namespace cairn {

void write_png(const Image& image, StagedOutput& output) {
    png_image png{};
    png.version = PNG_IMAGE_VERSION;
    png.width = static_cast<png_uint_32>(image.size.x);
    png.height = static_cast<png_uint_32>(image.size.y);
    png.format = PNG_FORMAT_RGBA;
    png.flags = PNG_IMAGE_FLAG_FAST;
    if (png_image_write_to_file(&png, output.get_path().c_str(), 0, image.pixels.data(), 0, nullptr) == 0) {
        throw_diagnostic({DiagnosticCode::unavailable, fmt::format("cannot write the PNG file: {}", &png.message[0]),
                          output.get_target_path().string()});
    }
    output.commit();
}

}  // namespace cairn
