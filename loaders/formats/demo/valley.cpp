#include "loaders/formats/demo/valley.h"

#include "loaders/formats/demo/noise.h"
#include "loaders/formats/demo/scenery.h"

#include <cmath>

namespace cairn {
namespace {

using glm::vec2;

constexpr std::uint32_t node_resolution = 128;
constexpr std::uint32_t max_level = 8;
constexpr std::uint32_t valley_levels_per_page = 3;
constexpr std::uint32_t columns_per_side = 1U << max_level;
constexpr double column_size = Terrain::side_length / columns_per_side;
constexpr glm::dvec3 valley_origin{412'000, 5'148'000, 600};
constexpr Box local_cube{glm::dvec3(0), glm::dvec3(Terrain::side_length)};
constexpr double position_scale = 0.001;

struct Record {
    glm::ivec3 position;
    glm::u8vec3 color;
    SurveyClass classification;
    std::uint32_t intensity;
};

RecordLayout make_record_layout() {
    RecordLayout layout;
    layout.append({"x", ScalarType::int32, position_scale, valley_origin.x});
    layout.append({"y", ScalarType::int32, position_scale, valley_origin.y});
    layout.append({"z", ScalarType::int32, position_scale, valley_origin.z});
    for (const std::string_view channel : color_channels) layout.append({std::string(channel)});
    layout.append({"classification"});
    layout.append({"intensity", ScalarType::uint16});
    layout.stride = sizeof(Record);
    return layout;
}

Record to_record(const SurveyPoint& point) {
    const glm::vec3 color = glm::clamp(point.color, 0.0F, 1.0F);
    const float reflectance = point.classification == SurveyClass::water ? 0.1F : 1.0F;
    const float intensity = 4095 * reflectance * glm::dot(color, glm::vec3(0.2F, 0.7F, 0.1F));
    return {glm::dvec3(point.position) / position_scale, color * 255.0F, point.classification,
            static_cast<std::uint32_t>(intensity)};
}

float get_level_spacing(std::uint32_t level) {
    return Terrain::side_length / static_cast<float>(node_resolution << level);
}

/// Returns the total number of points of `shape` in the first `level_count` levels.
std::uint32_t count_shape_points(const Shape& shape, std::uint32_t seed, std::uint32_t level_count) {
    if (level_count == 0) return 0;
    const float spacing = get_level_spacing(level_count - 1);
    return static_cast<std::uint32_t>(shape.compute_area() / (spacing * spacing) + hash_to_unit_float(seed));
}

/// Height range and surface area of the geometry above one ground cell.
struct ColumnStats {
    Interval height_range;
    double area = 0;
};

struct Landscape {
    Terrain terrain;
    Scenery scenery{terrain};
    std::array<std::vector<ColumnStats>, max_level + 1> column_stats;  ///< Per level, in row-major order.
    std::uint64_t point_count = std::uint64_t{node_resolution << max_level} * (node_resolution << max_level);

    Landscape() {
        column_stats.back().resize(std::size_t{columns_per_side} * columns_per_side);
        compute_ground_stats();
        compute_shape_stats();
        for (std::uint32_t level = max_level; level > 0; --level) {
            column_stats[level - 1].resize(column_stats[level].size() / 4);
            for (std::size_t i = 0; i < column_stats[level].size(); ++i) {
                ColumnStats& parent =
                    column_stats[level - 1][((i >> level) / 2 << (level - 1)) + i % (1U << level) / 2];
                parent.height_range.expand(column_stats[level][i].height_range);
                parent.area += column_stats[level][i].area;
            }
        }
    }

    void compute_ground_stats() {
        constexpr double height_margin = 2.5;  // Maximum deviation of the terrain from the nine height samples.
        constexpr std::uint32_t samples_per_side = 2 * columns_per_side + 1;
        std::vector<float> heights(std::size_t{samples_per_side} * samples_per_side);
        for (std::uint32_t i = 0; i < heights.size(); ++i) {
            heights[i] = terrain.get_height(vec2(glm::uvec2(i % samples_per_side, i / samples_per_side)) *
                                            static_cast<float>(column_size / 2));
        }
        for (std::uint32_t i = 0; i < column_stats.back().size(); ++i) {
            ColumnStats& stats = column_stats.back()[i];
            stats.area = column_size * column_size;
            for (std::uint32_t sample_index = 0; sample_index < 9; ++sample_index) {
                const double height = heights[(i / columns_per_side * 2 + sample_index / 3) * samples_per_side +
                                              i % columns_per_side * 2 + sample_index % 3];
                stats.height_range.expand({height - height_margin, height + height_margin});
            }
        }
    }

    void compute_shape_stats() {
        for (std::uint32_t seed = 0; const Shape& shape : scenery.get_shapes()) {
            point_count += count_shape_points(shape, seed++, max_level + 1);
            const Box box = shape.compute_bounds();
            const glm::uvec3 first_cell(box.min / column_size);
            const glm::uvec3 last_cell(box.max / column_size);
            for (std::uint32_t y = first_cell.y; y <= last_cell.y; ++y) {
                for (std::uint32_t x = first_cell.x; x <= last_cell.x; ++x) {
                    ColumnStats& stats = column_stats.back()[y * columns_per_side + x];
                    stats.height_range.expand({box.min.z, box.max.z});
                    stats.area += static_cast<double>(shape.compute_area()) /
                                  ((last_cell.x - first_cell.x + 1) * (last_cell.y - first_cell.y + 1));
                }
            }
        }
    }
};

class ValleySource final : public PointSource {
public:
    ValleySource(TreeInfo info, std::unique_ptr<const Landscape> landscape)
        : PointSource(std::move(info)), landscape_(std::move(landscape)) {}

    std::vector<NodeRecord> get_initial_records() const override { return decode_page({}, {}); }
    DataLocation locate_page(const NodeRecord& /*node*/) const override { return {}; }
    DataLocation locate_content(const NodeRecord& /*node*/) const override { return {}; }

    std::vector<NodeRecord> decode_page(const NodeRecord& node, const Bytes& /*bytes*/) const override {
        std::vector<NodeRecord> records{make_node_record(node.key)};
        for (std::size_t index = 0; index < records.size(); ++index) {
            const NodeKey key = records[index].key;
            if (key.level == max_level) continue;
            records[index].has_page = key.level == node.key.level + valley_levels_per_page;
            for (unsigned octant = 0; octant < 8 && !records[index].has_page; ++octant) {
                if (const NodeRecord child = make_node_record(key.get_child(octant)); child.has_content)
                    records.push_back(child);
            }
        }
        return records;
    }

    PointBatch decode_points(const NodeRecord& node, const Bytes& /*bytes*/,
                             const AttributeSelection& /*requested_attributes*/) const override {
        std::vector<Record> records;
        records.reserve(2 * node.count);
        add_ground(node.key, records);
        add_shapes(node.key, records);
        return layout_.view_records(Bytes::adopt(std::move(records)));
    }

private:
    /// Estimates the point count, assuming that the points of a column are uniformly distributed over its height range.
    NodeRecord make_node_record(const NodeKey& key) const {
        const ColumnStats& stats = landscape_->column_stats[key.level][(key.cell.y << key.level) + key.cell.x];
        const Box box = key.get_bounds(local_cube);
        const double overlap =
            std::min(box.max.z, stats.height_range.high) - std::max(box.min.z, stats.height_range.low);
        const double column_point_count =
            stats.area / std::pow(get_level_spacing(key.level), 2) * (key.level == 0 ? 1 : 0.75);
        const double fraction = std::max(overlap, 0.0) / (stats.height_range.high - stats.height_range.low);
        return {.key = key,
                .count = static_cast<std::uint64_t>(column_point_count * fraction),
                .is_count_estimated = true,
                .has_content = overlap >= 0};
    }

    /// Each level adds the three of every four grid points that its parent level lacks.
    void add_ground(const NodeKey& key, std::vector<Record>& records) const {
        const Box box = key.get_bounds(local_cube);
        const glm::uvec3 first_cell = glm::uvec3(key.cell) * node_resolution;
        for (std::uint32_t y = first_cell.y; y < first_cell.y + node_resolution; ++y) {
            for (std::uint32_t x = first_cell.x; x < first_cell.x + node_resolution; ++x) {
                if (key.level > 0 && x % 2 == 0 && y % 2 == 0) continue;
                const vec2 jitter(hash_to_unit_float(x, y, key.level), hash_to_unit_float(y, x, key.level + 32));
                const vec2 position = (vec2(x, y) + 0.3F * jitter) * get_level_spacing(key.level);
                const float height = landscape_->terrain.get_height(position);
                if (height < box.min.z || height >= box.max.z) continue;
                records.push_back(to_record(landscape_->terrain.sample_point(
                    position, height, landscape_->scenery.get_sun_visibility(position))));
            }
        }
    }

    void add_shapes(const NodeKey& key, std::vector<Record>& records) const {
        const Box box = key.get_bounds(local_cube);
        const std::vector<Shape>& shapes = landscape_->scenery.get_shapes();
        auto shape = std::ranges::partition_point(
            shapes, [&](auto& candidate) { return candidate.origin.y < box.min.y - Scenery::max_shape_radius; });
        for (; shape != shapes.end() && shape->origin.y < box.max.y + Scenery::max_shape_radius; ++shape) {
            if (shape->compute_bounds().intersect(box).empty()) continue;
            const auto seed = static_cast<std::uint32_t>(shape - shapes.begin());
            const std::uint32_t end_index = count_shape_points(*shape, seed, key.level + 1);
            for (std::uint32_t index = count_shape_points(*shape, seed, key.level); index < end_index; ++index) {
                const SurveyPoint point = shape->sample_point(index, seed);
                if (glm::u64vec3(glm::dvec3(point.position) / box.size()) == key.cell)
                    records.push_back(to_record(point));
            }
        }
    }

    std::unique_ptr<const Landscape> landscape_;
    RecordLayout layout_ = make_record_layout();
};

}  // namespace

PointSourcePtr open_valley_demo() {
    auto landscape = std::make_unique<const Landscape>();
    const Interval height_range = landscape->column_stats.front().front().height_range;
    TreeInfo info;
    info.name = "Valley (demo)";
    info.format = "demo";
    info.cube = {valley_origin, valley_origin + local_cube.max};
    info.bounds = {valley_origin + glm::dvec3(0, 0, height_range.low),
                   valley_origin + glm::dvec3(Terrain::side_length, Terrain::side_length, height_range.high)};
    info.spacing = get_level_spacing(0);
    info.coordinate_system.horizontal_unit = info.coordinate_system.vertical_unit = {"metre", 1};
    info.point_count = landscape->point_count;
    info.attributes = make_record_layout().get_attributes();
    return std::make_shared<const ValleySource>(std::move(info), std::move(landscape));
}

}  // namespace cairn
