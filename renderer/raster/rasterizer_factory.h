#pragma once

#include "octree/core/diagnostic.h"
#include "renderer/raster/rasterizer.h"

namespace cairn {

struct RasterizerFactory {
    std::string_view name;  ///< A value of `--rasterizer`. Consecutive variants may share a name.
    std::unique_ptr<Rasterizer> (*create)();
};

struct NamedRasterizer {
    std::string_view name;
    std::unique_ptr<Rasterizer> rasterizer;
    Diagnostics diagnostics{};  ///< Warnings that say why preferred rasterizers were skipped.
};

/// Returns the values of `--rasterizer`, "auto" first.
std::vector<std::string> list_rasterizer_names();

/// Creates the rasterizer `requested_name`, or the next slower one if the driver does not support it or its self-test
/// fails. "auto" starts with the fastest for this machine.
NamedRasterizer make_rasterizer(std::string_view requested_name);

/// Returns the first of `factories` that can be created and passes its self-test. The last one is not tested. A missing
/// driver feature yields a warning only if it rules out every variant of `requested_name`.
NamedRasterizer make_first_working_rasterizer(std::span<const RasterizerFactory> factories,
                                              std::string_view requested_name);

}  // namespace cairn
