// Point projection and coverage, following renderer/raster/projection.h.

#include "depth.glsl"

uniform bool orthographic;
uniform vec2 center;
uniform float inverse_focal_pixels;

struct Sizing {
    float pixels_per_width;
    float min_size;
    float max_size;
    float max_dot_size;
    float max_flat_size;
    float snap_pixels;
};

struct Splat {
    vec2 position;  // The center, offset by half a pixel up and to the right.
    vec2 slope;
    vec2 elongation;
    float size;
    float depth;
    float pixel_length;
    float corner_cut;  // Negative for a disk.
};

// The `PointShape` of a point that has none: the full width of its range, and no normal.
const uint default_shape = 127u;

Splat make_splat(ivec3 cell, vec4 rows[3], float range_width, uint shape, Sizing sizing) {
    vec4 cell_position = vec4(cell, 1.0);
    float depth = dot(rows[2], cell_position);
    float scale = orthographic ? 1.0 : 1.0 / depth;
    float width = range_width * uintBitsToFloat((shape & 127u) + WIDTH_CODE_BIAS << 21);
    float size = clamp(ceil(width * sizing.pixels_per_width * scale), sizing.min_size,
                       (shape & 128u) != 0u ? sizing.max_dot_size : sizing.max_size);
    vec2 offset = vec2(dot(rows[0], cell_position), dot(rows[1], cell_position)) * scale;
    Splat splat = Splat(offset + center, vec2(0.0), vec2(0.0), size, depth,
                        inverse_focal_pixels * (orthographic ? 1.0 : depth),
                        sizing.max_flat_size < MAX_SPLAT_SIZE ? floor((size - 0.5) / 3.0) : 0.0);
    float snap = sizing.snap_pixels;
    if (snap > 0.0)
        splat.position = floor((splat.position - 0.5 * (size + 1.0 - snap)) / snap) * snap + 0.5 * (size + 1.0);
    if (size <= sizing.max_flat_size) return splat;

    vec3 normal = vec3(ivec3(shape) << ivec3(16, 8, 0) >> 24);
    vec2 lateral = vec2(dot(rows[0].xyz, normal), dot(rows[1].xyz, normal)) * inverse_focal_pixels;
    vec2 ray = offset * (orthographic ? 0.0 : inverse_focal_pixels);
    float along_ray = dot(rows[2].xyz, normal) + dot(lateral, ray);
    float divisor = max(max(abs(along_ray), length(lateral) / MAX_DISK_SLOPE), 1e-30);
    splat.slope = lateral / (along_ray < 0.0 ? divisor : -divisor);
    splat.elongation = 2.0 * ray + (1.0 + dot(ray, ray)) * splat.slope;
    splat.corner_cut = -1.0;
    return splat;
}

vec2 get_corner(Splat splat) {
    return floor(splat.position - 0.5 * splat.size);
}

bool is_in_front(Splat splat) {
    return orthographic || splat.depth > depth_unit;
}

// Returns true if `splat` covers `pixel`, which must be in its square. `depths` are the tested and the written depth.
bool get_fragment(Splat splat, vec2 pixel, out vec2 depths) {
    depths = vec2(splat.depth);
    if (splat.corner_cut >= 0.0) {
        vec2 steps = min(pixel - get_corner(splat), get_corner(splat) + (splat.size - 1.0) - pixel);
        return steps.x + steps.y >= splat.corner_cut;
    }
    vec2 offset = pixel + 1.0 - splat.position;
    float rise = dot(splat.slope, offset);
    float squared_distance = dot(offset, offset) + max(rise * dot(splat.elongation, offset), 0.0);
    depths += splat.pixel_length * rise;
    depths.x += splat.pixel_length * CONE_SLOPE * sqrt(squared_distance);
    return squared_distance <= 0.25 * splat.size * splat.size;
}

// Returns the raster target's depth channel.
uint pack_depth_and_size(float depth, float size, uint shape) {
    return uint(quantize_depth(depth) | ((shape & 128u) != 0u ? DOT_SIZE_CODE : min(int(size), DOT_SIZE_CODE) - 1));
}
