// Rasterizes one batch of points per work group, following Schuetz, Kerbl and Wimmer (2022). Each pixel keeps the
// minimum (depth, draw list index) pair: in one pass with 64-bit atomics (ATOMIC_64), or in two passes of the same
// program, which guarantees identical depths. With BLEND, the shader instead sums the colors near the front depth.
// Large points are queued, and then get one work group each.

#include "splat.glsl"
#include "batches.glsl"

layout(local_size_x = GROUP_SIZE) in;

struct QueueEntry {
    Splat splat;
    uint payload;
};

layout(std430, binding = SCHEDULE) readonly buffer Schedule { uint schedule[]; };
layout(std430, binding = QUEUE) buffer Queue {
    uvec3 queue_group_counts;
    uint queue_length;
    QueueEntry queue[];
};

uniform int pass;
uniform bool is_queue_pass;
uniform uint schedule_offset;

#if defined(BLEND)
#include "blend.glsl"
layout(std430, binding = SUMS) buffer Sums { uint sums[]; };
#elif defined(ATOMIC_64)
layout(std430, binding = PIXELS) buffer Pixels { uint64_t pixels[]; };
#else
layout(std430, binding = PIXELS) buffer Pixels { uint pixels[]; };
#endif

// Most points are occluded, and a plain read detects that much faster than an atomic operation.
void write_pixel(Splat splat, uint payload, ivec2 pixel) {
    int index = pixel.y * size.x + pixel.x;
    vec2 depths;
    if (!get_fragment(splat, vec2(pixel), depths)) return;
    uint key = to_depth_key(quantize_depth(depths.x));
#if defined(BLEND)
    uvec4 contribution = compute_blend_contribution(payload, splat, pixel);
    if (contribution.a == 0u) return;
    for (int channel = 0; channel < 4; ++channel) atomicAdd(sums[4 * index + channel], contribution[channel]);
#elif defined(ATOMIC_64)
    uint64_t packed_key = uint64_t(key) << 32 | uint64_t(payload);
    if (packed_key < pixels[index]) atomicMin(pixels[index], packed_key);
#else
    uint min_key = pixels[2 * index + 1];
    if (pass == 0 && key < min_key) atomicMin(pixels[2 * index + 1], key);
    if (pass == 1 && key == min_key) atomicMin(pixels[2 * index], payload);
#endif
}

// Returns the region pixels that `splat` covers: inclusive minimum (xy) and exclusive maximum (zw).
ivec4 get_pixel_bounds(Splat splat) {
    vec2 corner = get_corner(splat);
    return ivec4(clamp(vec4(corner, corner + splat.size), vec4(0.0), vec4(size, size)));
}

// Half of QUEUE_CAPACITY is reserved for the largest points, each of which would stall a single thread.
bool try_enqueue(Splat splat, uint payload) {
    if (queue_length >= (splat.size > 4.0 * MAX_SINGLE_THREAD_SIZE ? QUEUE_CAPACITY : QUEUE_CAPACITY / 2u))
        return false;
    uint queue_index = atomicAdd(queue_length, 1u);
    if (queue_index >= QUEUE_CAPACITY) return false;
    queue[queue_index] = QueueEntry(splat, payload);
    if (queue_index < MAX_WORK_GROUPS) atomicAdd(queue_group_counts.x, 1u);
    return true;
}

void draw_queue() {
    for (uint queue_index = gl_WorkGroupID.x; queue_index < min(queue_length, QUEUE_CAPACITY);
         queue_index += MAX_WORK_GROUPS) {
        QueueEntry entry = queue[queue_index];
        ivec4 bounds = get_pixel_bounds(entry.splat);
        ivec2 extent = bounds.zw - bounds.xy;
        for (int i = int(gl_LocalInvocationID.x); i < extent.x * extent.y; i += GROUP_SIZE) {
            write_pixel(entry.splat, entry.payload, bounds.xy + ivec2(i % extent.x, i / extent.x));
        }
    }
}

void draw_batch(Batch batch) {
    uint next_range = batch.first_range;
    PointRange range = PointRange(0u, 0u, 0.0);
    for (uint point = batch.first + gl_LocalInvocationID.x; point < batch.last; point += uint(GROUP_SIZE)) {
        while (range.last <= point && next_range < batch.last_range) range = ranges[next_range++];
        if (point < range.first || point >= range.last) continue;
        uint shape = read_shape(batch, point);
        Splat splat = make_splat(read_cell(batch, point), batch.rows, range.width, shape, batch.sizing);
        ivec4 bounds = get_pixel_bounds(splat);
        if (shape == 0u || !is_in_front(splat) || bounds.x == bounds.z || bounds.y == bounds.w) continue;
#ifdef BLEND
        uint payload = words[get_color_offset(batch, point)];
        if (payload >> 24 != 0u) continue;
#else
        uint payload = batch.draw_order + (point - batch.first);
#endif
        if (splat.size > MAX_SINGLE_THREAD_SIZE && try_enqueue(splat, payload)) continue;
        for (int y = bounds.y; y < bounds.w; ++y) {
            for (int x = bounds.x; x < bounds.z; ++x) write_pixel(splat, payload, ivec2(x, y));
        }
    }
}

void main() {
    if (is_queue_pass) {
        draw_queue();
    } else {
        draw_batch(batches[schedule[schedule_offset + gl_WorkGroupID.x]]);
    }
}
