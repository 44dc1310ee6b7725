// Ambient occlusion at half resolution: how concave the depth buffer is between opposite samples, which is 0 on any
// plane. The four texels of a 2 x 2 block use different directions, and shade.frag averages them.

#include "target.glsl"
#include "lighting.glsl"

uniform float radius;

out vec2 occlusion_and_depth;

void main() {
    const int pair_count = 6;
    const mat2 golden_rotation = mat2(-0.73737, 0.67549, -0.67549, -0.73737);
    ivec2 texel = ivec2(gl_FragCoord.xy);
    ivec2 position = min((2 * texel + 1) * SAMPLES_PER_AXIS, max_sample);
    uvec2 pixel = texelFetch(target, position, 0).xy;
    float depth = get_depth(pixel);
    if (depth >= EMPTY_DEPTH) discard;
    float unit_length = get_sample_length(depth);
    float min_distance = min(1.5 * get_point_size(pixel) + 1.0, 0.5 * radius);
    float phase = 0.25 * float((texel.x & 1) * 2 ^ (texel.y & 1) * 3);
    vec2 direction = vec2(cos(3.14159 * phase), sin(3.14159 * phase));
    float sum = 0.0;
    for (int i = 0; i < pair_count; ++i, direction = golden_rotation * direction) {
        float fraction = (float(i) + phase + 0.25) / float(pair_count);
        float distance = mix(min_distance, radius, fraction * sqrt(fraction));
        vec2 heights = compute_heights(depth, fetch_opposite_depths(position, ivec2(round(direction * distance))),
                                       unit_length * distance);
        vec2 sines = heights * inversesqrt(1.0 + heights * heights);
        // An object far in front does not shade what is behind it.
        float separation = max(heights.x, heights.y) * distance / (3.5 * radius);
        sum += max(sines.x + sines.y - 0.15, 0.0) / (1.0 + separation * separation);
    }
    // Points that are wider than the radius leave only their own steps within it.
    float fade = clamp(1.5 - get_point_size(pixel) / min(1.2 * radius, 44.0), 0.0, 1.0);
    occlusion_and_depth = vec2(fade * sum / float(pair_count), depth);
}
