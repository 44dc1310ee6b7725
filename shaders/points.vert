#include "splat.glsl"

layout(location = 0) in ivec4 point;  // Grid cell and color.
layout(location = 1) in uvec2 width_and_shape;

uniform ivec3 origin;
uniform vec4 rows[3];
uniform float sizing[6];
uniform vec4 pixel_to_clip;

flat out uvec2 color_and_shape;
flat out vec4 position_and_slope;
flat out vec4 elongation_size_and_depth;
flat out vec2 pixel_length_and_corner_cut;

void main() {
    Splat splat = make_splat(point.xyz - origin, rows, uintBitsToFloat(width_and_shape.x), width_and_shape.y,
                             Sizing(sizing[0], sizing[1], sizing[2], sizing[3], sizing[4], sizing[5]));
    vec2 splat_center = get_corner(splat) + 0.5 * splat.size;
    float z = is_in_front(splat) && width_and_shape.y != 0u ? 0.0 : 2.0;
    gl_Position = vec4(splat_center * pixel_to_clip.xy + pixel_to_clip.zw, z, 1.0);
    gl_PointSize = splat.size;
    color_and_shape = uvec2(point.w, width_and_shape.y);
    position_and_slope = vec4(splat.position, splat.slope);
    elongation_size_and_depth = vec4(splat.elongation, splat.size, splat.depth);
    pixel_length_and_corner_cut = vec2(splat.pixel_length, splat.corner_cut);
}
