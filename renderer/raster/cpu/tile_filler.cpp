#include "renderer/raster/cpu/tile_filler.h"

// Highway compiles this file once per instruction set, and selects one at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "renderer/raster/cpu/tile_filler.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cairn::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t max_lanes = 16;
constexpr hn::CappedTag<float, max_lanes> float_tag;
constexpr hn::RebindToSigned<decltype(float_tag)> int_tag;
using FloatVector = hn::Vec<decltype(float_tag)>;

/// Outer edges are expanded by this many pixels, so that rounding leaves no cracks between adjacent quads.
constexpr float edge_overlap = 1.0F / 256;

/// One value per SIMD lane, that is, per quad.
template <typename T>
struct alignas(64) PerQuad : std::array<T, max_lanes> {};

/// Rasterization setup for one SIMD vector of quads.
struct QuadSetup {
    /// Coefficients of a·x + b·y + c for the edge from each corner to the next, then for the diagonal from corner 2 to
    /// 0.
    std::array<std::array<PerQuad<float>, 3>, 5> edges;
    std::array<PerQuad<float>, 4> depths;
    std::array<PerQuad<float>, 4> shades;
    PerQuad<float> min_depths;
    std::array<PerQuad<std::int32_t>, 4> bounds;  ///< Min x, min y, max x, max y.
};

struct Corner {
    FloatVector x, y, w;
};

HWY_INLINE FloatVector broadcast(float value) {
    return hn::Set(float_tag, value);
}

HWY_INLINE FloatVector extract_field(hn::Vec<decltype(int_tag)> packed_values, int shift, int mask, int bias = 0) {
    const auto bits = hn::And(hn::ShiftRightSame(packed_values, shift), hn::Set(int_tag, mask));
    return hn::ConvertTo(float_tag, hn::Sub(bits, hn::Set(int_tag, bias)));
}

/// Returns the edge function at `third_corner`, which is positive if the three corners are counterclockwise.
HWY_INLINE FloatVector store_edge(const Corner& start, const Corner& end, const Corner& third_corner, float overlap,
                                  std::array<PerQuad<float>, 3>& edge) {
    const FloatVector a = hn::MulSub(start.y, end.w, hn::Mul(start.w, end.y));
    const FloatVector b = hn::MulSub(start.w, end.x, hn::Mul(start.x, end.w));
    const FloatVector c = hn::MulSub(start.x, end.y, hn::Mul(start.y, end.x));
    hn::Store(a, float_tag, edge[0].data());
    hn::Store(b, float_tag, edge[1].data());
    hn::Store(hn::MulAdd(hn::Add(hn::Abs(a), hn::Abs(b)), broadcast(overlap), c), float_tag, edge[2].data());
    return hn::MulAdd(a, third_corner.x, hn::MulAdd(b, third_corner.y, hn::Mul(c, third_corner.w)));
}

/// Sets up the quads starting at index `first`. Returns a bit mask of the quads that may overlap `tile`.
HWY_INLINE unsigned set_up_quads(const Chunk& chunk, std::size_t first, const RasterRules& rules, const Region& tile,
                                 QuadSetup& setup) {
    const Faces& faces = *chunk.item->faces;
    const BlockProjection& projection = *chunk.projection;
    const glm::vec2 principal_point = rules.center - 1.0F - glm::vec2(tile.origin);  // Pixel centers are integers.
    const auto load_lanes = [&](const std::vector<std::uint32_t>& values) HWY_ATTR {
        return hn::LoadU(int_tag, reinterpret_cast<const std::int32_t*>(&values[first]));
    };
    const auto project_corner = [&](std::size_t i) HWY_ATTR {
        const auto packed_values = load_lanes(faces.corners[i]);
        const FloatVector x = extract_field(packed_values, 0, 1023, projection.origin.x);
        const FloatVector y = extract_field(packed_values, 10, 1023, projection.origin.y);
        const FloatVector z = extract_field(packed_values, 20, 1023, projection.origin.z);
        const auto dot_row = [&](const glm::vec4& row) HWY_ATTR {
            return hn::MulAdd(x, broadcast(row.x),
                              hn::MulAdd(y, broadcast(row.y), hn::MulAdd(z, broadcast(row.z), broadcast(row.w))));
        };
        const FloatVector depth = dot_row(projection.rows[2]);
        const FloatVector w = rules.is_orthographic ? broadcast(1) : depth;
        hn::Store(depth, float_tag, setup.depths[i].data());
        return Corner{hn::MulAdd(w, broadcast(principal_point.x), dot_row(projection.rows[0])),
                      hn::MulAdd(w, broadcast(principal_point.y), dot_row(projection.rows[1])), w};
    };
    const std::array corners{project_corner(0), project_corner(1), project_corner(2), project_corner(3)};
    const glm::vec2 max_pixel(tile.size - 1);
    const auto intersects_half_space = [&](float x, float y, float w) HWY_ATTR {
        const auto evaluate_plane = [&](const Corner& vertex) HWY_ATTR {
            return hn::MulAdd(vertex.x, broadcast(x),
                              hn::MulAdd(vertex.y, broadcast(y), hn::Mul(vertex.w, broadcast(w))));
        };
        return hn::Gt(hn::Max(hn::Max(evaluate_plane(corners[0]), evaluate_plane(corners[1])),
                              hn::Max(evaluate_plane(corners[2]), evaluate_plane(corners[3]))),
                      broadcast(0));
    };
    auto overlap_mask = hn::And(hn::And(intersects_half_space(1, 0, 1), intersects_half_space(-1, 0, max_pixel.x + 1)),
                                hn::And(intersects_half_space(0, 1, 1), intersects_half_space(0, -1, max_pixel.y + 1)));
    if (hn::AllFalse(float_tag, overlap_mask)) return 0;
    const auto load_depths = [&](std::size_t i) HWY_ATTR { return hn::Load(float_tag, setup.depths[i].data()); };
    hn::Store(hn::Min(hn::Min(load_depths(0), load_depths(1)), hn::Min(load_depths(2), load_depths(3))), float_tag,
              setup.min_depths.data());

    // A quad that extends behind the eye is bounded only by the tile.
    Corner min_corner{broadcast(max_pixel.x + 1), broadcast(max_pixel.y + 1), broadcast(0)};
    Corner max_corner{broadcast(-1), broadcast(-1), broadcast(0)};
    auto behind_eye_mask = hn::Le(corners[0].w, broadcast(0));
    for (const Corner& vertex : corners) {
        const FloatVector scale = hn::Div(broadcast(1), vertex.w);
        min_corner = {hn::Min(min_corner.x, hn::Mul(vertex.x, scale)), hn::Min(min_corner.y, hn::Mul(vertex.y, scale)),
                      min_corner.w};
        max_corner = {hn::Max(max_corner.x, hn::Mul(vertex.x, scale)), hn::Max(max_corner.y, hn::Mul(vertex.y, scale)),
                      max_corner.w};
        behind_eye_mask = hn::Or(behind_eye_mask, hn::Le(vertex.w, broadcast(0)));
    }
    const auto compute_min_bound = [&](FloatVector edge) HWY_ATTR {
        return hn::IfThenZeroElse(behind_eye_mask,
                                  hn::Max(hn::Ceil(hn::Sub(edge, broadcast(edge_overlap))), broadcast(0)));
    };
    const auto compute_max_bound = [&](FloatVector edge, float limit) HWY_ATTR {
        return hn::IfThenElse(behind_eye_mask, broadcast(limit),
                              hn::Min(hn::Floor(hn::Add(edge, broadcast(edge_overlap))), broadcast(limit)));
    };
    const std::array bounds{compute_min_bound(min_corner.x), compute_min_bound(min_corner.y),
                            compute_max_bound(max_corner.x, max_pixel.x), compute_max_bound(max_corner.y, max_pixel.y)};
    overlap_mask = hn::And(overlap_mask, hn::And(hn::Le(bounds[0], bounds[2]), hn::Le(bounds[1], bounds[3])));

    std::array<FloatVector, 4> signed_areas{};
    for (std::size_t i = 0; i < 4; ++i) {
        signed_areas[i] =
            store_edge(corners[i], corners[(i + 1) % 4], corners[(i + 2) % 4], edge_overlap, setup.edges[i]);
        hn::Store(hn::ConvertTo(int_tag, bounds[i]), int_tag, setup.bounds[i].data());
        const FloatVector shade = extract_field(load_lanes(faces.shades), static_cast<int>(8 * i), 255);
        hn::Store(hn::Mul(shade, broadcast(1.0F / Faces::neutral_shade)), float_tag, setup.shades[i].data());
    }
    store_edge(corners[2], corners[0], corners[1], 0, setup.edges[4]);
    overlap_mask = hn::And(overlap_mask, hn::Gt(hn::Max(signed_areas[0], signed_areas[2]), broadcast(0)));
    std::array<std::uint8_t, 8> mask_bytes{};
    hn::StoreMaskBits(float_tag, overlap_mask, mask_bytes.data());
    return mask_bytes[0] | unsigned{mask_bytes[1]} << 8U;
}

/// One SIMD vector of pixels that a quad may cover.
struct PixelBlock {
    std::uint8_t quad;
    std::uint8_t strip;
    std::uint16_t offset;  ///< Pixel offset within the strip.

    std::size_t get_buffer_index() const { return strip * TileFiller::strip_pixel_count + offset; }
};

constexpr std::size_t block_capacity = 1024;

struct QuadFiller {
    TileFiller::Buffers& buffers;
    float near_depth = 0;
    const Rgb* colors = nullptr;  ///< Colors of the quads in `setup`.
    QuadSetup setup{};
    std::size_t block_count = 0;
    std::array<PixelBlock, block_capacity> blocks{};

    /// Appends the block if `is_candidate` is true, unless all its pixels are nearer than `quad`.
    HWY_INLINE void append_if_visible(std::size_t quad, std::size_t strip, std::size_t offset, bool is_candidate,
                                      std::size_t& write_index) {
        const PixelBlock block{static_cast<std::uint8_t>(quad), static_cast<std::uint8_t>(strip),
                               static_cast<std::uint16_t>(offset)};
        blocks[write_index] = block;
        const auto visible_mask =
            hn::Gt(hn::Load(float_tag, &buffers.depths[block.get_buffer_index()]), broadcast(setup.min_depths[quad]));
        write_index +=
            static_cast<std::size_t>(is_candidate) & static_cast<std::size_t>(!hn::AllFalse(float_tag, visible_mask));
    }

    HWY_INLINE void list_blocks(std::size_t quad) {
        const std::size_t lanes = hn::Lanes(float_tag);
        const auto get_bound = [&](std::size_t i) { return static_cast<std::size_t>(setup.bounds[i][quad]); };
        const std::size_t first_strip = get_bound(0) / TileFiller::strip_width;
        const std::size_t last_strip = get_bound(2) / TileFiller::strip_width;
        const std::size_t first_offset = get_bound(1) * TileFiller::strip_width / lanes * lanes;
        const std::size_t last_offset = ((get_bound(3) + 1) * TileFiller::strip_width - 1) / lanes * lanes;
        std::size_t write_index = block_count;
        if (last_strip - first_strip <= 1 && last_offset - first_offset <= lanes) {
            append_if_visible(quad, first_strip, first_offset, true, write_index);
            append_if_visible(quad, first_strip, last_offset, last_offset != first_offset, write_index);
            append_if_visible(quad, last_strip, first_offset, last_strip != first_strip, write_index);
            append_if_visible(quad, last_strip, last_offset,
                              (last_strip - first_strip) * (last_offset - first_offset) != 0, write_index);
        } else {
            for (std::size_t strip = first_strip; strip <= last_strip; ++strip) {
                for (std::size_t offset = first_offset; offset <= last_offset; offset += lanes)
                    append_if_visible(quad, strip, offset, true, write_index);
                if (write_index > block_capacity - TileFiller::strip_pixel_count - 4 * max_lanes)
                    fill_blocks(std::exchange(write_index, 0));
            }
        }
        block_count = write_index;
    }

    HWY_INLINE void fill_blocks(std::size_t listed_count) {
        for (const PixelBlock block : std::span(blocks).first(listed_count)) {
            const auto broadcast_quad_value = [&](const PerQuad<float>& values)
                                                  HWY_ATTR { return broadcast(values[block.quad]); };
            const auto index = hn::Iota(int_tag, block.offset);
            const auto column = hn::And(index, hn::Set(int_tag, TileFiller::strip_width - 1));
            const FloatVector x =
                hn::ConvertTo(float_tag, hn::Add(column, hn::Set(int_tag, block.strip * TileFiller::strip_width)));
            const FloatVector y = hn::ConvertTo(float_tag, hn::ShiftRight<2>(index));
            const auto evaluate_edge = [&](std::size_t edge_index) HWY_ATTR {
                const auto& [a, b, c] = setup.edges[edge_index];
                return hn::MulAdd(x, broadcast_quad_value(a),
                                  hn::MulAdd(y, broadcast_quad_value(b), broadcast_quad_value(c)));
            };
            // Barycentric weights of corner 0, corner 2, and the third corner of the triangle that contains the pixel.
            const FloatVector diagonal = evaluate_edge(4);
            const auto first_triangle_mask = hn::Ge(diagonal, broadcast(0));
            const FloatVector first_weight = hn::IfThenElse(first_triangle_mask, evaluate_edge(1), evaluate_edge(2));
            const FloatVector opposite_weight = hn::IfThenElse(first_triangle_mask, evaluate_edge(0), evaluate_edge(3));
            const FloatVector third_weight = hn::Abs(diagonal);
            const FloatVector scale =
                hn::Div(broadcast(1), hn::Add(hn::Add(first_weight, opposite_weight), third_weight));
            const auto interpolate = [&](const std::array<PerQuad<float>, 4>& corner_values) HWY_ATTR {
                const FloatVector third_term =
                    hn::Mul(third_weight, hn::IfThenElse(first_triangle_mask, broadcast_quad_value(corner_values[1]),
                                                         broadcast_quad_value(corner_values[3])));
                return hn::Mul(
                    hn::MulAdd(first_weight, broadcast_quad_value(corner_values[0]),
                               hn::MulAdd(opposite_weight, broadcast_quad_value(corner_values[2]), third_term)),
                    scale);
            };
            const FloatVector depth = interpolate(setup.depths);
            const auto inside_mask = hn::And(hn::Ge(hn::Min(first_weight, opposite_weight), broadcast(0)),
                                             hn::Gt(depth, broadcast(near_depth)));
            const auto write_mask =
                hn::And(inside_mask, hn::Lt(depth, hn::Load(float_tag, &buffers.depths[block.get_buffer_index()])));
            const auto store_masked = [&](auto tag, auto values, auto& buffer) HWY_ATTR {
                auto* destination = &buffer[block.get_buffer_index()];
                hn::Store(hn::IfThenElse(hn::RebindMask(tag, write_mask), values, hn::Load(tag, destination)), tag,
                          destination);
            };
            store_masked(float_tag, depth, buffers.depths);
            store_masked(float_tag, interpolate(setup.shades), buffers.shades);
            store_masked(int_tag, hn::Set(int_tag, static_cast<std::int32_t>(colors[block.quad])), buffers.colors);
        }
    }
};

void fill_chunks(std::span<const Chunk* const> chunks, const RasterRules& rules, const Region& tile,
                 TileFiller::Buffers& buffers) {
    const std::size_t lanes = hn::Lanes(float_tag);
    QuadFiller filler{buffers, rules.is_orthographic ? -empty_depth : rules.depth_unit};
    for (const Chunk* chunk : chunks) {
        for (const PointRange& range : chunk->ranges) {
            const std::size_t begin = std::max(range.first, chunk->first);
            const std::size_t end = std::min(range.last, chunk->first + chunk->count);
            for (std::size_t first = begin / lanes * lanes; first < end; first += lanes) {
                const unsigned range_mask =
                    ((1U << std::min(end - first, lanes)) - 1) & ~0U << (std::max(begin, first) - first);
                filler.colors = &(*chunk->item->colors)[first];
                for (unsigned remaining_mask = set_up_quads(*chunk, first, rules, tile, filler.setup) & range_mask;
                     remaining_mask != 0; remaining_mask &= remaining_mask - 1) {
                    filler.list_blocks(static_cast<std::size_t>(std::countr_zero(remaining_mask)));
                }
                filler.fill_blocks(std::exchange(filler.block_count, 0));
            }
        }
    }
}

/// Shades the pixels of `buffers`, writes those that pass the depth test to `output`, and clears `buffers`.
void merge_buffers(TileFiller::Buffers& buffers, const Region& tile, RasterPixel* output, std::size_t output_stride) {
    const glm::vec<2, std::size_t> size(tile.size);
    for (std::size_t strip = 0; strip * TileFiller::strip_width < size.x; ++strip) {
        alignas(64) std::array<std::int32_t, 2 * TileFiller::strip_pixel_count> shaded_pixels;  // NOLINT(*-member-init)
        bool has_drawn_pixels = false;
        for (std::size_t i = 0; i < TileFiller::strip_pixel_count; i += hn::Lanes(float_tag)) {
            const std::size_t buffer_index = strip * TileFiller::strip_pixel_count + i;
            const auto color = hn::Load(int_tag, &buffers.colors[buffer_index]);
            const auto shade_channel = [&, shade =
                                               hn::Load(float_tag, &buffers.shades[buffer_index])](int shift) HWY_ATTR {
                return hn::ShiftLeftSame(
                    hn::NearestInt(hn::Min(hn::Mul(extract_field(color, shift, 255), shade), broadcast(255))), shift);
            };
            const auto opacity = hn::ShiftLeft<24>(hn::ShiftRight<24>(color));
            const FloatVector depth = hn::Load(float_tag, &buffers.depths[buffer_index]);
            const auto drawn_mask = hn::Lt(depth, broadcast(empty_depth));
            has_drawn_pixels = has_drawn_pixels || !hn::AllFalse(float_tag, drawn_mask);
            hn::StoreInterleaved2(
                hn::Or(hn::Or(shade_channel(0), shade_channel(8)), hn::Or(shade_channel(16), opacity)),
                hn::BitCast(int_tag, depth), int_tag, &shaded_pixels[2 * i]);
            hn::Store(broadcast(empty_depth), float_tag, &buffers.depths[buffer_index]);
        }
        // Pixels reinterpreted as doubles compare by depth.
        const std::size_t width =
            std::min<std::size_t>(TileFiller::strip_width, size.x - strip * TileFiller::strip_width);
        for (std::size_t y = 0; y < size.y && has_drawn_pixels; ++y) {
            RasterPixel* row = output + y * output_stride + strip * TileFiller::strip_width;
            const auto* source = reinterpret_cast<const std::byte*>(&shaded_pixels[2 * y * TileFiller::strip_width]);
            for (std::size_t x = 0; x < width; ++x) {
                row[x] = std::bit_cast<RasterPixel>(
                    std::min(std::bit_cast<double>(row[x]), load_unaligned<double>(source + x * sizeof(double))));
            }
        }
    }
}

}  // namespace
}  // namespace cairn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cairn {

HWY_EXPORT(fill_chunks);
HWY_EXPORT(merge_buffers);

TileFiller::TileFiller() {
    buffers_->depths.fill(empty_depth);
}

void TileFiller::draw(std::span<const Chunk* const> chunks, const RasterRules& rules, const Region& tile,
                      RasterPixel* output, std::size_t output_stride) {
    HWY_DYNAMIC_DISPATCH(fill_chunks)(chunks, rules, tile, *buffers_);
    HWY_DYNAMIC_DISPATCH(merge_buffers)(*buffers_, tile, output, output_stride);
}

}  // namespace cairn
#endif
