#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace cairn {

/// For each byte value, the indices of its set bits.
inline constexpr auto set_bit_table = [] {
    std::array<std::array<std::uint16_t, 8>, 256> table{};
    for (unsigned byte = 0; byte < 256; ++byte) {
        for (unsigned remaining_bits = byte, count = 0; remaining_bits != 0; remaining_bits &= remaining_bits - 1) {
            table[byte][count++] = static_cast<std::uint16_t>(std::countr_zero(remaining_bits));
        }
    }
    return table;
}();

/// Like `std::bitset`, with direct access to `words` and iteration over the set bits.
template <unsigned Bits>
struct BitMask {
    static_assert(Bits % 64 == 0);
    static constexpr unsigned word_count = Bits / 64;

    std::array<std::uint64_t, word_count> words{};

    template <typename Predicate>
    static constexpr BitMask from_predicate(const Predicate& predicate) {
        BitMask mask;
        for (unsigned bit = 0; bit < Bits; ++bit) mask.words[bit / 64] |= std::uint64_t{predicate(bit)} << bit % 64;
        return mask;
    }

    constexpr bool test(unsigned bit) const { return (words[bit / 64] >> bit % 64 & 1U) != 0; }
    constexpr void set(unsigned bit) { words[bit / 64] |= std::uint64_t{1} << bit % 64; }
    constexpr void reset(unsigned bit) { words[bit / 64] &= ~(std::uint64_t{1} << bit % 64); }

    bool none() const { return *this == BitMask{}; }
    bool all() const { return (~*this).none(); }

    unsigned count() const {
        int bit_count = 0;
        for (const std::uint64_t word : words) bit_count += std::popcount(word);
        return static_cast<unsigned>(bit_count);
    }

    /// Calls `visitor` with the index of each set bit, in ascending order.
    template <typename Visitor>
    void for_each(const Visitor& visitor) const {
        for (unsigned word_index = 0; word_index < word_count; ++word_index) {
            for (std::uint64_t remaining_bits = words[word_index]; remaining_bits != 0;
                 remaining_bits &= remaining_bits - 1) {
                visitor(word_index * 64 + static_cast<unsigned>(std::countr_zero(remaining_bits)));
            }
        }
    }

    /// The output buffer of `list_set_bits`, which writes up to 8 elements past the last entry.
    using IndexList = std::array<std::uint16_t, Bits + 8>;

    /// Writes the indices of the set bits to `indices` and returns their count. Unless the mask is very sparse, this
    /// plus a plain loop is faster than `for_each`, whose inner loop causes branch mispredictions.
    unsigned list_set_bits(IndexList& indices) const {
        unsigned count = 0;
        for (unsigned word_index = 0; word_index < word_count; ++word_index) {
            const std::uint64_t bits = words[word_index];
            if (bits == 0) continue;
            for (unsigned shift = 0; shift < 64; shift += 8) {
                const auto byte = static_cast<std::uint8_t>(bits >> shift);
                auto packed_indices = std::bit_cast<std::array<std::uint64_t, 2>>(set_bit_table[byte]);
                for (std::uint64_t& packed_word : packed_indices)
                    packed_word += (word_index * 64 + shift) * std::uint64_t{0x0001'0001'0001'0001};
                std::memcpy(&indices[count], &packed_indices, sizeof packed_indices);
                count += static_cast<unsigned>(std::popcount(byte));
            }
        }
        return count;
    }

    /// Bit i of the result is bit i + `Distance` of this mask, or 0 if that index is out of range.
    template <int Distance>
    constexpr BitMask shift_bits() const {
        constexpr int word_shift = Distance >> 6;
        constexpr unsigned bit_shift = Distance & 63;
        const auto get_word = [&](unsigned index) { return index < word_count ? words[index] : 0; };
        BitMask result;
        for (unsigned word_index = 0; word_index < word_count; ++word_index) {
            const unsigned source_index = word_index + static_cast<unsigned>(word_shift);
            result.words[word_index] = get_word(source_index) >> bit_shift;
            if constexpr (bit_shift != 0) result.words[word_index] |= get_word(source_index + 1) << (64 - bit_shift);
        }
        return result;
    }

    friend constexpr BitMask operator~(BitMask mask) {
        for (std::uint64_t& word : mask.words) word = ~word;
        return mask;
    }

    friend constexpr BitMask operator&(BitMask lhs, const BitMask& rhs) {
        for (unsigned word_index = 0; word_index < word_count; ++word_index)
            lhs.words[word_index] &= rhs.words[word_index];
        return lhs;
    }

    friend constexpr BitMask operator|(BitMask lhs, const BitMask& rhs) {
        for (unsigned word_index = 0; word_index < word_count; ++word_index)
            lhs.words[word_index] |= rhs.words[word_index];
        return lhs;
    }

    bool operator==(const BitMask&) const = default;
};

}  // namespace cairn
