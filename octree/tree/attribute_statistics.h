#pragma once

#include "octree/points/point_block.h"

#include <optional>
#include <span>

namespace cairn {

/// Attribute name of the z coordinate.
inline constexpr std::string_view height_attribute = "z";

/// The properties of a data set's attributes that are known from the points loaded so far.
class AttributeStatistics {
public:
    explicit AttributeStatistics(std::span<const Attribute> attributes);

    void add_block(const PointBlock& block, std::uint32_t level);

    /// For trees that `TreeSampler` cannot sample: stores some positions of `block`, for histograms.
    void set_height_samples(const PointBlock& block);
    std::span<const glm::dvec3> get_height_samples() const { return height_samples_; }

    /// Returns true if the color channels use 16 bits.
    bool has_16_bit_rgb() const { return has_16_bit_rgb_; }

    /// Returns true if 16-bit colors below 256 are common, so that a zero high byte does not indicate a missing color.
    bool has_low_byte_rgb() const { return has_16_bit_rgb_ && has_8_bit_block_; }

    /// Returns true if all points so far have the same gray value, as when a writer fills the channels with zeros.
    bool is_rgb_blank() const { return first_rgb_ && !is_rgb_informative_; }

    /// Returns false until a block has been loaded that displays `attribute`.
    bool is_known_constant(std::string_view attribute) const;

    /// Returns the classes seen in the blocks that were loaded with classification.
    const std::bitset<256>& get_classes() const { return classes_; }

private:
    /// Determined from the block with the highest score: the shallowest one with enough points.
    struct Variation {
        std::int64_t block_score = -1;
        bool is_constant = false;
    };

    template <typename T>
    void update_variation(std::string_view attribute, std::int64_t block_score, std::span<const T> values);
    void update_rgb_properties(const DisplayValues& display_values);

    bool has_16_bit_rgb_ = false;
    bool has_8_bit_block_ = false;
    bool is_rgb_informative_ = false;
    std::optional<std::uint32_t> first_rgb_;
    std::map<std::string, Variation, std::less<>> variations_;
    std::vector<glm::dvec3> height_samples_;
    std::bitset<256> classes_;
};

}  // namespace cairn
