#include "renderer/raster/cpu/tile_splatter.h"

#include <algorithm>
#include <bit>
#include <cmath>

// Highway compiles this file once per instruction set, and selects one at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "renderer/raster/cpu/tile_splatter.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cairn::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Each plane has a bottom and a left margin for points that overlap the tile from outside, and ends with rows that stay
// empty, which a dilation of the next plane reads.
constexpr int margin = TileSplatter::plane_count;
constexpr int stride = tile_size.x + margin;
constexpr std::size_t plane_size = std::size_t{stride} * (tile_size.y + margin);
constexpr std::size_t plane_pitch = plane_size + 3 * std::size_t{stride};

// A key is a RasterPixel whose color field holds the point's draw order index and, in the low bits, its size minus 1
// or `key_dot_code`.
// Index 0 is the background.
constexpr int key_size_bits = 4;
constexpr int key_dot_code = (1 << key_size_bits) - 1;
constexpr double empty_key = std::bit_cast<double>(RasterPixel{});

constexpr hn::CappedTag<float, 16> float_tag;
constexpr hn::RebindToSigned<decltype(float_tag)> int_tag;
constexpr hn::CappedTag<double, margin> double_tag;
constexpr std::size_t chunk_capacity = points_per_chunk + 16;

/// The points of one chunk that overlap the tile.
struct ChunkBuffers {
    alignas(64) std::array<float, chunk_capacity> widths{};
    std::size_t small_count = 0;
    alignas(64) std::array<std::int32_t, 2 * chunk_capacity> small_keys{};
    alignas(64) std::array<std::int32_t, chunk_capacity> small_positions{};  ///< Plane offsets.
    std::size_t large_count = 0;
    alignas(64) std::array<std::int32_t, chunk_capacity> large_indices{};  ///< Within the chunk.
};

/// Writes one width per point to `widths`. Points outside all ranges get a negative width.
HWY_INLINE void expand_widths(const Chunk& chunk, float* widths) {
    std::size_t filled_count = 0;
    const auto fill_widths = [&](std::size_t end, float width) HWY_ATTR {
        for (std::size_t i = filled_count; i < end; i += hn::Lanes(float_tag))
            hn::StoreU(hn::Set(float_tag, width), float_tag, widths + i);
        filled_count = end;
    };
    for (const PointRange& range : chunk.ranges) {
        if (range.first > chunk.first) fill_widths(range.first - chunk.first, -1);
        fill_widths(std::min(range.last - chunk.first, chunk.count), range.width);
    }
    fill_widths(points_per_chunk, -1);
}

/// Projects `chunk` and collects the points that overlap `tile` in `buffers`. Returns the largest plane used.
HWY_INLINE int project_chunk(const Chunk& chunk, std::int32_t first_draw_order, const RasterRules rules,
                             const Region& tile, float max_depth, ChunkBuffers& buffers) {
    const auto broadcast = [](float value) HWY_ATTR { return hn::Set(float_tag, value); };
    const BlockProjection projection = *chunk.projection;
    const PointSizing sizing = rules.get_sizing(*chunk.item);
    const std::uint32_t* shapes = chunk.item->shapes ? &chunk.item->shapes->shapes[chunk.first].bits : nullptr;
    const float max_small_size = std::min(sizing.max_flat_size, float{TileSplatter::plane_count});
    const std::array<const std::int32_t*, 3> cells{&chunk.item->block->cells[0][chunk.first],
                                                   &chunk.item->block->cells[1][chunk.first],
                                                   &chunk.item->block->cells[2][chunk.first]};
    const glm::vec2 tile_origin(tile.origin);
    const glm::vec2 tile_end(tile.size);
    const float near_depth = rules.is_orthographic ? -empty_depth : rules.depth_unit;
    const float far_depth = max_depth + std::abs(max_depth) * 0x1p-15F;  // Allows for the ignored depth bits.
    auto max_size = broadcast(1);
    std::size_t small_count = 0;
    buffers.large_count = 0;

    for (std::size_t i = 0, count = chunk.count; i < count; i += hn::Lanes(float_tag)) {
        const auto load_axis = [&](int index) HWY_ATTR {
            const auto cell = hn::LoadU(int_tag, cells[static_cast<std::size_t>(index)] + i);
            return hn::ConvertTo(float_tag, hn::Sub(cell, hn::Set(int_tag, projection.origin[index])));
        };
        const auto dot_row = [&, x = load_axis(0), y = load_axis(1), z = load_axis(2)](const glm::vec4& row) HWY_ATTR {
            return hn::MulAdd(x, broadcast(row.x),
                              hn::MulAdd(y, broadcast(row.y), hn::MulAdd(z, broadcast(row.z), broadcast(row.w))));
        };
        const auto depth = dot_row(projection.rows[2]);
        const auto scale = rules.is_orthographic ? broadcast(1) : hn::Div(broadcast(1), depth);
        auto width = hn::Load(float_tag, &buffers.widths[i]);
        auto size_limit = broadcast(sizing.max_size);
        auto dot_code = hn::Zero(int_tag);
        if (shapes != nullptr) {
            const auto shape = hn::BitCast(int_tag, hn::LoadU(hn::RebindToUnsigned<decltype(int_tag)>{}, shapes + i));
            const auto width_bits = hn::ShiftLeft<PointShape::width_code_shift>(
                hn::Add(hn::And(shape, hn::Set(int_tag, PointShape::max_width_code)),
                        hn::Set(int_tag, PointShape::width_code_bias)));
            width = hn::IfThenElse(hn::RebindMask(float_tag, hn::Eq(shape, hn::Zero(int_tag))), broadcast(-1),
                                   hn::Mul(width, hn::BitCast(float_tag, width_bits)));
            const auto is_dot = hn::TestBit(shape, hn::Set(int_tag, PointShape::dot_flag));
            dot_code = hn::IfThenElseZero(is_dot, hn::Set(int_tag, key_dot_code));
            size_limit = hn::IfThenElse(hn::RebindMask(float_tag, is_dot), broadcast(sizing.max_dot_size), size_limit);
        }
        const auto size = hn::Min(hn::Max(hn::Ceil(hn::Mul(hn::Mul(width, broadcast(sizing.pixels_per_width)), scale)),
                                          broadcast(sizing.min_size)),
                                  size_limit);
        const auto compute_corner = [&](int index) HWY_ATTR {
            const auto center = hn::MulAdd(dot_row(projection.rows[static_cast<std::size_t>(index)]), scale,
                                           broadcast(rules.center[index]));
            auto corner = hn::Floor(hn::NegMulAdd(size, broadcast(0.5F), center));
            if (const float snap = sizing.snap_pixels; snap > 1) {
                const auto shifted_center = hn::Sub(center, broadcast((sizing.max_size + 1 - snap) / 2));
                corner = hn::Mul(hn::Floor(hn::Div(shifted_center, broadcast(snap))), broadcast(snap));
            }
            return hn::Sub(corner, broadcast(tile_origin[index]));
        };
        const auto left = compute_corner(0);
        const auto bottom = compute_corner(1);
        const auto slope_margin = hn::Mul(hn::Mul(size, rules.is_orthographic ? scale : depth),
                                          broadcast(rules.inverse_focal_pixels * max_disk_slope / 2));
        const auto drawn_mask = hn::And(hn::And(hn::Ge(width, broadcast(0)), hn::Gt(depth, broadcast(near_depth))),
                                        hn::Lt(hn::Sub(depth, slope_margin), broadcast(far_depth)));
        const auto overlap_mask =
            hn::And(hn::And(drawn_mask, hn::Gt(hn::Min(left, bottom), hn::Neg(size))),
                    hn::And(hn::Lt(left, broadcast(tile_end.x)), hn::Lt(bottom, broadcast(tile_end.y))));
        if (hn::AllFalse(float_tag, overlap_mask)) continue;

        const auto index = hn::Iota(int_tag, static_cast<std::int32_t>(i));
        const auto small_mask = hn::And(overlap_mask, hn::Le(size, broadcast(max_small_size)));
        const auto size_code = hn::Or(hn::Sub(hn::NearestInt(size), hn::Set(int_tag, 1)), dot_code);
        const auto order_and_size =
            hn::Or(hn::ShiftLeft<key_size_bits>(hn::Add(index, hn::Set(int_tag, first_draw_order))), size_code);
        const auto depth_bits = hn::And(hn::BitCast(int_tag, depth), hn::Set(int_tag, ~ignored_depth_mask));
        const auto position = hn::MulAdd(size, broadcast(plane_pitch), hn::MulAdd(bottom, broadcast(stride), left));
        constexpr float first_pixel = margin * stride + margin - static_cast<float>(plane_pitch);
        // The other lanes write to the first plane's margin, which is faster than compacting the vectors.
        const auto offset =
            hn::IfThenElse(small_mask, hn::Add(position, broadcast(first_pixel)), hn::Iota(float_tag, 0));
        hn::StoreInterleaved2(order_and_size, depth_bits, int_tag, &buffers.small_keys[2 * small_count]);
        hn::StoreU(hn::NearestInt(offset), int_tag, &buffers.small_positions[small_count]);
        small_count += hn::Lanes(float_tag);
        max_size = hn::Max(max_size, hn::IfThenElseZero(small_mask, size));

        std::array<std::uint8_t, 8> mask_bytes{};
        hn::StoreMaskBits(float_tag, hn::AndNot(small_mask, overlap_mask), mask_bytes.data());
        for (auto bits = std::bit_cast<std::uint64_t>(mask_bytes); bits != 0; bits &= bits - 1)
            buffers.large_indices[buffers.large_count++] = static_cast<std::int32_t>(i) + std::countr_zero(bits);
    }
    buffers.small_count = small_count;
    return static_cast<int>(hn::GetLane(hn::MaxOfLanes(float_tag, max_size)));
}

/// Dilates each pixel of `plane` up and to the right into `output`, and clears `plane`. `offsets` are the pixels of the
/// structuring element. Values that wrap around the end of a row land in the next row's margin.
template <std::size_t Count>
HWY_INLINE void dilate_plane(double* plane, double* output, const std::array<std::ptrdiff_t, Count>& offsets) {
    const auto empty_keys = hn::Set(double_tag, empty_key);
    const auto lane_count = static_cast<std::ptrdiff_t>(hn::Lanes(double_tag));
    for (std::ptrdiff_t i = std::ptrdiff_t{plane_size} - lane_count; i >= 0; i -= lane_count) {
        auto key = hn::Load(double_tag, output + i);
#pragma GCC unroll 5
        for (const std::ptrdiff_t offset : offsets) key = hn::Min(key, hn::LoadU(double_tag, plane + i - offset));
        hn::Store(key, double_tag, output + i);
        hn::Store(empty_keys, double_tag, plane + i);
    }
}

/// Merges the planes up to `max_size` into the first. A cross grows a point by two pixels and cuts its corners by one.
HWY_INLINE void merge_planes(double* planes, int max_size, bool is_round) {
    constexpr std::ptrdiff_t row = stride;
    for (auto size = static_cast<std::size_t>(max_size); size > 1; --size) {
        double* plane = planes + (size - 1) * plane_pitch;
        if (is_round && size % 3 == 1) {
            dilate_plane(plane, plane - 2 * plane_pitch, std::to_array({row, row + 1, row + 2, 2 * row + 1, 1L}));
        } else {
            dilate_plane(plane, plane - plane_pitch, std::to_array({0L, 1L, row, row + 1}));
        }
    }
}

/// Writes the minimum key of the small points at each pixel to the first of `planes`, and leaves the other planes
/// empty. Passes the large points to `large_splats`.
void splat_chunks(std::span<const Chunk* const> chunks, const RasterRules& rules, const Region& tile, double* planes,
                  LargeSplatBuffer& large_splats) {
    ChunkBuffers buffers;
    for (const bool is_round : {true, false}) {
        int max_size = 1;
        for (std::int32_t draw_order = 0; const Chunk* chunk : chunks) {
            draw_order += points_per_chunk;
            if (rules.get_sizing(*chunk->item).is_round() != is_round) continue;
            expand_widths(*chunk, buffers.widths.data());
            max_size = std::max(max_size,
                                project_chunk(*chunk, draw_order, rules, tile, large_splats.get_max_depth(), buffers));
            for (std::size_t i = 0, count = buffers.small_count; i < count; ++i) {
                double& pixel = planes[buffers.small_positions[i]];
                pixel = std::min(load_unaligned<double>(reinterpret_cast<const std::byte*>(&buffers.small_keys[2 * i])),
                                 pixel);
            }
            for (const std::int32_t index : std::span(buffers.large_indices).first(buffers.large_count)) {
                const auto offset = static_cast<std::uint32_t>(index);
                if (const std::optional<Splat> splat = Splat::from_point(
                        *chunk->item, chunk->first + offset, buffers.widths[offset], *chunk->projection, rules))
                    large_splats.draw(*splat, (draw_order + index) << key_size_bits, tile);
            }
        }
        merge_planes(planes, max_size, is_round);
    }
}

}  // namespace
}  // namespace cairn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cairn {

HWY_EXPORT(splat_chunks);

using HWY_NAMESPACE::empty_key;
using HWY_NAMESPACE::key_dot_code;
using HWY_NAMESPACE::key_size_bits;
using HWY_NAMESPACE::margin;
using HWY_NAMESPACE::plane_pitch;
using HWY_NAMESPACE::plane_size;
using HWY_NAMESPACE::stride;

TileSplatter::TileSplatter() : planes_(hwy::AllocateAligned<double>(plane_count * plane_pitch)) {
    std::fill_n(planes_.get(), plane_count * plane_pitch, empty_key);
}

void TileSplatter::draw(std::span<const Chunk* const> chunks, const RasterRules& rules, const Region& tile,
                        RasterPixel* output, std::size_t output_stride) {
    if (chunks.empty()) {
        for (int y = 0; y < tile.size.y; ++y, output += output_stride) std::fill_n(output, tile.size.x, RasterPixel{});
        return;
    }
    HWY_DYNAMIC_DISPATCH(splat_chunks)(chunks, rules, tile, planes_.get(), large_splats_);

    static constexpr Rgb background_color = 0;
    chunk_colors_.assign(1, &background_color);
    for (const Chunk* chunk : chunks) chunk_colors_.push_back(&(*chunk->item->colors)[chunk->first]);
    double* keys = &planes_[margin * stride + margin];
    large_splats_.merge_into(keys, stride, tile.size);
    static constexpr std::array<std::uint8_t, key_dot_code + 1> size_codes{0, 1, 2, 3, 4, 5, 6, 7,
                                                                           0, 0, 0, 0, 0, 0, 0, dot_size_code};
    const Rgb* const* colors = chunk_colors_.data();
    for (int y = 0; y < tile.size.y; ++y, keys += stride, output += output_stride) {
        for (int x = 0, end = tile.size.x; x < end; ++x) {
            const auto [payload, depth] = std::bit_cast<std::array<std::uint32_t, 2>>(keys[x]);
            const std::uint32_t draw_order = payload >> key_size_bits;
            output[x] = {colors[draw_order / points_per_chunk][draw_order % points_per_chunk],
                         std::bit_cast<float>(depth | size_codes[payload & key_dot_code])};
        }
    }
    std::fill_n(planes_.get(), plane_size, empty_key);
}

}  // namespace cairn
#endif
