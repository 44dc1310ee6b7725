#include "octree/points/column_kernels.h"

#include "octree/points/morton.h"

#include <algorithm>
#include <cstring>

// Highway compiles this file once per instruction set and dispatches at run time. The scalar loops are auto-vectorized
// for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "octree/points/column_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cairn::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

void compress_values(const std::uint32_t* values, const std::uint8_t* flags, std::size_t count, std::uint32_t* output) {
    constexpr hn::CappedTag<std::uint32_t, 16> word_tag;
    constexpr hn::Rebind<std::uint8_t, decltype(word_tag)> byte_tag;
    std::size_t i = 0;
    for (; i + Lanes(word_tag) <= count; i += Lanes(word_tag)) {
        const auto keep_mask = Ne(PromoteTo(word_tag, LoadU(byte_tag, flags + i)), Zero(word_tag));
        StoreU(Compress(LoadU(word_tag, values + i), keep_mask), word_tag, output);
        output += CountTrue(word_tag, keep_mask);
    }
    for (; i < count; output += flags[i++]) std::memcpy(output, values + i, sizeof *output);
}

void update_min_max(const std::int32_t* values, std::size_t count, std::pair<std::int32_t, std::int32_t>* min_max) {
    auto [low, high] = *min_max;
    for (std::size_t i = 0; i < count; ++i) {
        low = values[i] < low ? values[i] : low;
        high = values[i] > high ? values[i] : high;
    }
    *min_max = {low, high};
}

void encode_morton_keys(const std::array<std::vector<std::int32_t>, 3>& cells, int bits, int shift, int index_bits,
                        std::span<std::uint64_t> keys) {
    const auto coarsen = [max_cell = (1 << bits) - 1, shift](std::int32_t cell) HWY_ATTR {
        const std::int32_t non_negative_cell = cell < 0 ? 0 : cell;
        return static_cast<std::uint32_t>(non_negative_cell > max_cell ? max_cell : non_negative_cell) >> shift;
    };
    const std::int32_t* x = cells[0].data();
    const std::int32_t* y = cells[1].data();
    const std::int32_t* z = cells[2].data();
    for (std::size_t i = 0; i < keys.size(); ++i)
        keys[i] = encode_morton(coarsen(x[i]), coarsen(y[i]), coarsen(z[i])) << index_bits | i;
}

template <typename T>
HWY_INLINE void apply_range_filter(const T* HWY_RESTRICT values, std::size_t count, T low, T high,
                                   std::uint8_t* HWY_RESTRICT flags) {
    for (std::size_t i = 0; i < count; ++i)
        flags[i] &= static_cast<std::uint8_t>(static_cast<int>(values[i] >= low) & static_cast<int>(values[i] <= high));
}

void filter_doubles(const double* values, std::size_t count, double low, double high, std::uint8_t* flags) {
    apply_range_filter(values, count, low, high, flags);
}

void filter_integers(const std::int32_t* values, std::size_t count, std::int32_t low, std::int32_t high,
                     std::uint8_t* flags) {
    apply_range_filter(values, count, low, high, flags);
}

}  // namespace
}  // namespace cairn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cairn {

HWY_EXPORT(compress_values);
HWY_EXPORT(update_min_max);
HWY_EXPORT(encode_morton_keys);
HWY_EXPORT(filter_doubles);
HWY_EXPORT(filter_integers);

void copy_flagged_values(const void* values, std::span<const std::uint8_t> flags, void* output) {
    HWY_DYNAMIC_DISPATCH(compress_values)(static_cast<const std::uint32_t*>(values), flags.data(), flags.size(),
                                          static_cast<std::uint32_t*>(output));
}

std::pair<std::int32_t, std::int32_t> compute_min_max(std::span<const std::int32_t> values) {
    std::pair min_max(values.front(), values.front());
    HWY_DYNAMIC_DISPATCH(update_min_max)(values.data(), values.size(), &min_max);
    return min_max;
}

void compute_morton_keys(const std::array<std::vector<std::int32_t>, 3>& cells, int bits, int shift, int index_bits,
                         std::span<std::uint64_t> keys) {
    HWY_DYNAMIC_DISPATCH(encode_morton_keys)(cells, bits, shift, index_bits, keys);
}

void filter_by_range(std::span<const double> values, double low, double high, std::span<std::uint8_t> flags) {
    HWY_DYNAMIC_DISPATCH(filter_doubles)(values.data(), values.size(), low, high, flags.data());
}

void filter_by_range(std::span<const std::int32_t> values, std::int32_t low, std::int32_t high,
                     std::span<std::uint8_t> flags) {
    HWY_DYNAMIC_DISPATCH(filter_integers)(values.data(), values.size(), low, high, flags.data());
}

}  // namespace cairn
#endif
