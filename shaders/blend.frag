// Divides the accumulated colors by the accumulated weights, and writes the raster target's color channel.

#include "target.glsl"

#ifdef SUMS_IN_BUFFER
layout(std430, binding = SUMS) readonly buffer Sums { uvec4 sums[]; };
uniform ivec2 size;
#else
uniform sampler2D sums;
#endif

out uvec2 pixel;

void main() {
    ivec2 pixel_position = ivec2(gl_FragCoord.xy);
#ifdef SUMS_IN_BUFFER
    vec4 sum = vec4(sums[pixel_position.y * size.x + pixel_position.x]);
#else
    vec4 sum = texelFetch(sums, pixel_position, 0);
#endif
    if (sum.a == 0.0) discard;
    pixel = uvec2(pack_rgb(uvec3(sum.rgb / sum.a + 0.5)), 0);
}
