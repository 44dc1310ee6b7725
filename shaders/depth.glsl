// Encoding of view-space depth for the rasterizers that use the GL depth test.

uniform float depth_unit;

// Returns a value in [-1, 1]. A float's bit pattern grows like its logarithm, which distributes the depth buffer's
// precision evenly over 32 octaves for each sign.
float depth_to_z(float depth) {
    int step_index = max(floatBitsToInt(abs(depth)) - floatBitsToInt(depth_unit), 0) >> IGNORED_DEPTH_BITS;
    const int step_count = 32 << (23 - IGNORED_DEPTH_BITS);
    return sign(depth) * float(min(step_index, step_count - 2)) / float(step_count);
}

int quantize_depth(float depth) {
    return floatBitsToInt(depth) & (-1 << IGNORED_DEPTH_BITS);
}
