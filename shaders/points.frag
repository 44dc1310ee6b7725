// Writes a point to the raster target or, with BLEND, its contribution to the color and weight sums.

#include "splat.glsl"

flat in uvec2 color_and_shape;
flat in vec4 position_and_slope;
flat in vec4 elongation_size_and_depth;
flat in vec2 pixel_length_and_corner_cut;

#ifdef BLEND
#include "blend.glsl"
out vec4 contribution;
#else
out uvec2 pixel;
#endif

void main() {
    Splat splat = Splat(position_and_slope.xy, position_and_slope.zw, elongation_size_and_depth.xy,
                        elongation_size_and_depth.z, elongation_size_and_depth.w, pixel_length_and_corner_cut.x,
                        pixel_length_and_corner_cut.y);
    vec2 depths;
    if (!get_fragment(splat, floor(gl_FragCoord.xy), depths)) discard;
#ifdef BLEND
    contribution = vec4(compute_blend_contribution(color_and_shape.x, splat, ivec2(gl_FragCoord.xy)));
#else
    pixel = uvec2(color_and_shape.x, pack_depth_and_size(depths.y, splat.size, color_and_shape.y));
    gl_FragDepth = 0.5 + 0.5 * depth_to_z(depths.x);
#endif
}
