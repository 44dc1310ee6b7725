#include "loaders/formats/voxels/cvox/cvox_codec.h"

#include "loaders/io/codec/compression.h"
#include "loaders/io/codec/diagnostic_json.h"
#include "loaders/io/codec/json_types.h"
#include "octree/core/string_utils.h"

#include <fmt/format.h>
#include <glm/gtc/type_ptr.hpp>

namespace cairn::cvox {
namespace {

using Shape = BrickTree::Leaf::Shape;
using Mask = BrickTree::Mask;

constexpr int max_depth = 24;
constexpr std::size_t max_page_bytes = std::size_t{1} << 20U;

struct PageEntry {
    std::uint32_t level = 0;
    glm::uvec3 cell{};
    std::uint32_t is_page = 0;
    std::uint32_t size = 0;
    std::uint64_t offset = 0;
};

enum class CellState : std::uint8_t { empty, tile, leaf };

/// Coordinates of the leaves of a brick, including the halo.
constexpr VoxelBox leaf_cells{Coord(-1), Coord(brick_edge / 8)};
constexpr std::size_t cell_count = 1000;
constexpr std::size_t max_brick_bytes = 1 + cell_count * (1 + sizeof(Mask) + Shape::slot_count * sizeof(Voxel));

template <typename T>
void append_bytes(std::vector<std::byte>& output, std::span<const T> values) {
    output.insert(output.end(), std::as_bytes(values).begin(), std::as_bytes(values).end());
}

Json to_json_array(const Coord& voxel) {
    return {voxel.x, voxel.y, voxel.z};
}

Coord parse_coord(const Json& array) {
    const glm::dvec3 voxel = read_vec3(array);
    if (glm::any(glm::greaterThan(glm::abs(voxel), glm::dvec3(max_voxel_coord)))) {
        throw_error(DiagnosticCode::limit_exceeded,
                    ".cvox description: voxel coordinate is ({}, {}, {}) (maximum magnitude {})", voxel.x, voxel.y,
                    voxel.z, max_voxel_coord);
    }
    return voxel;
}

VolumeInfo parse_volume_info(const Json& json) {
    VolumeInfo volume;
    const auto kind_name = json.at("kind").get<std::string>();
    const auto* kind = std::ranges::find(volume_kind_names, kind_name);
    if (kind == volume_kind_names.end()) {
        throw_error(DiagnosticCode::unsupported, "unsupported .cvox description: kind is \"{}\" (expected one of {})",
                    make_excerpt(kind_name), fmt::join(volume_kind_names, ", "));
    }
    volume.kind = static_cast<VolumeKind>(kind - volume_kind_names.begin());
    volume.transform = glm::transpose(glm::make_mat4(json.at("transform").get<std::array<double, 16>>().data()));
    volume.is_y_up = json.at("y_up");
    volume.has_color = json.at("has_colour");
    volume.band_width = json.at("band");
    volume.grid_name = json.at("grid");
    volume.totals = {json.at("voxels"), {}, json.at("density_sum"), json.at("peak_density")};
    if (volume.totals.count > 0) volume.totals.box = {parse_coord(json.at("min")), parse_coord(json.at("max"))};
    std::ranges::transform(json.at("outline"), std::back_inserter(volume.outline), parse_coord);
    volume.origin = parse_coord(json.at("origin"));
    volume.depth = json.at("depth");
    if (volume.depth < 0 || volume.depth > max_depth) {
        throw_error(DiagnosticCode::corrupt_data, "invalid .cvox description: depth is {} (expected 0 to {})",
                    volume.depth, max_depth);
    }
    return volume;
}

}  // namespace

Bytes encode_description(const Description& description) {
    const auto& [cloud, volume, fingerprint] = description;
    const glm::dmat4 row_major_transform = glm::transpose(volume.transform);
    Json json{{"kind", get_volume_kind_name(volume.kind)},
              {"transform", std::span(glm::value_ptr(row_major_transform), 16)},
              {"y_up", volume.is_y_up},
              {"has_colour", volume.has_color},
              {"band", volume.band_width},
              {"grid", volume.grid_name},
              {"voxels", volume.totals.count},
              {"min", to_json_array(volume.totals.box.min)},
              {"max", to_json_array(volume.totals.box.max)},
              {"density_sum", volume.totals.density_sum},
              {"peak_density", volume.totals.peak_density},
              {"origin", to_json_array(volume.origin)},
              {"depth", volume.depth},
              {"coordinate_system", cloud.coordinate_system}};
    std::ranges::transform(volume.outline, std::back_inserter(json["outline"] = Json::array()), to_json_array);
    // Only cache files store source paths, because other files may be published.
    if (fingerprint) {
        json["cache"] = {{"stamp", *fingerprint},      {"name", cloud.name},
                         {"format", cloud.format},     {"problems", cloud.diagnostics},
                         {"grids", volume.grid_names}, {"of_points", volume.is_from_points}};
    }
    return compress_zstd(
        std::as_bytes(std::span<const char>(json.dump(-1, ' ', false, Json::error_handler_t::replace))));
}

Description decode_description(const Bytes& bytes) {
    return read_json(decompress_zstd(bytes, max_json_bytes), [](const Json& json) {
        Description description{{}, parse_volume_info(json), {}};
        CloudInfo& cloud = description.cloud;
        cloud.coordinate_system = json.at("coordinate_system");
        if (const auto cache = json.find("cache"); cache != json.end()) {
            description.fingerprint = cache->at("stamp").get<std::uint64_t>();
            cloud.name = cache->at("name");
            cloud.format = cache->at("format");
            cloud.diagnostics = cache->at("problems").get<Diagnostics>();
            description.volume.grid_names = cache->at("grids");
            description.volume.is_from_points = cache->at("of_points");
        }
        return description;
    });
}

Bytes encode_page(std::span<const NodeRecord> records) {
    std::vector<PageEntry> entries;
    for (const NodeRecord& record : records) {
        entries.push_back({record.key.level, record.key.cell, record.has_page ? 1U : 0U,
                           static_cast<std::uint32_t>(record.range.size), record.range.offset});
    }
    return compress_zstd(std::as_bytes(std::span(entries)));
}

std::vector<NodeRecord> decode_page(const Bytes& bytes, int depth) {
    const Bytes entry_bytes = decompress_zstd(bytes, max_page_bytes);
    std::vector<NodeRecord> records;
    for (std::size_t byte_offset = 0; byte_offset < entry_bytes.size(); byte_offset += sizeof(PageEntry)) {
        const auto entry = entry_bytes.at<PageEntry>(byte_offset);
        if (entry.level > static_cast<std::uint32_t>(depth)) {
            throw_error(DiagnosticCode::corrupt_data,
                        "invalid .cvox hierarchy page: node level is {} (maximum {}, the depth)", entry.level, depth);
        }
        records.push_back({.key = {entry.level, entry.cell},
                           .has_content = entry.is_page == 0,
                           .has_page = entry.is_page != 0,
                           .range = {entry.offset, entry.size}});
    }
    return records;
}

Bytes encode_brick(const Brick& brick, bool is_byte_shuffled) {
    std::vector<std::byte> output{std::byte{brick.refined_octant_mask}};
    std::vector<Mask> masks;
    std::vector<Voxel> values;
    auto reader = brick.voxels.make_reader();
    leaf_cells.for_each([&](const Coord& cell_coord) {
        const auto [leaf, tile] = reader.get_cell(cell_coord * Shape::size);
        CellState state = tile != nullptr ? CellState::tile : CellState::empty;
        if (tile != nullptr) values.push_back(*tile);
        if (leaf != nullptr) {
            state = CellState::leaf;
            masks.push_back(leaf->get_active_mask());
            values.resize(values.size() + masks.back().count());
            Voxel* next_value = &values[values.size() - masks.back().count()];
            leaf->for_each([&](unsigned, Voxel value) { *next_value++ = value; });
        }
        output.push_back(static_cast<std::byte>(state));
    });
    append_bytes<Mask>(output, masks);
    append_bytes<Voxel>(output, values);
    std::byte* plane_cursor = output.data() + output.size() - values.size() * sizeof(Voxel);
    for (unsigned shift = 0; is_byte_shuffled && shift < 32; shift += 8) {
        plane_cursor = std::ranges::transform(values, plane_cursor, [&](Voxel value) {
                           return static_cast<std::byte>(value >> shift);
                       }).out;
    }
    return compress_zstd(output);
}

Brick decode_brick(const Bytes& bytes, bool is_byte_shuffled) {
    const Bytes raw_bytes = decompress_zstd(bytes, max_brick_bytes);
    const auto states = raw_bytes.at<std::array<CellState, cell_count>>(1);
    std::vector<Mask> masks(static_cast<std::size_t>(std::ranges::count(states, CellState::leaf)));
    auto value_count = static_cast<std::size_t>(std::ranges::count(states, CellState::tile));
    std::size_t byte_offset = 1 + cell_count;
    for (Mask& mask : masks) {
        mask = raw_bytes.at<Mask>(std::exchange(byte_offset, byte_offset + sizeof(Mask)));
        value_count += mask.count();
    }
    const std::byte* value_bytes = raw_bytes.slice(byte_offset, value_count * sizeof(Voxel)).data();
    std::vector<Voxel> values(value_count);
    for (std::size_t i = 0; i < value_count; ++i) {
        const auto read_plane_byte = [&](unsigned plane_index) {
            return std::to_integer<Voxel>(value_bytes[plane_index * value_count + i]) << 8 * plane_index;
        };
        values[i] = is_byte_shuffled ? read_plane_byte(0) | read_plane_byte(1) | read_plane_byte(2) | read_plane_byte(3)
                                     : load_unaligned<Voxel>(value_bytes + i * sizeof(Voxel));
    }

    Brick brick{{}, raw_bytes.at<std::uint8_t>(0)};
    const CellState* state = states.data();
    const Mask* mask = masks.data();
    const Voxel* value = values.data();
    leaf_cells.for_each([&](const Coord& cell_coord) {
        if (*state == CellState::tile)
            brick.voxels.fill(VoxelBox::from_origin_and_size(cell_coord * Shape::size, Shape::size), *value++);
        if (*state++ != CellState::leaf) return;
        brick.voxels.insert_leaf(cell_coord * Shape::size, {*mask, {value, mask->count()}});
        value += mask++->count();
    });
    return brick;
}

}  // namespace cairn::cvox
