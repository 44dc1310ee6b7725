// Writes the color and depth of each pixel's nearest point if that point is in the bound `arena_buffer`. The first
// pass finds the batch for all pixels.

#include "splat.glsl"
#include "batches.glsl"

layout(std430, binding = PIXELS) readonly buffer Pixels { uvec2 pixels[]; };
layout(std430, binding = PIXEL_BATCHES) buffer PixelBatches { uint pixel_batches[]; };

uniform uint batch_count;
uniform uint arena_buffer;
uniform bool is_first_pass;

out uvec2 pixel;

uint find_batch(uint draw_order) {
    uint low = 0u;
    for (uint high = batch_count; high - low > 1u;) {
        uint middle = (low + high) / 2u;
        if (batches[middle].draw_order <= draw_order) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return low;
}

void main() {
    int index = int(gl_FragCoord.y) * size.x + int(gl_FragCoord.x);
    uvec2 nearest_point = pixels[index];
    if (nearest_point.y == ~0u) discard;
    uint batch_index = is_first_pass ? find_batch(nearest_point.x) : pixel_batches[index];
    if (is_first_pass) pixel_batches[index] = batch_index;
    Batch batch = batches[batch_index];
    if (batch.arena_buffer != arena_buffer) discard;
    uint point = nearest_point.x - batch.draw_order + batch.first;
    pixel = uvec2(words[get_color_offset(batch, point)], to_depth_bits(nearest_point.y));
    if (pixel.x >> 24 == 0u) {
        uint range = batch.first_range;
        while (ranges[range].last <= point) ++range;
        Splat splat =
            make_splat(read_cell(batch, point), batch.rows, ranges[range].width, read_shape(batch, point), batch.sizing);
        vec2 depths;
        get_fragment(splat, floor(gl_FragCoord.xy), depths);
        pixel.y = pack_depth_and_size(depths.y, splat.size, read_shape(batch, point));
    }
    gl_FragDepth = 0.5 + 0.5 * depth_to_z(uintBitsToFloat(pixel.y));
}
