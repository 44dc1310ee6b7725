// Declarations shared by the compute rasterizer's shaders. The layouts must match batches.h and point_pool.h in
// renderer/raster/compute. Needs splat.glsl.

struct Batch {
    vec4 rows[3];
    ivec3 offset;
    int shift;
    Sizing sizing;
    uint position_word_count;
    uint word_offset;
    uint block_point_count;
    uint first;
    uint last;
    uint first_range;
    uint last_range;
    uint draw_order;
    uint arena_buffer;
    uint shape_offset;
};

struct PointRange {
    uint first;
    uint last;
    float width;
};

layout(std430, binding = BATCHES) readonly buffer Batches { Batch batches[]; };
layout(std430, binding = POINTS) readonly buffer Points { uint words[]; };
layout(std430, binding = RANGES) readonly buffer Ranges { PointRange ranges[]; };
layout(std430, binding = SHAPES) readonly buffer Shapes { uint shapes[]; };

uniform ivec2 size;

uint get_color_offset(Batch batch, uint point) {
    return batch.word_offset + 3u * batch.block_point_count + point;
}

ivec3 read_cell(Batch batch, uint point) {
    const uvec3 field_shifts = uvec3(0, 10, 20);
    uint position = batch.word_offset + point;
    uvec3 cell = (uvec3(words[position]) >> field_shifts & 1023u) << 20;
    if (batch.position_word_count > 1u)
        cell |= (uvec3(words[position + batch.block_point_count]) >> field_shifts & 1023u) << 10;
    if (batch.position_word_count > 2u)
        cell |= uvec3(words[position + 2u * batch.block_point_count]) >> field_shifts & 1023u;
    return ivec3((cell << 1) >> uint(batch.shift)) + batch.offset;
}

uint read_shape(Batch batch, uint point) {
    return batch.shape_offset != ~0u ? shapes[batch.shape_offset + point] : default_shape;
}

// Keys compare like their depths, for either sign. The key of an empty pixel has all bits set.
uint to_depth_key(int depth_bits) {
    return depth_bits < 0 ? ~uint(depth_bits) : uint(depth_bits) | 0x80000000u;
}

uint to_depth_bits(uint key) {
    return key < 0x80000000u ? ~key : key & 0x7fffffffu;
}
