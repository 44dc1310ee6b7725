#include "loaders/formats/voxels/vdb/decoder/grid_sender.h"

#include "octree/core/string_utils.h"

#include <fmt/format.h>
#include <glm/gtc/color_space.hpp>
#include <openvdb/io/Archive.h>
#include <openvdb/io/GridDescriptor.h>
#include <openvdb/openvdb.h>

namespace cairn::vdb {
namespace {

using openvdb::GridBase;
using openvdb::io::GridDescriptor;

using ScalarGrids = openvdb::TypeList<openvdb::FloatGrid, openvdb::DoubleGrid, openvdb::Int32Grid, openvdb::Int64Grid,
                                      openvdb::BoolGrid, openvdb::MaskGrid>;
using SupportedGrids = ScalarGrids::Append<openvdb::Vec3SGrid, openvdb::Vec3DGrid, openvdb::Vec3IGrid>;

constexpr std::size_t message_flush_bytes = std::size_t{128} << 10U;

template <typename Types>
bool has_grid_type(const GridBase& grid) {
    return grid.apply<Types>([](const auto&) {});
}

/// Like `openvdb::io::File`, but reads from any stream.
class StreamArchive : public openvdb::io::Archive {
public:
    struct Entry {
        GridDescriptor descriptor;
        GridBase::Ptr grid;

        std::string get_name() const { return GridDescriptor::nameAsString(descriptor.uniqueName()); }
    };

    explicit StreamArchive(std::istream& file) : file_(&file) {
        readHeader(file);
        if (fileVersion() > openvdb::OPENVDB_FILE_VERSION + 1) {
            throw_error(DiagnosticCode::unsupported, "unsupported VDB file version {} (maximum {})", fileVersion(),
                        openvdb::OPENVDB_FILE_VERSION + 1);
        }
        metadata_->setSeekable(inputHasGridOffsets());
        openvdb::io::setStreamMetadataPtr(file, metadata_, false);
        setFormatVersion(file);
        setLibraryVersion(file);
        setDataCompression(file);
        openvdb::MetaMap().readMeta(file);
        for (int remaining_count = readGridCount(file); remaining_count > 0; --remaining_count) {
            Entry& entry = entries_.emplace_back();
            entry.grid = entry.descriptor.read(file);
            inputHasGridOffsets() ? entry.descriptor.seekToEnd(file) : readGrid(entry.grid, entry.descriptor, file);
        }
    }

    const std::vector<Entry>& get_entries() const { return entries_; }

    void load_grid(const Entry& entry) const {
        read_grid_data(entry);
        if (!entry.descriptor.isInstance()) return;
        const std::string& parent_name = entry.descriptor.instanceParentName();
        const auto parent = std::ranges::find(entries_, parent_name,
                                              [](const Entry& candidate) { return candidate.descriptor.uniqueName(); });
        if (parent == entries_.end()) {
            throw_error(DiagnosticCode::corrupt_data, R"(invalid VDB grid "{}": instance parent "{}" is missing)",
                        make_excerpt(entry.get_name()), make_excerpt(parent_name));
        }
        read_grid_data(*parent);
        entry.grid->setTree(parent->grid->baseTreePtr());
    }

private:
    void read_grid_data(const Entry& entry) const {
        if (!inputHasGridOffsets()) return;
        entry.descriptor.seekToGrid(*file_);
        readGrid(entry.grid, entry.descriptor, *file_);
    }

    std::istream* file_;
    std::shared_ptr<openvdb::io::StreamMetadata> metadata_ = std::make_shared<openvdb::io::StreamMetadata>();
    std::vector<Entry> entries_;
};

std::size_t select_grid(std::span<const StreamArchive::Entry> entries, const std::string& requested_grid) {
    if (entries.empty()) {
        throw_error(DiagnosticCode::unsupported,
                    "VDB file has no grid of a supported type (scalar, vector, boolean or mask)");
    }
    const auto find_index = [&](const auto& predicate) {
        return static_cast<std::size_t>(std::ranges::find_if(entries, predicate) - entries.begin());
    };
    if (requested_grid.empty())
        return find_index([](const auto& entry) { return has_grid_type<ScalarGrids>(*entry.grid); }) % entries.size();
    std::size_t grid_index = find_index([&](const auto& entry) { return entry.get_name() == requested_grid; });
    if (grid_index == entries.size()) {
        grid_index = find_index(
            [&](const auto& entry) { return equals_ignoring_case(entry.descriptor.gridName(), requested_grid); });
    }
    if (grid_index < entries.size()) return grid_index;
    std::vector<std::string> names;
    std::ranges::transform(entries, std::back_inserter(names),
                           [](const StreamArchive::Entry& entry) { return make_excerpt(entry.get_name()); });
    throw_error(DiagnosticCode::invalid_argument, "VDB file has no grid named \"{}\" (available: {})", requested_grid,
                fmt::join(names, ", "));
}

/// OpenVDB places voxel centers at integer coordinates, so the transform is shifted by half a voxel.
glm::dmat4 get_transform(const GridBase& grid) {
    if (!grid.transform().isLinear()) {
        throw_error(
            DiagnosticCode::unsupported,
            "unsupported VDB grid \"{}\": frustum transform (expected linear); resample the grid to a linear transform",
            make_excerpt(grid.getName()));
    }
    const openvdb::Mat4d matrix = grid.transform().baseMap()->getAffineMap()->getMat4();
    glm::dmat4 transform(1);
    for (int i = 0; i < 16; ++i) transform[i / 4][i % 4] = matrix(i / 4, i % 4);
    transform[3] = transform * glm::dvec4(-0.5, -0.5, -0.5, 1);
    return transform;
}

Coord to_coord(const openvdb::Coord& coord) {
    return {coord.x(), coord.y(), coord.z()};
}

/// `convert_value(value, is_active)` returns a voxel, or nullopt to omit the value.
template <typename Grid, typename Convert>
void send_voxels(const Grid& grid, const Convert& convert_value, const MessageSender& send_to_parent) {
    auto tile = grid.tree().cbeginValueAll();
    for (tile.setMaxDepth(Grid::TreeType::DEPTH - 2); tile; ++tile) {
        const openvdb::CoordBBox box = tile.getBoundingBox();
        if (const std::optional<Voxel> voxel = convert_value(*tile, tile.isValueOn())) {
            send_to_parent(tile_message, as_byte_span(Tile{{to_coord(box.min()), to_coord(box.max())}, *voxel}));
        }
    }
    std::vector<std::byte> message;
    for (auto leaf = grid.tree().cbeginLeaf(); leaf; ++leaf) {
        LeafHeader header{{}, to_coord(leaf->origin())};
        std::array<Voxel, 512> values{};
        std::size_t value_count = 0;
        for (unsigned slot = 0; slot < values.size(); ++slot) {
            // In OpenVDB, z varies fastest.
            const unsigned openvdb_slot = (slot & 7U) << 6U | (slot & 070U) | slot >> 6U;
            if (const std::optional<Voxel> voxel =
                    convert_value(leaf->getValue(openvdb_slot), leaf->isValueOn(openvdb_slot))) {
                header.active_mask.set(slot);
                values[value_count++] = *voxel;
            }
        }
        for (const std::span bytes : {as_byte_span(header), std::as_bytes(std::span(values).first(value_count))}) {
            message.insert(message.end(), bytes.begin(), bytes.end());
        }
        if (message.size() > message_flush_bytes) send_to_parent(leaves_message, std::exchange(message, {}));
    }
    send_to_parent(leaves_message, message);
}

template <typename Grid>
void send_scalar_grid(const Grid& grid, GridSummary& summary, const MessageSender& send_to_parent) {
    const bool is_surface = grid.getGridClass() == openvdb::GRID_LEVEL_SET;
    summary.kind = is_surface ? VolumeKind::surface : VolumeKind::fog;
    const auto convert_value = [&](Grid::ValueType value, bool is_active) -> std::optional<Voxel> {
        const auto scalar = static_cast<float>(value);
        if (!is_active) return is_surface && scalar < 0 ? std::optional(interior_sentinel) : std::nullopt;
        if (is_surface)
            summary.band_width = std::max({summary.band_width, get_density(make_scalar_voxel(scalar)), 1e-30F});
        return make_scalar_voxel(std::max(scalar, std::numeric_limits<float>::lowest()));
    };
    send_voxels(grid, convert_value, send_to_parent);
}

/// Color grids hold linear RGB. Other vector grids are colored by the absolute values of their components.
template <typename Grid>
void send_vector_grid(const Grid& grid, const MessageSender& send_to_parent) {
    const auto to_dvec3 = [](const Grid::ValueType& value) { return glm::dvec3(value.x(), value.y(), value.z()); };
    const std::string grid_name = to_lower_case(grid.getName());
    const bool is_color = grid_name == "cd" || grid_name.find("colo") != std::string::npos;
    double max_length = std::numeric_limits<double>::min();
    for (auto active_value = grid.cbeginValueOn(); active_value && !is_color; ++active_value)
        max_length = std::max(max_length, glm::length(to_dvec3(*active_value)));
    const auto convert_value = [&](const Grid::ValueType& value, bool is_active) -> std::optional<Voxel> {
        if (!is_active) return std::nullopt;
        const glm::dvec3 linear_rgb = is_color ? to_dvec3(value) : glm::abs(to_dvec3(value)) / max_length;
        return make_block(
            pack_rgb(glm::convertLinearToSRGB(is_finite(linear_rgb) ? linear_rgb : glm::dvec3(0)) * 255.0 + 0.5));
    };
    send_voxels(grid, convert_value, send_to_parent);
}

}  // namespace

void send_grid(std::istream& file, const std::string& requested_grid, const MessageSender& send_to_parent) {
    openvdb::initialize();
    const StreamArchive archive(file);
    std::vector<StreamArchive::Entry> supported_entries = archive.get_entries();
    std::erase_if(supported_entries,
                  [](const StreamArchive::Entry& entry) { return !has_grid_type<SupportedGrids>(*entry.grid); });
    for (const StreamArchive::Entry& entry : supported_entries)
        send_to_parent(grid_name_message, std::as_bytes(std::span<const char>(entry.get_name())));

    const std::size_t grid_index = select_grid(supported_entries, requested_grid);
    archive.load_grid(supported_entries[grid_index]);
    GridSummary summary{get_transform(*supported_entries[grid_index].grid), static_cast<std::uint32_t>(grid_index), 0,
                        VolumeKind::blocks};
    std::as_const(*supported_entries[grid_index].grid).apply<SupportedGrids>([&]<typename Grid>(const Grid& grid) {
        if constexpr (std::is_same_v<typename Grid::ValueType, bool>) {
            summary.has_color = false;
            send_voxels(
                grid, [](bool, bool is_active) { return is_active ? std::optional(default_block) : std::nullopt; },
                send_to_parent);
        } else if constexpr (std::is_arithmetic_v<typename Grid::ValueType>) {
            send_scalar_grid(grid, summary, send_to_parent);
        } else {
            send_vector_grid(grid, send_to_parent);
        }
    });
    send_to_parent(summary_message, as_byte_span(summary));
}

}  // namespace cairn::vdb
