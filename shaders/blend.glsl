// Computes a point's contribution to a pixel's color and weight sums, following renderer/raster/projection.h. Needs
// splat.glsl.

#include "target.glsl"

uniform usampler2D target;

uvec4 compute_blend_contribution(uint color, Splat splat, ivec2 pixel) {
    uvec2 front_pixel = texelFetch(target, pixel, 0).xy;
    float blend_depth = splat.depth - BLEND_DEPTH_WIDTHS * splat.size * splat.pixel_length;
    if (get_opacity(front_pixel) > 0.0 || blend_depth > get_depth(front_pixel)) return uvec4(0);
    vec2 offset = vec2(pixel) + 1.0 - splat.position;
    float falloff = max(1.0 - dot(offset, offset) / (0.5 * splat.size * splat.size + 1.0), 0.0);
    falloff *= falloff;
    return uvec4(unpack_channels(color), 1) * uint(1.0 + BLEND_WEIGHT_SCALE * falloff * falloff);
}
