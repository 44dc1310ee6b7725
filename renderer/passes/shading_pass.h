#pragma once

#include "renderer/passes/fog_pass.h"

#include <map>

namespace cairn {

/// A strength of 0 disables that kind of light.
struct Lighting {
    double eye_dome_strength = 1;
    int eye_dome_radius = 1;        ///< In pixels.
    std::optional<Rgb> background;  ///< nullopt for a transparent background.
    ToneAdjustment tone{};
    double relief_strength = 0;
    double occlusion_strength = 0;
    glm::dvec3 sun_direction{0, 0, 1};  ///< Along the view's right, up and backward axes.
    double neutral_light = 1;           ///< The cosine to the sun at which relief leaves a color unchanged.

    bool is_enabled() const { return eye_dome_strength > 0 || relief_strength > 0 || occlusion_strength > 0; }

    /// Returns the distance in pixels up to which shading a pixel of `view` reads the depth of others.
    int get_max_radius(const View& view) const;
};

/// The layers that are composited into the image.
struct ShadingInputs {
    const GlTexture& opaque;
    const GlTexture* translucent = nullptr;
    const FogImage* fog = nullptr;
    Region region;  ///< In pixels. Its origin must be a multiple of `ShadingPass::region_alignment`.
};

/// Lights raster targets, and averages their samples.
class ShadingPass {
public:
    /// The period of the occlusion sampling pattern, in pixels.
    static constexpr int region_alignment = 4;

    /// `list` is the one that was rasterized into `inputs.opaque`. Leaves `framebuffer` bound.
    void draw(const ShadingInputs& inputs, const DrawList& list, const Lighting& lighting, GLuint framebuffer);

private:
    /// Makes the program current, with the uniforms of lighting.glsl set.
    const GlProgram& use_program(const char* fragment_file, std::string defines, const ShadingInputs& inputs,
                                 const DrawList& list);
    void draw_occlusion(const ShadingInputs& inputs, const DrawList& list, const Lighting& lighting);

    /// Keyed by file name and preprocessor definitions. Each program is compiled on first use.
    std::map<std::string, GlProgram> programs_;
    GlVertexArray empty_vertex_array_;
    GlTexture occlusion_{{GL_RG32F, GL_RG, GL_FLOAT}};
    GlFramebuffer occlusion_framebuffer_;
};

}  // namespace cairn
