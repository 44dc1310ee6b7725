#include "renderer/renderer.h"

#include "renderer/gl/driver.h"

#include <fmt/core.h>

namespace cairn {

void Renderer::select_rasterizer(std::string_view requested_name) {
    if (requested_name == requested_name_) return;
    active_rasterizer_ = {};  // Free the old rasterizer's GPU memory first.
    active_rasterizer_ = make_rasterizer(requested_name);
    requested_name_ = requested_name;
}

void Renderer::use_motion_quality(Frame& frame) const {
    for (DrawList* list : {&frame.opaque, &frame.translucent}) {
        list->samples_per_axis = 1;
        list->is_draft = active_rasterizer_.name == "cpu" || is_software_renderer();
    }
}

bool Renderer::rasterize(const Frame& frame, const Region& region) {
    view_ = frame.opaque.view;
    region_ = region;
    const Region samples{region.origin * frame.opaque.samples_per_axis, region.size * frame.opaque.samples_per_axis};
    const auto draw_layers = [&] {
        opaque_target_.resize(samples.size);
        const bool is_complete = active_rasterizer_.rasterizer->draw(frame.opaque, samples, opaque_target_);
        if (frame.translucent.point_count == 0) return is_complete;
        translucent_target_.resize(samples.size);
        return active_rasterizer_.rasterizer->draw(frame.translucent, samples, translucent_target_) && is_complete;
    };
    try {
        return draw_layers();
    } catch (const std::bad_alloc&) {
        // GPU memory is exhausted. The CPU rasterizer needs none for points.
        NamedRasterizer fallback = make_rasterizer("cpu");
        fallback.diagnostics = std::move(active_rasterizer_.diagnostics);
        fallback.diagnostics.push_back(
            {DiagnosticCode::out_of_memory,
             fmt::format(R"(rasterizer "{}" ran out of memory for {} points; using "cpu" instead)",
                         active_rasterizer_.name, frame.get_point_count()),
             "", Severity::warning});
        active_rasterizer_ = std::move(fallback);
        return draw_layers();
    }
}

void Renderer::march_fog(const Frame& frame, FogQuality quality) {
    if (frame.fog.octants.empty()) {
        fog_pass_.reset();
        return;
    }
    if (!fog_pass_) fog_pass_ = std::make_unique<FogPass>();
    fog_pass_->draw({frame.fog, view_, region_, opaque_target_}, quality);
}

void Renderer::shade(const Frame& frame, GLuint framebuffer) {
    shading_pass_.draw({opaque_target_, frame.translucent.point_count > 0 ? &translucent_target_ : nullptr,
                        fog_pass_ ? &fog_pass_->get_image() : nullptr, region_},
                       frame.opaque, frame.lighting, framebuffer);
    if (frame.outlines.empty()) return;
    if (!outline_pass_) outline_pass_ = std::make_unique<OutlinePass>();
    outline_pass_->draw(frame.outlines, opaque_target_, view_, region_);
}

}  // namespace cairn
