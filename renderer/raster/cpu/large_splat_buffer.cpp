#include "renderer/raster/cpu/large_splat_buffer.h"

#include <algorithm>
#include <cmath>
#include <utility>

// Highway compiles this file once per instruction set, and selects one at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "renderer/raster/cpu/large_splat_buffer.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cairn::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// The vector form of `Splat::get_fragment`. A square is a disk without slope, cone or radius.
void fill_splat(const Splat& splat, std::int32_t payload, const Region& tile, LargeSplatBuffer::Planes& planes) {
    constexpr hn::CappedTag<float, 8> float_tag;
    constexpr hn::RebindToSigned<decltype(float_tag)> int_tag;
    const auto broadcast = [&](float value) HWY_ATTR { return hn::Set(float_tag, value); };
    const auto depth_mask = hn::BitCast(float_tag, hn::Set(int_tag, ~ignored_depth_mask));
    const auto size_bits = hn::BitCast(
        float_tag,
        hn::Set(int_tag, splat.is_dot ? dot_size_code : std::min(static_cast<int>(splat.size), dot_size_code) - 1));
    const auto max_squared_distance = broadcast(splat.is_disk ? splat.size * splat.size / 4 : empty_depth);
    const auto cone_depth = broadcast(splat.is_disk ? splat.pixel_length * cone_slope : 0);
    const auto pixel_length = broadcast(splat.pixel_length);
    const auto center_depth = broadcast(splat.depth);
    const glm::vec2 slope = splat.slope;
    const glm::vec2 elongation = splat.elongation;
    const glm::vec2 center = splat.position - 1.0F - glm::vec2(tile.origin);
    const glm::ivec2 corner = glm::ivec2(hn::GetLane(hn::Floor(broadcast(splat.position.x - splat.size / 2))),
                                         hn::GetLane(hn::Floor(broadcast(splat.position.y - splat.size / 2)))) -
                              tile.origin;
    const glm::ivec2 begin = glm::max(corner, 0);
    const glm::ivec2 end = glm::min(corner + static_cast<int>(splat.size), tile.size);

    for (int x = begin.x; x < end.x; x += static_cast<int>(hn::Lanes(float_tag))) {
        const auto column = hn::ConvertTo(float_tag, hn::Iota(int_tag, x));
        const auto in_square = hn::Lt(column, broadcast(static_cast<float>(end.x)));
        const auto offset_x = hn::Sub(column, broadcast(center.x));
        const auto squared_x = hn::Mul(offset_x, offset_x);
        const auto rise_x = hn::Mul(offset_x, broadcast(slope.x));
        const auto elongation_x = hn::Mul(offset_x, broadcast(elongation.x));
        auto offset_y = broadcast(static_cast<float>(begin.y) - center.y);
        std::size_t index = static_cast<std::size_t>(begin.y) * LargeSplatBuffer::stride + static_cast<std::size_t>(x);
        for (int y = begin.y; y < end.y;
             ++y, index += LargeSplatBuffer::stride, offset_y = hn::Add(offset_y, broadcast(1))) {
            const auto rise = hn::MulAdd(offset_y, broadcast(slope.y), rise_x);
            const auto stretch = hn::Mul(rise, hn::MulAdd(offset_y, broadcast(elongation.y), elongation_x));
            const auto squared_distance =
                hn::Add(hn::MulAdd(offset_y, offset_y, squared_x), hn::Max(stretch, hn::Zero(float_tag)));
            const auto plane_depth = hn::MulAdd(rise, pixel_length, center_depth);
            const auto depth = hn::And(hn::MulAdd(hn::Sqrt(squared_distance), cone_depth, plane_depth), depth_mask);
            const auto old_depth = hn::LoadU(float_tag, &planes.tested_depths[index]);
            const auto is_nearest =
                hn::And(hn::And(in_square, hn::Le(squared_distance, max_squared_distance)), hn::Lt(depth, old_depth));
            hn::StoreU(hn::IfThenElse(is_nearest, depth, old_depth), float_tag, &planes.tested_depths[index]);
            hn::StoreU(hn::IfThenElse(is_nearest, hn::Or(hn::And(plane_depth, depth_mask), size_bits),
                                      hn::LoadU(float_tag, &planes.written_depths[index])),
                       float_tag, &planes.written_depths[index]);
            hn::StoreU(hn::IfThenElse(hn::RebindMask(int_tag, is_nearest), hn::Set(int_tag, payload),
                                      hn::LoadU(int_tag, &planes.payloads[index])),
                       int_tag, &planes.payloads[index]);
        }
    }
}

void update_block_depths(LargeSplatBuffer::Planes& planes) {
    constexpr std::size_t block_size = LargeSplatBuffer::block_size;
    constexpr hn::CappedTag<float, block_size> float_tag;
    for (std::size_t block = 0; block < planes.max_block_depths.size(); ++block) {
        const std::size_t first = block / LargeSplatBuffer::block_columns * block_size * LargeSplatBuffer::stride +
                                  block % LargeSplatBuffer::block_columns * block_size;
        auto max_depth = hn::Set(float_tag, -empty_depth);
        for (std::size_t y = 0; y < block_size; ++y) {
            for (std::size_t x = 0; x < block_size; x += hn::Lanes(float_tag)) {
                max_depth = hn::Max(
                    max_depth, hn::Load(float_tag, &planes.tested_depths[first + y * LargeSplatBuffer::stride + x]));
            }
        }
        planes.max_block_depths[block] = hn::GetLane(hn::MaxOfLanes(float_tag, max_depth));
    }
}

void merge_keys(LargeSplatBuffer::Planes& planes, double* keys, std::size_t key_stride, const glm::ivec2& size) {
    constexpr hn::CappedTag<float, 8> float_tag;
    constexpr hn::RebindToSigned<decltype(float_tag)> int_tag;
    for (std::size_t y = 0; y < static_cast<std::size_t>(size.y); ++y) {
        for (std::size_t x = 0; x < static_cast<std::size_t>(size.x); x += hn::Lanes(float_tag)) {
            const std::size_t index = y * LargeSplatBuffer::stride + x;
            const auto depth = hn::Load(float_tag, &planes.tested_depths[index]);
            if (hn::AllTrue(float_tag, hn::Eq(depth, hn::Set(float_tag, empty_depth)))) continue;
            hn::Store(hn::Set(float_tag, empty_depth), float_tag, &planes.tested_depths[index]);
            auto* words = reinterpret_cast<std::int32_t*>(keys + y * key_stride + x);
            auto old_payload = hn::Zero(int_tag);
            auto old_depth = old_payload;
            hn::LoadInterleaved2(int_tag, words, old_payload, old_depth);
            const auto payload = hn::Load(int_tag, &planes.payloads[index]);
            const auto wins_tie = hn::And(hn::Eq(hn::BitCast(int_tag, depth), old_depth), hn::Lt(payload, old_payload));
            const auto is_nearer =
                hn::Or(hn::RebindMask(int_tag, hn::Lt(depth, hn::BitCast(float_tag, old_depth))), wins_tie);
            const auto written_depth = hn::BitCast(int_tag, hn::Load(float_tag, &planes.written_depths[index]));
            hn::StoreInterleaved2(hn::IfThenElse(is_nearer, payload, old_payload),
                                  hn::IfThenElse(is_nearer, written_depth, old_depth), int_tag, words);
        }
    }
}

}  // namespace
}  // namespace cairn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cairn {

HWY_EXPORT(fill_splat);
HWY_EXPORT(update_block_depths);
HWY_EXPORT(merge_keys);

bool LargeSplatBuffer::is_occluded(const Splat& splat, const Region& tile) const {
    // The margin covers the disk's slope, and the bits of the depth that the test ignores.
    const float min_depth =
        splat.depth - splat.pixel_length * splat.size * max_disk_slope / 2 - std::abs(splat.depth) * 0x1p-15F;
    const glm::vec2 center = splat.position - glm::vec2(tile.origin);
    const glm::vec2 max_pixel(tile.size - 1);
    const glm::uvec2 first =
        glm::uvec2(glm::clamp(center - splat.size / 2, glm::vec2(0), max_pixel)) / unsigned{block_size};
    const glm::uvec2 last =
        glm::uvec2(glm::clamp(center + splat.size / 2, glm::vec2(0), max_pixel)) / unsigned{block_size};
    for (std::size_t y = first.y; y <= last.y; ++y) {
        for (std::size_t x = first.x; x <= last.x; ++x) {
            if (planes_->max_block_depths[y * block_columns + x] > min_depth) return false;
        }
    }
    return true;
}

void LargeSplatBuffer::draw(const Splat& splat, std::int32_t payload, const Region& tile) {
    if (is_occluded(splat, tile)) return;
    is_empty_ = false;
    HWY_DYNAMIC_DISPATCH(fill_splat)(splat, payload, tile, *planes_);
    filled_area_ += splat.size * splat.size;
    if (filled_area_ < pixel_count) return;
    filled_area_ = 0;
    HWY_DYNAMIC_DISPATCH(update_block_depths)(*planes_);
    max_depth_ = std::ranges::max(planes_->max_block_depths);
}

void LargeSplatBuffer::merge_into(double* keys, std::size_t key_stride, const glm::ivec2& size) {
    if (std::exchange(is_empty_, true)) return;
    HWY_DYNAMIC_DISPATCH(merge_keys)(*planes_, keys, key_stride, size);
    planes_->max_block_depths.fill(empty_depth);
    max_depth_ = empty_depth;
    filled_area_ = 0;
}

}  // namespace cairn
#endif
