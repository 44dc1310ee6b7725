// Lights the points and averages the samples of each pixel. Voxels are already shaded. The translucent layer and then
// the fog are composited over the result.
//
// Eye-dome lighting (Boucheny 2009) darkens a sample that lies behind its neighbors. Relief is diffuse light on the
// plane through the neighboring depths. Both look past the steps between adjacent points, whose size the target holds.
// A DRAFT shares four texel fetches between them.

#include "target.glsl"
#include "lighting.glsl"

uniform usampler2D translucent_target;
uniform sampler2D fog;
uniform sampler2D occlusion;
uniform vec2 pixel_to_fog_texcoord;
uniform vec4 background;  // With premultiplied alpha.
uniform vec2 tone;        // Exponent and factor.
uniform vec3 strengths;   // Eye-dome lighting, relief and ambient occlusion.
uniform vec4 sun;         // The direction to the sun as (right, up, backward), and the light that keeps a color.
uniform vec3 pixel_to_ray;  // The lateral direction of a pixel's ray is its position * z + xy.
uniform int outline_radius;
uniform float max_radius;

out vec4 color;

const int sample_count = SAMPLES_PER_AXIS * SAMPLES_PER_AXIS;

ivec2 get_sample_offset(int index) {
    return ivec2(index & 1, index >> 1);
}

vec3 apply_tone(uvec2 pixel) {
#ifdef TONE
    return min(pow(max(get_color(pixel), 1e-20), tone.xxx) * tone.y, 1.0);
#else
    return get_color(pixel);
#endif
}

// Bright colors gain less, so that they keep their hue and detail.
vec3 apply_light(vec3 base_color, float factor) {
    float peak = max(max(base_color.r, base_color.g), base_color.b);
    return base_color * (factor / (1.0 + peak * peak * peak * max(factor - 1.0, 0.0)));
}

// `concavity` is the sum of opposite heights, and `tolerance` the part of it that the shape of the points explains.
float compute_outline_factor(float concavity, float tolerance) {
    return 0.25 + 0.75 / (1.0 + 0.09 * strengths.x * max(concavity - tolerance, 0.0));
}

float compute_relief_factor(vec2 slope) {
    vec2 ray = gl_FragCoord.xy * pixel_to_ray.z + pixel_to_ray.xy;
    float light = 1.25 * strengths.y * (dot(normalize(vec3(slope, 1.0 + dot(slope, ray))), sun.xyz) - sun.w);
    // Shadows approach a floor, so that they keep their detail.
    return 1.0 + light / (1.0 - min(light, 0.0) * 0.9);
}

#ifdef OCCLUSION
// Interpolates among the texels that lie on the same surface as `depth`.
float compute_occlusion_factor(float depth, float tolerance) {
    ivec2 first = ivec2(gl_FragCoord.xy) - 1 >> 1;
    ivec2 max_texel = max_sample / (2 * SAMPLES_PER_AXIS);
    vec2 sums = vec2(0.0, 1e-3);
    for (int i = 0; i < 4; ++i) {
        vec2 texel = texelFetch(occlusion, clamp(first + ivec2(i & 1, i >> 1), ivec2(0), max_texel), 0).xy;
        float difference = min(abs(texel.y - depth) / tolerance, 1e4);
        sums += vec2(texel.x, 1.0) / (1.0 + difference * difference);
    }
    return 1.0 / (1.0 + 1.1 * strengths.z * sums.x / sums.y);
}
#endif

void compute_light_factors(uvec2 samples[sample_count], ivec2 first_position, out float factors[sample_count]) {
    ivec2 position = first_position;
    uvec2 nearest = samples[0];
    for (int i = 1; i < sample_count; ++i) {
        bool is_nearer = get_depth(samples[i]) < get_depth(nearest);
        nearest = is_nearer ? samples[i] : nearest;
        position = is_nearer ? first_position + get_sample_offset(i) : position;
    }
    float depth = get_depth(nearest);
    float size = get_point_size(nearest);
    float unit_length = get_sample_length(depth);
#ifdef DRAFT
    float radius = max(floor(min(0.6 * size + 0.8, 8.0)), float(outline_radius));
#else
    // A large disk is shaded by its own plane, because the steps to its neighbors would show as cracks.
    bool is_facet = size > 14.0 * float(SAMPLES_PER_AXIS);
    float radius = is_facet ? 1.0 : floor(min(max(0.7 * size + 1.0, 1.5 * float(outline_radius)), 0.5 * max_radius));
#endif
    int offset = int(radius);
    vec2 heights_x = compute_heights(depth, fetch_opposite_depths(position, ivec2(offset, 0)), unit_length * radius);
    vec2 heights_y = compute_heights(depth, fetch_opposite_depths(position, ivec2(0, offset)), unit_length * radius);
    vec2 slope = vec2(compute_slope(heights_x), compute_slope(heights_y));
#ifdef DRAFT
    float concavity = max(heights_x.x + heights_x.y, 0.0) + max(heights_y.x + heights_y.y, 0.0);
    float light = compute_relief_factor(slope) * compute_outline_factor(concavity, 1.0 + abs(slope.x) + abs(slope.y));
#else
    // These are diagonal, except for a facet, where they continue the first two.
    float outer_length = (is_facet ? 2.0 : 1.41421) * unit_length * radius;
    vec2 outer_x = compute_heights(
        depth, fetch_opposite_depths(position, is_facet ? ivec2(2 * offset, 0) : ivec2(offset)), outer_length);
    vec2 outer_y = compute_heights(
        depth, fetch_opposite_depths(position, is_facet ? ivec2(0, 2 * offset) : ivec2(offset, -offset)), outer_length);
    vec2 diagonal_slope = vec2(compute_slope(outer_x), compute_slope(outer_y));
    slope = is_facet ? vec2(select_planar_slope(heights_x, outer_x), select_planar_slope(heights_y, outer_y))
                     : mix(slope, 0.70711 * (diagonal_slope.x + vec2(diagonal_slope.y, -diagonal_slope.y)), 0.6);
    float light = compute_relief_factor(slope);
    float step_tolerance = 1.0 + 2.0 * length(slope);
#endif
#ifdef OCCLUSION
    light *= compute_occlusion_factor(depth, unit_length * step_tolerance * float(6 * SAMPLES_PER_AXIS));
#endif
    for (int i = 0; i < sample_count; ++i) {
        factors[i] = light;
#ifndef DRAFT
        // With several samples, each looks along one diagonal.
        float sample_depth = get_depth(samples[i]);
        float concavity = 0.0;
        for (int diagonal = i; diagonal < max(i + 1, 3 - sample_count); ++diagonal) {
            ivec2 direction = ivec2(1, diagonal == 0 || diagonal == 3 ? 1 : -1);
            vec2 depths = fetch_opposite_depths(first_position + get_sample_offset(i), direction * outline_radius);
            vec2 heights = compute_heights(sample_depth, depths, get_sample_length(sample_depth) * float(outline_radius));
            concavity = max(concavity, heights.x + heights.y);
        }
        float sample_size = get_point_size(samples[i]);
        // The largest stored size stands for all larger ones.
        float step_size = sample_size >= float(DOT_SIZE_CODE) ? 40.0 : min(sample_size, 0.25 * sample_size + 4.0);
        factors[i] *= compute_outline_factor(concavity, step_tolerance * step_size / float(outline_radius));
#endif
    }
}

void main() {
    ivec2 first_position = ivec2(gl_FragCoord.xy) * SAMPLES_PER_AXIS;
    uvec2 samples[sample_count];
    for (int i = 0; i < sample_count; ++i) samples[i] = texelFetch(target, first_position + get_sample_offset(i), 0).xy;

#if !defined(TRANSLUCENT_LAYER) && !defined(FOG) && SAMPLES_PER_AXIS > 1
    // The framebuffer is cleared to the background. llvmpipe skips the rest of a shader only after a discard.
    float min_depth = EMPTY_DEPTH;
    for (int i = 0; i < sample_count; ++i) min_depth = min(min_depth, get_depth(samples[i]));
    if (min_depth >= EMPTY_DEPTH) discard;
#endif
    float factors[sample_count];
    for (int i = 0; i < sample_count; ++i) factors[i] = 1.0;
#ifdef LIGHTING
    compute_light_factors(samples, first_position, factors);
#endif

    color = vec4(0.0);
    for (int i = 0; i < sample_count; ++i) {
        float depth = get_depth(samples[i]);
        vec3 lit_color = apply_light(apply_tone(samples[i]), get_opacity(samples[i]) > 0.0 ? 1.0 : factors[i]);
        vec4 sample_color = depth < EMPTY_DEPTH ? vec4(lit_color, 1.0) : background;
#ifdef TRANSLUCENT_LAYER
        uvec2 translucent_pixel = texelFetch(translucent_target, first_position + get_sample_offset(i), 0).xy;
        bool is_in_front = get_depth(translucent_pixel) < min(depth, EMPTY_DEPTH);
        sample_color = mix(sample_color, vec4(apply_tone(translucent_pixel), 1.0),
                           is_in_front ? get_opacity(translucent_pixel) : 0.0);
#endif
        color += sample_color / float(sample_count);
    }
#ifdef FOG
    vec4 fog_color = texture(fog, gl_FragCoord.xy * pixel_to_fog_texcoord);
    color = fog_color + (1.0 - fog_color.a) * color;
#endif
#if defined(TRANSLUCENT_LAYER) || defined(FOG) || SAMPLES_PER_AXIS > 1
    color.rgb /= max(color.a, 1e-6);
#endif
}
