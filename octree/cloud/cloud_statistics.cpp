#include "octree/cloud/cloud_statistics.h"

#include "octree/points/point_block.h"
#include "octree/stream/traversal.h"
#include "octree/tree/attribute_statistics.h"

#include <atomic>
#include <mutex>

namespace cairn {
namespace {

/// Accumulates statistics over point batches. `add_batch` is thread-safe.
class StatisticsAccumulator {
public:
    void add_batch(const PointBatch& batch) {
        const std::vector<glm::dvec3> positions = batch.read_positions();
        const auto first_finite = std::ranges::find_if(positions, is_finite);
        if (first_finite == positions.end()) return;

        // Offsets are summed relative to a nearby point, to preserve the precision of large coordinates.
        std::uint64_t point_count = 0;
        Box bounds;
        glm::dvec3 offset_sum(0);
        for (const glm::dvec3& point : positions) {
            if (!is_finite(point)) continue;
            ++point_count;
            bounds.expand(point);
            offset_sum += point - *first_finite;
        }
        const auto [rgb_sum, high_byte_sum] = sum_colors(batch, positions);

        const std::scoped_lock lock(mutex_);
        if (point_count_ == 0) origin_ = *first_finite;
        point_count_ += point_count;
        bounds_.expand(bounds);
        offset_sum_ += offset_sum + (*first_finite - origin_) * static_cast<double>(point_count);
        rgb_sum_ += rgb_sum;
        high_byte_sum_ += high_byte_sum;
    }

    CloudStatistics get_statistics(const CloudInfo& info, Diagnostics diagnostics) const {
        CloudStatistics statistics{point_count_, bounds_, {}, {}, std::move(diagnostics)};
        if (point_count_ == 0) return statistics;
        const auto count = static_cast<double>(point_count_);
        statistics.mean_position = origin_ + offset_sum_ / count;
        if (has_color(info.attributes)) {
            const bool is_16_bit =
                AttributeStatistics(info.attributes).has_16_bit_rgb() || high_byte_sum_ != glm::u64vec3(0);
            statistics.mean_rgb = glm::dvec3(is_16_bit ? high_byte_sum_ : rgb_sum_) / count;
        }
        return statistics;
    }

private:
    static std::pair<glm::u64vec3, glm::u64vec3> sum_colors(const PointBatch& batch,
                                                            std::span<const glm::dvec3> positions) {
        glm::u64vec3 rgb_sum(0);
        glm::u64vec3 high_byte_sum(0);
        for (int channel = 0; channel < 3; ++channel) {
            const Column* column = batch.find(color_channels[static_cast<std::size_t>(channel)]);
            if (column == nullptr) continue;
            for (std::size_t index = 0; const double value : batch.read_values(*column)) {
                const unsigned channel_value = is_finite(positions[index++]) ? to_channel_value(value) : 0U;
                rgb_sum[channel] += channel_value;
                high_byte_sum[channel] += channel_value >> 8U;
            }
        }
        return {rgb_sum, high_byte_sum};
    }

    std::mutex mutex_;
    std::uint64_t point_count_ = 0;
    Box bounds_;
    glm::dvec3 origin_{0};
    glm::dvec3 offset_sum_{0};
    glm::u64vec3 rgb_sum_{0};
    glm::u64vec3 high_byte_sum_{0};
};

}  // namespace

CloudStatistics get_header_statistics(const PointSource& source) {
    const TreeInfo& info = source.get_info();
    CloudStatistics statistics{info.point_count.value_or(0), info.bounds.empty() ? info.cube : info.bounds, {}, {}, {}};
    if (info.point_count) return statistics;

    std::atomic<std::uint64_t> point_count = 0;
    const auto needs_counting = [&](const NodeRecord& node) {
        if (!node.is_count_estimated) point_count += node.count;
        return node.is_count_estimated;
    };
    const auto count_points = [&](const NodeRecord& node, const Bytes& bytes) {
        point_count += source.decode_points(node, bytes, {}).count;
    };
    statistics.diagnostics = traverse_tree(source, {needs_counting, count_points});
    statistics.point_count = point_count;
    return statistics;
}

CloudStatistics get_header_statistics(const PointReader& reader) {
    const CloudInfo& info = reader.get_info();
    if (info.point_count && !info.bounds.empty()) return {*info.point_count, info.bounds, {}, {}, info.diagnostics};
    CloudStatistics statistics = compute_statistics(reader);
    statistics.mean_position = statistics.mean_rgb = std::nullopt;
    return statistics;
}

CloudStatistics compute_statistics(const PointSource& source) {
    StatisticsAccumulator accumulator;
    const auto accumulate_node = [&](const NodeRecord& node, const Bytes& bytes) {
        accumulator.add_batch(source.decode_points(node, bytes, get_required_attributes(rgb_attribute)));
    };
    Diagnostics diagnostics = traverse_tree(source, {[](const NodeRecord&) { return true; }, accumulate_node});
    return accumulator.get_statistics(source.get_info(), std::move(diagnostics));
}

CloudStatistics compute_statistics(const PointReader& reader) {
    StatisticsAccumulator accumulator;
    const auto accumulate_records = [&](std::span<const std::byte> records) {
        accumulator.add_batch(reader.get_layout().view_records(Bytes::borrow(records)));
    };
    Diagnostics diagnostics = read_all_records(reader, accumulate_records, {});
    return accumulator.get_statistics(reader.get_info(), std::move(diagnostics));
}

}  // namespace cairn
