#include "renderer/raster/rasterizer_factory.h"

#include "octree/core/error.h"
#include "renderer/gl/driver.h"
#include "renderer/raster/self_test.h"

#include <fmt/format.h>

#include <algorithm>

namespace cairn {
namespace {

/// Ordered by speed on a GPU, fastest first. The last entry has no driver requirements.
constexpr std::array rasterizer_factories{RasterizerFactory{"compute", make_atomic64_compute_rasterizer},
                                          RasterizerFactory{"compute", make_two_pass_compute_rasterizer},
                                          RasterizerFactory{"points", make_points_rasterizer},
                                          RasterizerFactory{"cpu", make_cpu_rasterizer}};

}  // namespace

std::vector<std::string> list_rasterizer_names() {
    std::vector<std::string> names{"auto"};
    for (const RasterizerFactory& factory : rasterizer_factories) {
        if (factory.name != names.back()) names.emplace_back(factory.name);
    }
    return names;
}

NamedRasterizer make_rasterizer(std::string_view requested_name) {
    std::string_view first_name = requested_name;
    if (requested_name == "auto") first_name = is_software_renderer() ? "cpu" : "compute";
    const auto* factory = std::ranges::find(rasterizer_factories, first_name, &RasterizerFactory::name);
    if (factory == rasterizer_factories.end()) {
        throw_error(DiagnosticCode::invalid_argument, "unknown rasterizer \"{}\" (expected one of {})", requested_name,
                    fmt::join(list_rasterizer_names(), ", "));
    }
    return make_first_working_rasterizer({factory, rasterizer_factories.end()}, requested_name);
}

NamedRasterizer make_first_working_rasterizer(std::span<const RasterizerFactory> factories,
                                              std::string_view requested_name) {
    Diagnostics diagnostics;
    for (std::size_t i = 0; i + 1 < factories.size(); ++i) {
        const RasterizerFactory& factory = factories[i];
        Diagnostic failure;
        try {
            std::unique_ptr<Rasterizer> rasterizer = factory.create();
            const std::optional<Diagnostic> self_test_failure = run_self_test(*rasterizer);
            if (!self_test_failure) return {factory.name, std::move(rasterizer), std::move(diagnostics)};
            failure = *self_test_failure;
        } catch (const std::exception& error) {
            failure = to_diagnostic(error);
        }
        const bool is_last_requested_variant =
            factory.name == requested_name && factories[i + 1].name != requested_name;
        if (failure.code == DiagnosticCode::unsupported && !is_last_requested_variant) continue;
        failure.severity = Severity::warning;
        diagnostics.push_back(failure.with_context(fmt::format("skipped rasterizer \"{}\"", factory.name)));
    }
    return {factories.back().name, factories.back().create(), std::move(diagnostics)};
}

}  // namespace cairn
