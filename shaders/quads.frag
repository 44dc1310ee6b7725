#include "depth.glsl"
#include "target.glsl"

flat in uint base_color;
in float shade;
in float depth;

out uvec2 pixel;

void main() {
    uvec3 shaded_channels = uvec3(min(vec3(unpack_channels(base_color)) * shade + 0.5, 255.0));
    pixel = uvec2(pack_rgb(shaded_channels) | (base_color & 0xff000000u), quantize_depth(depth));
    gl_FragDepth = 0.5 + 0.5 * depth_to_z(depth);
}
