// Ray-marches one fog box up to the first opaque surface. The output has premultiplied alpha.

#include "target.glsl"

uniform usampler2D target;
uniform sampler3D densities;
uniform int pixel_size;
uniform int samples_per_axis;
// Multiplied by a pixel's (x, y, 1), these matrices give the ray origin (depth 0) and the displacement per unit of
// depth, in voxels of `densities`.
uniform mat3 ray_start;
uniform mat3 ray_direction;
uniform float min_depth;
uniform vec3 box_min;
uniform vec3 box_max;
uniform vec3 voxel_to_texcoord;
uniform vec3 sun_offset;  // Half a voxel toward the sun.
uniform float relief_strength;
uniform float step_voxels;
uniform float extinction;  // Per voxel, for a texture value of 1.
uniform float color_map_scale;   // Maps a texture value to a position in `stops`.
uniform vec3 stops[5];

out vec4 color;

vec3 sample_color_map(float position) {
    vec4 weights = clamp(position - vec4(0.0, 1.0, 2.0, 3.0), 0.0, 1.0);
    return stops[0] +
           mat4x3(stops[1] - stops[0], stops[2] - stops[1], stops[3] - stops[2], stops[4] - stops[3]) * weights;
}

void main() {
    vec3 pixel = vec3(gl_FragCoord.xy * float(pixel_size), 1.0);
    vec3 start = ray_start * pixel;
    vec3 direction = ray_direction * pixel;
    vec3 inverse_direction = 1.0 / mix(direction, vec3(1e-20), equal(direction, vec3(0.0)));
    vec3 min_corner_depths = (box_min - start) * inverse_direction;
    vec3 max_corner_depths = (box_max - start) * inverse_direction;
    vec3 entry_depths = min(min_corner_depths, max_corner_depths);
    vec3 exit_depths = max(min_corner_depths, max_corner_depths);
    ivec2 sample_position = min(ivec2(pixel.xy) * samples_per_axis, textureSize(target, 0) - 1);
    float opaque_depth = get_depth(texelFetch(target, sample_position, 0).xy);
    float entry_depth = max(max(entry_depths.x, entry_depths.y), max(entry_depths.z, min_depth));
    float remaining_length =
        (min(min(exit_depths.x, exit_depths.y), min(exit_depths.z, opaque_depth)) - entry_depth) * length(direction);

    vec3 texcoord = (start + direction * entry_depth) * voxel_to_texcoord;
    vec3 texcoord_direction = normalize(direction) * voxel_to_texcoord;
    vec4 sum = vec4(0.0);
    for (; remaining_length > 0.0 && sum.a < 0.995;
         remaining_length -= step_voxels, texcoord += texcoord_direction * step_voxels) {
        float step_length = min(remaining_length, step_voxels);
        vec3 midpoint = texcoord + texcoord_direction * (0.5 * step_length);
        float sun_side_sample = textureLod(densities, midpoint + sun_offset, 0.0).r;
        float shadow_side_sample = textureLod(densities, midpoint - sun_offset, 0.0).r;
        float sqrt_density = 0.5 * (sun_side_sample + shadow_side_sample);
        // Fog is brighter where its density decreases toward the sun.
        float slope = relief_strength * (shadow_side_sample - sun_side_sample) / (sqrt_density + 0.02);
        float light = 0.78 + 0.3 * slope * inversesqrt(1.0 + slope * slope);
        float absorption = 1.0 - exp(-extinction * sqrt_density * sqrt_density * step_length);
        sum += (1.0 - sum.a) * absorption * vec4(sample_color_map(sqrt_density * color_map_scale) * light, 1.0);
    }
    color = sum;
}
