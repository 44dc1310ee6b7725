#include "target.glsl"

uniform usampler2D target;
uniform int samples_per_axis;

in vec4 line_color_and_depth;

out vec4 color;

void main() {
    // Apply a depth bias, because a tile's edge often lies in the face that it bounds.
    bool is_occluded = line_color_and_depth.w - 0.004 * abs(line_color_and_depth.w) >
                       get_depth(texelFetch(target, ivec2(gl_FragCoord.xy) * samples_per_axis, 0).xy);
    color = vec4(line_color_and_depth.rgb, is_occluded ? 0.12 : 0.85);
}
