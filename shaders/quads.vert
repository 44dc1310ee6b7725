// Each instance is one voxel face of a `VoxelBlock`.

layout(location = 0) in uvec4 corners;
layout(location = 1) in uvec2 color_and_shades;

uniform ivec3 origin;
uniform vec4 rows[3];
uniform bool orthographic;
uniform vec4 pixel_to_clip;

flat out uint base_color;
out float shade;
out float depth;

void main() {
    vec4 position = vec4((ivec3(corners[gl_VertexID]) >> ivec3(0, 10, 20) & 1023) - origin, 1.0);
    depth = dot(rows[2], position);
    float w = orthographic ? 1.0 : depth;
    vec2 projected_xy = vec2(dot(rows[0], position), dot(rows[1], position));
    gl_Position = vec4(projected_xy * pixel_to_clip.xy + pixel_to_clip.zw * w, 0.0, w);
    base_color = color_and_shades.x;
    shade = float(color_and_shades.y >> 8 * gl_VertexID & 255u) / NEUTRAL_SHADE;
}
