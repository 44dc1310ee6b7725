// Lighting terms that are computed from the depth buffer. Lengths on screen are in samples. Needs target.glsl.

uniform usampler2D target;
uniform ivec2 max_sample;
uniform vec2 sample_length;  // The world length of one sample is x * depth + y.

float fetch_depth(ivec2 position) {
    ivec2 clamped_position = clamp(position, ivec2(0), max_sample);
    uvec2 pixel = texelFetch(target, clamped_position, 0).xy;
    // A dot casts no shadow, which would make it look larger.
    float depth = is_dot(pixel) ? EMPTY_DEPTH : get_depth(pixel);
#ifdef DRAFT
    return depth;
#else
    // Repeating the border would flatten the slopes there.
    return clamped_position == position ? depth : EMPTY_DEPTH;
#endif
}

// Returns the depths at `position` + `offset` and at `position` - `offset`.
vec2 fetch_opposite_depths(ivec2 position, ivec2 offset) {
    return vec2(fetch_depth(position + offset), fetch_depth(position - offset));
}

float get_sample_length(float depth) {
    return sample_length.x * depth + sample_length.y;
}

// Returns how much nearer than `depth` the `opposite_depths` are, in multiples of `unit_length`.
vec2 compute_heights(float depth, vec2 opposite_depths, float unit_length) {
    return clamp((depth - opposite_depths) * (1.0 / unit_length), -1e4, 1e4);
}

// Returns the depth per unit of length toward the first of two opposite `heights`. A side that lies across a
// silhouette has almost no weight.
float compute_slope(vec2 heights) {
    vec2 inverse_weights = 1.0 + heights * heights * (1.0 / 16.0);
    inverse_weights *= inverse_weights;
    return (heights.y * inverse_weights.x - heights.x * inverse_weights.y) /
           (inverse_weights.x + inverse_weights.y + 1e-3 * inverse_weights.x * inverse_weights.y);
}

// Like `compute_slope`, but uses only the side on which the `outer_heights`, from twice as far, continue the plane.
float select_planar_slope(vec2 heights, vec2 outer_heights) {
    vec2 errors = abs(heights - outer_heights) + max(abs(heights) - 8.0, 0.0);
    vec2 slopes = clamp(vec2(-heights.x, heights.y), -8.0, 8.0);
    float flatter_slope = abs(slopes.x) < abs(slopes.y) ? slopes.x : slopes.y;
    // At the corner of a cell, neither side does.
    if (min(errors.x, errors.y) > 0.3) return clamp(flatter_slope, -0.7, 0.7);
    if (min(errors.x, errors.y) > 0.02) return clamp(0.5 * (outer_heights.y - outer_heights.x), -8.0, 8.0);
    return errors.x < errors.y ? slopes.x : slopes.y;
}
