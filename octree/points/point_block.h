#pragma once

#include "octree/core/box.h"
#include "octree/points/mean_spacing.h"
#include "octree/points/point_batch.h"

#include <array>
#include <bitset>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace cairn {

/// The name of the pseudo-attribute that combines the three color channels.
inline constexpr std::string_view rgb_attribute = "rgb";
/// The name of the pseudo-attribute that combines the three normal components, which are stored as a color.
inline constexpr std::string_view normals_attribute = "normals";

/// Returns the columns that a block needs to display `display_attribute`.
AttributeSelection get_required_attributes(std::string_view display_attribute);

/// Maps the integer coordinates of a block to world coordinates. The node box spans [0, 2^`bits`] on each axis.
struct QuantizationGrid {
    glm::dvec3 origin{};
    glm::dvec3 step{};
    int bits = 0;

    glm::dvec3 to_world(const glm::dvec3& cell) const { return origin + cell * step; }
};

/// The encoding of one position axis in the source data.
struct AxisEncoding {
    ScalarType type = ScalarType::float64;
    double scale = 1;
    double offset = 0;
};

/// The bounds of `points_per_chunk` consecutive points, in grid coordinates.
struct ChunkBounds {
    glm::ivec3 min;
    glm::ivec3 max;
};

inline constexpr std::uint32_t points_per_chunk = 256;

/// The start index of each octant within a range of points. The ninth entry is the end of the range.
using OctantOffsets = std::array<std::uint32_t, 9>;

/// The values of the one attribute that a block stores for display.
struct DisplayValues {
    std::string name;  ///< `rgb_attribute`, `normals_attribute`, an attribute name, or empty.

    /// 0x00BBGGRR. Holds the high byte of each channel if `is_16_bit_rgb`, that is, if any value in this block exceeds
    /// 255. The color depth of the dataset can therefore be determined later without decoding again.
    std::vector<std::uint32_t> rgb;
    bool is_16_bit_rgb = false;

    /// The values of any other attribute minus `scalar_offset`, which preserves the precision of GPS time in a float.
    std::vector<float> scalars;
    double scalar_offset = 0;
    /// The same values without an offset. Empty unless they are integers that `scalars` would round, such as large IDs.
    std::vector<double> wide_integers{};

    /// Returns the values of `scalars` or `wide_integers`, without an offset.
    std::vector<double> read_scalars() const;
};

/// The points of a node in rasterizer format: integer coordinates in Morton order, so that the cell of any descendant
/// is a contiguous range.
struct PointBlock {
    /// Limits the memory of one node, and lets a point index and a Morton code fit in 64 bits.
    static constexpr std::size_t max_point_count = std::size_t{1} << (64 - 3 * morton_level_count);
    /// `cells` is padded to a multiple of this count, so that vector loads may read past the last point.
    static constexpr std::size_t padding = 64;

    std::uint32_t count = 0;
    OctantOffsets octant_offsets{};
    float mean_spacing = 0;  ///< See `measure_mean_spacing`; in world units.
    QuantizationGrid grid;
    std::array<AxisEncoding, 3> axis_encodings{};
    Box bounds;
    std::array<std::vector<std::int32_t>, 3> cells;
    std::vector<ChunkBounds> chunk_bounds;
    DisplayValues display_values;
    /// The values of the filtered attributes, keyed by the name used in the filter. The vector is empty if the points
    /// lack the attribute.
    std::map<std::string, std::vector<double>> filter_values;
    std::bitset<256> classes;  ///< The classes that occur. Set only if classification is displayed or filtered.
    /// Voxel faces only: the brightness of each face. `full_brightness` leaves the color unchanged.
    std::vector<std::uint8_t> brightness;
    static constexpr float full_brightness = 200;

    bool is_voxel_block() const { return !brightness.empty(); }

    /// Sets `count` and resizes `cells`, including padding.
    void resize(std::uint32_t point_count);
    /// Call after `cells` has been filled.
    void compute_chunk_bounds();

    glm::ivec3 get_cell(std::size_t index) const { return {cells[0][index], cells[1][index], cells[2][index]}; }
    std::size_t get_memory_bytes() const;

    /// Returns the position as stored in the source if `grid` is fine enough to recover it, otherwise accurate to 2^-29
    /// of the node edge.
    glm::dvec3 get_exact_position(std::size_t index) const;

    /// Splits [`first`, `last`), the points of one cell `depth` levels below the node, into the octants of that cell.
    OctantOffsets split_octants(std::uint32_t first, std::uint32_t last, int depth) const;
};

/// Maps the attribute name used in a filter to the column name.
using FilterColumnMap = std::map<std::string, std::string>;

using PointBlockPtr = std::shared_ptr<const PointBlock>;

/// Drops non-finite points. Points outside `node_box` are not clamped.
PointBlock build_block(const PointBatch& batch, const Box& node_box, const std::string& display_attribute,
                       const FilterColumnMap& filter_columns = {});

/// Copies the `count` points whose flag is 1, with only the data needed for rendering.
PointBlock copy_flagged_points(const PointBlock& block, std::span<const std::uint8_t> flags, std::uint32_t count);

/// Returns a uniform sample of `count` points.
PointBlock subsample_block(const PointBlock& block, std::uint32_t count);

}  // namespace cairn
