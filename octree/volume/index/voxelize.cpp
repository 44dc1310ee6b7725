#include "octree/volume/index/voxelize.h"

#include "octree/platform/file_handle.h"
#include "octree/tree/attribute_statistics.h"
#include "octree/volume/index/voxel_color_accumulator.h"

#include <glm/ext/matrix_transform.hpp>

#include <mutex>
#include <unordered_map>

namespace cairn {
namespace {

constexpr std::size_t max_chunk_count = 100'000;
constexpr std::uint64_t max_in_memory_points = 8'000'000;
constexpr std::size_t min_batch_size = 1U << 19U;
constexpr int chunk_bits = std::countr_zero(unsigned{VoxelChunk::edge_length});

struct VoxelGrid {
    glm::dvec3 voxels_per_unit{1};
    glm::dvec3 origin{0};  ///< In voxels. Subtracted from coordinates to keep them near zero.
};

VoxelGrid compute_voxel_grid(const PointReader& point_reader, double voxel_size) {
    std::vector<glm::dvec3> sampled_positions;
    const std::array intervals{Interval{0, 1}};
    point_reader.sample(intervals, 64, [&](std::span<const std::byte> records) {
        std::ranges::copy_if(point_reader.get_layout().view_records(Bytes::borrow(records)).read_positions(),
                             std::back_inserter(sampled_positions), is_finite);
    });
    std::ranges::sort(sampled_positions, {}, [](const glm::dvec3& point) { return point.x; });
    const glm::dvec3 median_position =
        sampled_positions.empty() ? glm::dvec3(0) : sampled_positions[sampled_positions.size() / 2];
    const glm::dvec3 scale = point_reader.get_info().coordinate_system.get_axis_scale(median_position) / voxel_size;
    // Round the origin, so that the result does not depend on the sampled points.
    constexpr double origin_alignment = 1 << 24;
    return {scale, glm::round(median_position * scale / origin_alignment) * origin_alignment};
}

/// Points grouped by chunk, stored in a file. Thread-safe.
class ChunkBuckets {
public:
    ChunkBuckets(const VoxelGrid& grid, FileHandle file) : grid_(grid), file_(std::move(file)) {}

    void add_batch(const PointBatch& batch) {
        const std::vector<glm::u16vec3> colors = read_colors(batch);
        std::unordered_map<Coord, std::vector<VoxelSample>, CoordHash> samples_by_chunk;
        std::pair<const Coord, std::vector<VoxelSample>>* last_group = nullptr;
        glm::u16vec3 channel_bits(0);
        for (std::size_t i = 0; const glm::dvec3& point : batch.read_positions()) {
            const glm::u16vec3 color = colors[i++];
            if (!is_finite(point)) continue;
            channel_bits |= color;
            const Coord voxel = to_voxel_coord(point);
            VoxelBox{voxel, voxel}
                .with_margin(VoxelChunk::margin)
                .to_coarse_grid(Coord(chunk_bits))
                .for_each([&](const Coord& chunk_coord) {
                    if (last_group == nullptr || last_group->first != chunk_coord)
                        last_group = &*samples_by_chunk.try_emplace(chunk_coord).first;
                    last_group->second.push_back({voxel - chunk_coord * VoxelChunk::edge_length, color});
                });
        }
        const std::scoped_lock lock(mutex_);
        color_bits_ |= channel_bits.x | channel_bits.y | channel_bits.z;
        for (const auto& [chunk_coord, samples] : samples_by_chunk)
            store_samples(chunk_coord, std::as_bytes(std::span(samples)));
    }

    std::size_t size() const { return chunks_.size(); }
    unsigned get_color_bits() const { return color_bits_; }

    /// Colors are divided by `color_divisor`; 0 omits them.
    VoxelChunk read_chunk(std::size_t chunk_index, unsigned color_divisor) const {
        const Coord corner = chunks_[chunk_index].first * VoxelChunk::edge_length;
        VoxelColorAccumulator accumulator;
        std::vector<VoxelSample> samples;
        for (const ByteRange& range : chunks_[chunk_index].second) {
            samples.resize(samples.size() + range.size / sizeof(VoxelSample));
            file_.read_exactly(range.offset, std::as_writable_bytes(std::span(samples)).last(range.size));
            if (samples.size() >= std::max(accumulator.size(), min_batch_size))
                accumulator.add(std::exchange(samples, {}));
        }
        accumulator.add(samples);
        VolumeTree blocks = accumulator.compute_mean_colors(corner, color_divisor);
        return {std::move(blocks), VoxelBox::from_origin_and_size(corner, Coord(VoxelChunk::edge_length))};
    }

private:
    static std::vector<glm::u16vec3> read_colors(const PointBatch& batch) {
        std::vector<glm::u16vec3> colors(batch.count, glm::u16vec3(0));
        for (int channel = 0; channel < 3; ++channel) {
            const Column* column = batch.find(color_channels[static_cast<std::size_t>(channel)]);
            if (column == nullptr) continue;
            for (std::size_t i = 0; const double value : batch.read_values(*column))
                colors[i++][channel] = to_channel_value(value);
        }
        return colors;
    }

    Coord to_voxel_coord(const glm::dvec3& point) const {
        // A point on a voxel boundary belongs to the upper voxel, even if rounding has moved it slightly below.
        const glm::dvec3 voxel = glm::floor(point * grid_.voxels_per_unit - grid_.origin + 1e-6);
        if (glm::any(glm::greaterThan(glm::abs(voxel), glm::dvec3(max_voxel_coord - 2 * VoxelChunk::edge_length)))) {
            throw_error(DiagnosticCode::limit_exceeded,
                        "the voxel size is too small: the points span more than {} voxels", max_voxel_coord);
        }
        return voxel;
    }

    void store_samples(const Coord& chunk_coord, std::span<const std::byte> bytes) {
        const auto [entry, is_new] = chunk_indices_.try_emplace(chunk_coord, chunks_.size());
        if (is_new) chunks_.emplace_back(chunk_coord, std::vector<ByteRange>{});
        if (chunks_.size() > max_chunk_count) {
            throw_error(DiagnosticCode::limit_exceeded,
                        "the voxel size is too small: the points occupy more than {} chunks with an edge of {} voxels",
                        max_chunk_count, VoxelChunk::edge_length);
        }
        chunks_[entry->second].second.push_back({file_size_, bytes.size()});
        file_.write(std::exchange(file_size_, file_size_ + bytes.size()), bytes);
    }

    VoxelGrid grid_;
    FileHandle file_;
    std::mutex mutex_;
    std::uint64_t file_size_ = 0;
    std::unordered_map<Coord, std::size_t, CoordHash> chunk_indices_;
    std::vector<std::pair<Coord, std::vector<ByteRange>>> chunks_;
    unsigned color_bits_ = 0;
};

}  // namespace

VoxelReader voxelize_points(const PointReader& point_reader, double voxel_size,
                            const std::filesystem::path& temporary_directory, const TaskContext& task) {
    const VoxelGrid grid = compute_voxel_grid(point_reader, voxel_size);
    const bool is_in_memory = point_reader.get_description().estimated_point_count <= max_in_memory_points;
    const auto buckets =
        std::make_shared<ChunkBuckets>(grid, FileHandle::create_temporary(is_in_memory ? "" : temporary_directory));
    const auto add_records = [&](std::span<const std::byte> records) {
        buckets->add_batch(point_reader.get_layout().view_records(Bytes::borrow(records)));
    };
    VoxelReader reader{point_reader.get_info(), {}, 0, {}};
    reader.cloud.diagnostics = read_all_records(point_reader, add_records, task);
    reader.style.transform = glm::translate(glm::scale(glm::dmat4(1), 1.0 / grid.voxels_per_unit), grid.origin);
    reader.style.is_from_points = true;
    reader.style.has_color = has_color(point_reader.get_info().attributes) && buckets->get_color_bits() != 0;
    const bool is_16_bit =
        AttributeStatistics(point_reader.get_info().attributes).has_16_bit_rgb() || buckets->get_color_bits() > 255;
    const unsigned color_divisor = is_16_bit ? 257 : 1;
    reader.chunk_count = buckets->size();
    reader.read_chunk = [buckets, divisor = reader.style.has_color ? color_divisor : 0](std::size_t chunk_index) {
        return buckets->read_chunk(chunk_index, divisor);
    };
    return reader;
}

}  // namespace cairn
