#pragma once

#include "octree/voxels/bit_mask.h"
#include "octree/voxels/coord.h"

#include <cstring>
#include <memory>
#include <optional>
#include <span>

namespace cairn {

/// A leaf node: a mask of active voxels and their values.
///
/// The dense encoding, used for editing, stores a value for every voxel. The packed encoding stores only active values,
/// indexed by their rank in the mask. The palette encoding stores each distinct value once, plus one byte per active
/// voxel.
template <typename ValueType, typename ShapeType>
class Leaf {
public:
    using Value = ValueType;
    using Shape = ShapeType;
    using Mask = BitMask<Shape::slot_count>;
    static constexpr Coord span_bits = Shape::bits;
    static constexpr Coord span = Shape::size;

    explicit Leaf(const Value* tile) : values_(allocate_values(Shape::slot_count)) {
        if (tile == nullptr) return;
        active_mask_ = ~Mask{};
        std::fill_n(values_.get(), Shape::slot_count, *tile);
    }

    /// Constructs a packed leaf. `values` has one element per set bit of `active_mask`.
    Leaf(const Mask& active_mask, std::span<const Value> values) : active_mask_(active_mask) { store_packed(values); }

    const Mask& get_active_mask() const { return active_mask_; }

    /// Returns nullptr if the voxel at `slot` is inactive.
    const Value* find(unsigned slot) const {
        // Shift the bit of `slot` into the sign bit, keeping the lower bits for the rank computation.
        const std::uint64_t prefix_bits = active_mask_.words[slot / 64] << (~slot % 64);
        if (static_cast<std::int64_t>(prefix_bits) >= 0) return nullptr;
        if (!is_packed()) [[unlikely]]
            return &values_[slot];
        const std::size_t rank = ranks_[slot / 64] + static_cast<std::size_t>(std::popcount(prefix_bits)) - 1;
        return &values_[encoding_ == Encoding::palette ? get_palette_indices()[rank] : rank];
    }

    void set(unsigned slot, const Value& value) {
        if (is_packed()) [[unlikely]]
            unpack();
        active_mask_.set(slot);
        values_[slot] = value;
    }

    void erase(unsigned slot) {
        if (is_packed()) unpack();
        active_mask_.reset(slot);
    }

    /// Calls `visitor(slot, value)` for each active voxel.
    template <typename Visitor>
    void for_each(const Visitor& visitor) const {
        // NOLINTBEGIN(*-member-init): only written elements are read.
        typename Mask::IndexList slots;
        std::array<Value, Shape::slot_count> gathered_values;
        // NOLINTEND(*-member-init)
        const std::size_t count = active_mask_.list_set_bits(slots);
        const auto gather_values = [&](const auto* indices) {
            const Value* source = values_.get();
#pragma GCC unroll 8
            for (std::size_t i = 0; i < count; ++i) gathered_values[i] = source[indices[i]];
            return gathered_values.data();
        };
        // Contiguous values let the compiler vectorize a simple `visitor`.
        const Value* values = values_.get();
        if (encoding_ != Encoding::packed) {
            values =
                encoding_ == Encoding::palette ? gather_values(get_palette_indices()) : gather_values(slots.data());
        }
        for (std::size_t i = 0; i < count; ++i) visitor(unsigned{slots[i]}, values[i]);
    }

    /// Returns the mask of the active voxels whose values satisfy `predicate`.
    template <typename Predicate>
    Mask make_mask(const Predicate& predicate) const {
        if (is_packed() && std::all_of(values_.get(), values_.get() + packed_value_count_, predicate))
            return active_mask_;
        Mask mask;
        for_each([&](unsigned slot, const Value& value) {
            mask.words[slot / 64] |= std::uint64_t{predicate(value)} << slot % 64;
        });
        return mask;
    }

    bool is_packed() const { return encoding_ != Encoding::dense; }

    std::unique_ptr<Leaf> make_packed_copy() const {
        std::array<Value, Shape::slot_count> values;  // NOLINT(*-member-init): only written elements are read.
        std::size_t count = 0;
        for_each([&](unsigned, const Value& value) { values[count++] = value; });
        return std::make_unique<Leaf>(active_mask_, std::span(values).first(count));
    }

    bool is_empty() const { return active_mask_.none(); }

    /// Returns the common value if the leaf is packed and all voxels are active with the same value, otherwise nullptr.
    const Value* get_uniform_value() const {
        return packed_value_count_ == 1 && active_mask_.all() ? values_.get() : nullptr;
    }

    std::size_t get_memory_bytes() const {
        const std::size_t value_count = is_packed() ? packed_value_count_ : Shape::slot_count;
        return sizeof(Leaf) + value_count * sizeof(Value) + (encoding_ == Encoding::palette ? active_mask_.count() : 0);
    }

private:
    enum class Encoding : std::uint8_t { dense, packed, palette };

    using ValueArray = std::unique_ptr<Value[]>;  // NOLINT(*-avoid-c-arrays): a vector adds 16 bytes and zero-fills.
    static constexpr std::size_t max_palette_size = 128;

    static ValueArray allocate_values(std::size_t count) { return ValueArray(new Value[count]); }

    static std::uint8_t compute_hash(const Value& value) {
        std::uint64_t bits = 0;
        std::memcpy(&bits, &value, std::min(sizeof bits, sizeof value));
        return static_cast<std::uint8_t>(bits * 0x9e3779b97f4a7c15U >> 56U);
    }

    const std::uint8_t* get_palette_indices() const {
        return reinterpret_cast<const std::uint8_t*>(values_.get() + packed_value_count_);
    }

    void store_packed(std::span<const Value> values) {
        for (unsigned word_index = 1; word_index < Mask::word_count; ++word_index) {
            ranks_[word_index] =
                static_cast<std::uint16_t>(ranks_[word_index - 1] + std::popcount(active_mask_.words[word_index - 1]));
        }
        encoding_ = store_with_palette(values) ? Encoding::palette : Encoding::packed;
        if (encoding_ == Encoding::palette) return;
        values_ = allocate_values(values.size());
        packed_value_count_ = static_cast<std::uint16_t>(values.size());
        std::ranges::copy(values, values_.get());
    }

    /// Returns false if a palette would not save memory.
    bool store_with_palette(std::span<const Value> values) {
        // NOLINTBEGIN(*-member-init): only written elements are read.
        std::array<Value, max_palette_size> palette;
        std::array<std::uint8_t, Shape::slot_count> palette_indices;
        // NOLINTEND(*-member-init)
        std::array<std::uint8_t, 256> hash_table{};  // 1-based palette indices; 0 is an empty entry.
        std::uint8_t palette_size = 0;
        for (std::size_t i = 0; i < values.size(); ++i) {
            std::uint8_t table_index = compute_hash(values[i]);
            while (hash_table[table_index] != 0 && !(palette[hash_table[table_index] - 1U] == values[i])) ++table_index;
            if (hash_table[table_index] == 0) {
                if (palette_size == std::min(max_palette_size, values.size() / 2)) return false;
                palette[palette_size] = values[i];
                hash_table[table_index] = ++palette_size;
            }
            palette_indices[i] = static_cast<std::uint8_t>(hash_table[table_index] - 1);
        }
        if (palette_size == 0) return false;
        values_ = allocate_values(palette_size + (values.size() + sizeof(Value) - 1) / sizeof(Value));
        packed_value_count_ = palette_size;
        std::copy_n(palette.begin(), palette_size, values_.get());
        std::copy_n(palette_indices.begin(), values.size(),
                    reinterpret_cast<std::uint8_t*>(values_.get() + palette_size));
        return true;
    }

    void unpack() {
        ValueArray dense_values = allocate_values(Shape::slot_count);
        for_each([&](unsigned slot, const Value& value) { dense_values[slot] = value; });
        values_ = std::move(dense_values);
        packed_value_count_ = 0;
        encoding_ = Encoding::dense;
    }

    ValueArray values_;
    std::uint16_t packed_value_count_ = 0;  ///< 0 for `Encoding::dense`.
    Encoding encoding_ = Encoding::dense;
    std::array<std::uint16_t, Mask::word_count> ranks_{};  ///< The number of active voxels before each mask word.
    Mask active_mask_;
};

}  // namespace cairn
