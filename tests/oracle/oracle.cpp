#include "oracle/oracle.h"

#include <openvdb/io/Stream.h>
#include <openvdb/openvdb.h>

#include <fstream>

namespace cairn::test {
namespace {

constexpr float narrow_band_width = 3;

openvdb::Coord to_openvdb(const Coord& coord) {
    return {coord.x, coord.y, coord.z};
}

openvdb::CoordBBox to_openvdb(const VoxelBox& box) {
    return {to_openvdb(box.min), to_openvdb(box.max)};
}

template <typename Grid, typename Convert>
openvdb::GridBase::Ptr make_grid(const VdbGrid& spec, const Convert& convert) {
    const bool is_level_set = spec.type == VdbGrid::Type::level_set;
    const auto grid = Grid::create(convert(is_level_set ? narrow_band_width : 0));
    auto accessor = grid->getAccessor();
    spec.box.for_each([&](const Coord& coord) {
        const float value = spec.get_value(coord);
        if (is_level_set ? std::abs(value) < narrow_band_width : value != 0)
            accessor.setValue(to_openvdb(coord), convert(value));
        if (is_level_set && value <= -narrow_band_width)
            accessor.setValueOff(to_openvdb(coord), convert(-narrow_band_width));
    });
    if (!spec.tile.empty()) grid->fill(to_openvdb(spec.tile), convert(1));
    grid->pruneGrid();
    if (is_level_set) grid->setGridClass(openvdb::GRID_LEVEL_SET);
    if (spec.type == VdbGrid::Type::fog) grid->setGridClass(openvdb::GRID_FOG_VOLUME);
    return grid;
}

openvdb::GridBase::Ptr make_grid(const VdbGrid& spec) {
    switch (spec.type) {
        case VdbGrid::Type::color:
            return make_grid<openvdb::Vec3SGrid>(spec, [](float value) { return openvdb::Vec3s(value, 0, 0); });
        case VdbGrid::Type::flags: return make_grid<openvdb::BoolGrid>(spec, [](float value) { return value != 0; });
        default: return make_grid<openvdb::FloatGrid>(spec, [](float value) { return value; });
    }
}

}  // namespace

struct ReferenceTree::Tree : openvdb::FloatTree {};

ReferenceTree::ReferenceTree() : tree_(std::make_unique<Tree>()) {}
ReferenceTree::~ReferenceTree() = default;

void ReferenceTree::fill(const VoxelBox& box, std::optional<float> value) {
    tree_->fill(to_openvdb(box), value.value_or(0), value.has_value());
}

void ReferenceTree::prune() {
    tree_->prune();
}

std::optional<float> ReferenceTree::find(const Coord& voxel) const {
    float value = 0;
    return tree_->probeValue(to_openvdb(voxel), value) ? std::optional(value) : std::nullopt;
}

std::uint64_t ReferenceTree::count_active_voxels() const {
    return tree_->activeVoxelCount();
}

std::string write_vdb(const std::string& path, const std::vector<VdbGrid>& grids, VdbCompression compression) {
    namespace io = openvdb::io;
    using openvdb::math::Transform;
    openvdb::initialize();
    openvdb::GridCPtrVec openvdb_grids;
    for (const VdbGrid& spec : grids) {
        const openvdb::GridBase::Ptr grid = make_grid(spec);
        grid->setName(spec.name);
        grid->setSaveFloatAsHalf(spec.save_as_half);
        grid->setTransform(spec.is_frustum ? Transform::createFrustumTransform({{0, 0, 0}, {9, 9, 9}}, 0.5, 1)
                                           : Transform::createLinearTransform(openvdb::Mat4d(&spec.transform[0][0])));
        openvdb_grids.push_back(grid);
    }
    if (compression == VdbCompression::stream) {
        std::ofstream stream(path, std::ios::binary);
        io::Stream(stream).write(openvdb_grids);
        return path;
    }
    constexpr std::array compression_flags{io::COMPRESS_BLOSC, io::COMPRESS_ZIP, io::COMPRESS_NONE};
    io::File file(path);
    file.setCompression(compression_flags.at(static_cast<std::size_t>(compression)) | io::COMPRESS_ACTIVE_MASK);
    file.write(openvdb_grids);
    return path;
}

}  // namespace cairn::test
