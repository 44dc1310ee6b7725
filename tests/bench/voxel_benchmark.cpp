// Single-threaded comparison of Cairn's voxel trees with OpenVDB. Both hold the same 32-bit values and are pruned.
#include "loaders/formats/demo/block_column.h"
#include "loaders/formats/demo/noise.h"
#include "octree/voxels/stencil.h"

#include <benchmark/benchmark.h>
#include <glm/geometric.hpp>
#include <openvdb/math/Stencils.h>
#include <openvdb/openvdb.h>

#include <random>

namespace cairn::test {
namespace {

using Grid = openvdb::FloatGrid;
using CoordList = std::vector<Coord>;

openvdb::Coord to_openvdb(const Coord& coord) {
    return {coord.x, coord.y, coord.z};
}

Coord from_openvdb(const openvdb::Coord& coord) {
    return {coord.x(), coord.y(), coord.z()};
}

/// `get_value` returns nullopt for inactive voxels.
template <typename ValueFunction>
Grid::Ptr make_grid(const VoxelBox& box, float background, const ValueFunction& get_value) {
    const Grid::Ptr grid = Grid::create(background);
    auto accessor = grid->getUnsafeAccessor();
    box.to_coarse_grid(Coord(3)).for_each([&](const Coord& leaf) {
        VoxelBox::from_origin_and_size(leaf * 8, Coord(8)).for_each([&](const Coord& coord) {
            if (const std::optional<float> value = get_value(coord)) accessor.setValue(to_openvdb(coord), *value);
        });
    });
    grid->pruneGrid();
    return grid;
}

float compute_sphere_distance(const Coord& coord) {
    return glm::length(glm::vec3(coord)) - 400;
}

Grid::Ptr make_level_set() {
    return make_grid({Coord(-404), Coord(404)}, 3, [](const Coord& coord) {
        return std::abs(compute_sphere_distance(coord)) < 3 ? std::optional(compute_sphere_distance(coord))
                                                            : std::nullopt;
    });
}

/// Equivalent to OpenVDB's `sdfToFogVolume` on the level set: a ramp across the inner band, and tiles inside.
Grid::Ptr make_fog() {
    return make_grid({Coord(-404), Coord(404)}, 0, [](const Coord& coord) {
        return compute_sphere_distance(coord) < 0 ? std::optional(std::min(1.0F, compute_sphere_distance(coord) / -3))
                                                  : std::nullopt;
    });
}

/// Turbulent noise with all-distinct values and mostly full leaves: the worst case for leaf packing.
Grid::Ptr make_smoke() {
    return make_grid({Coord(-200), Coord(200)}, 0, [](const Coord& coord) {
        const glm::vec3 position = glm::vec3(coord + 256) / 23.0F;
        const float turbulence = sample_value_noise({position.x, position.y}, 1) +
                                 sample_value_noise({position.y, position.z}, 2) +
                                 sample_value_noise({position.z, position.x}, 3);
        const float density = turbulence / 2 - glm::length(glm::vec3(coord)) / 200;
        return density > 0 ? std::optional(density) : std::nullopt;
    });
}

/// 1024 × 1024 columns of the demo world. Each voxel value is the block's color as a number.
Grid::Ptr make_landscape() {
    constexpr int side_length = 1024;
    std::vector<BlockColumn> columns;
    VoxelBox::from_origin_and_size({5800, 4900, 0}, {side_length, side_length, 1}).for_each([&](const Coord& coord) {
        columns.push_back(BlockColumn::generate(coord, 0));
    });
    return make_grid(VoxelBox::from_origin_and_size(Coord(0), {side_length, side_length, world_height}), 0,
                     [&](const Coord& coord) {
                         const Voxel block = columns[NodeShape<10, 10, 0>::get_slot(coord)].get_block(coord.z);
                         return block != 0 ? std::optional(static_cast<float>(block & 0xffffffU)) : std::nullopt;
                     });
}

/// The source grid for all three tree types, with its leaf voxel coordinates in storage order and in random order.
struct Dataset {
    Grid::Ptr grid;
    CoordList openvdb_order_coords;
    CoordList shuffled_coords;

    explicit Dataset(Grid::Ptr source_grid) : grid(std::move(source_grid)) {
        for (auto leaf = grid->tree().cbeginLeaf(); leaf; ++leaf) {
            for (auto voxel = leaf->cbeginValueOn(); voxel; ++voxel)
                openvdb_order_coords.push_back(from_openvdb(voxel.getCoord()));
        }
        shuffled_coords = openvdb_order_coords;
        std::shuffle(shuffled_coords.begin(), shuffled_coords.end(), std::mt19937(1));
        shuffled_coords.resize(std::min<std::size_t>(shuffled_coords.size(), 2'000'000));
    }

    template <typename Tree>
    Tree to_tree() const {
        Tree tree;
        auto tile = grid->cbeginValueOn();
        for (tile.setMaxDepth(Grid::TreeType::DEPTH - 2); tile; ++tile) {
            tree.fill({from_openvdb(tile.getBoundingBox().min()), from_openvdb(tile.getBoundingBox().max())}, *tile);
        }
        auto writer = tree.make_writer();
        const auto source = grid->getConstUnsafeAccessor();
        for (const Coord& coord : openvdb_order_coords) writer.set(coord, source.getValue(to_openvdb(coord)));
        tree.prune();
        return tree;
    }

    template <typename Tree>
    CoordList list_coords_in_tree_order() const {
        Tree tree;
        auto writer = tree.make_writer();
        for (const Coord& coord : openvdb_order_coords) writer.set(coord, 0);
        CoordList ordered_coords;
        tree.for_each(
            VoxelBox::make_unbounded(), [](const VoxelBox&, float) {},
            [&](const Coord& coord, float) { ordered_coords.push_back(coord); });
        return ordered_coords;
    }
};

enum class Operation : std::uint8_t { iterate, stencil, shuffled, ordered, insert };

/// Times `run_pass`, which must return a value that depends on the data so that it is not optimized away.
template <typename Pass>
void time_passes(benchmark::State& state, const Dataset& dataset, Operation operation, std::size_t memory_bytes,
                 const Pass& run_pass) {
    while (state.KeepRunning()) {
        auto result = run_pass();
        benchmark::DoNotOptimize(result);
        state.PauseTiming();
        result = {};
        state.ResumeTiming();
    }
    const auto voxel_count = static_cast<double>(dataset.openvdb_order_coords.size());
    const bool is_shuffled = operation == Operation::shuffled;
    using Counter = benchmark::Counter;
    state.counters["per_voxel"] = {is_shuffled ? static_cast<double>(dataset.shuffled_coords.size()) : voxel_count,
                                   Counter::kIsIterationInvariantRate | Counter::kInvert};
    state.counters["bytes_per_voxel"] = static_cast<double>(memory_bytes) / voxel_count;
}

/// Sums integers, because a chain of float additions would dominate the time. Copies `getter`, because an accessor is
/// mutable and is faster as a local variable.
template <typename Getter>
[[gnu::noinline]] std::uint32_t sum_values(const CoordList& coords, const Getter& getter) {
    Getter get_value = getter;  // NOLINT(*-const-correctness,*-unnecessary-copy-initialization)
    std::uint32_t sum = 0;
    for (const Coord& coord : coords) sum += std::bit_cast<std::uint32_t>(get_value(coord));
    return sum;
}

std::uint32_t compute_checksum(const Coord& coord, float value) {
    return static_cast<std::uint32_t>(coord.x + coord.y + coord.z) + std::bit_cast<std::uint32_t>(value);
}

void time_openvdb(benchmark::State& state, const Dataset& dataset, Operation operation) {
    const Grid& grid = *dataset.grid;
    const auto time_operation = [&](const auto& run_pass) {
        time_passes(state, dataset, operation, grid.memUsage(), run_pass);
    };
    const auto sum_leaf_values = [&](const auto& get_value) {
        std::uint32_t sum = 0;
        for (auto leaf = grid.tree().cbeginLeaf(); leaf; ++leaf) {
            for (auto voxel = leaf->cbeginValueOn(); voxel; ++voxel) sum += get_value(voxel);
        }
        return sum;
    };
    const auto get_cached_value = [accessor = grid.getConstUnsafeAccessor()](const Coord& coord) {
        return accessor.getValue(to_openvdb(coord));
    };
    openvdb::math::SevenPointStencil<Grid> stencil(grid);
    switch (operation) {
        case Operation::iterate:
            time_operation([&] {
                return sum_leaf_values(
                    [](const auto& voxel) { return compute_checksum(from_openvdb(voxel.getCoord()), *voxel); });
            });
            break;
        case Operation::stencil:
            time_operation([&] {
                return sum_leaf_values([&](const auto& voxel) {
                    stencil.moveTo(voxel);
                    float sum = -6 * stencil.getCenterValue();
                    for (unsigned i = 1; i < 7; ++i) sum += stencil.getValue(i);
                    return std::bit_cast<std::uint32_t>(sum);
                });
            });
            break;
        case Operation::shuffled:  // OpenVDB's accessor is slower here.
            time_operation([&] {
                return sum_values(dataset.shuffled_coords,
                                  [&](const Coord& coord) { return grid.tree().getValue(to_openvdb(coord)); });
            });
            break;
        case Operation::ordered:
            time_operation([&] { return sum_values(dataset.openvdb_order_coords, get_cached_value); });
            break;
        case Operation::insert:
            time_operation([&] {
                Grid::Ptr new_grid = Grid::create();
                auto writer = new_grid->getUnsafeAccessor();
                for (const Coord& coord : dataset.openvdb_order_coords)
                    writer.setValue(to_openvdb(coord), static_cast<float>(coord.x));
                return new_grid;
            });
            break;
    }
}

template <typename Tree>
std::uint32_t sum_laplacians(const Tree& tree, float background) {
    std::uint32_t sum = 0;
    Stencil stencil(tree, background);
    const auto on_leaf = [&](const Coord& origin, const Tree::Leaf& leaf) {
        stencil.load_leaf(origin, false);
        leaf.get_active_mask().for_each([&](unsigned slot) {
            const auto get_neighbor = stencil.get_neighborhood(slot);
            sum += std::bit_cast<std::uint32_t>(-6 * get_neighbor(0, 0, 0) + get_neighbor(-1, 0, 0) +
                                                get_neighbor(1, 0, 0) + get_neighbor(0, -1, 0) + get_neighbor(0, 1, 0) +
                                                get_neighbor(0, 0, -1) + get_neighbor(0, 0, 1));
        });
    };
    tree.visit(VoxelBox::make_unbounded(), [](const VoxelBox&, float) {}, on_leaf);
    return sum;
}

template <typename Tree>
void time_cairn(benchmark::State& state, const Dataset& dataset, Operation operation) {
    const auto tree = dataset.to_tree<Tree>();
    const CoordList ordered_coords =
        operation >= Operation::ordered ? dataset.list_coords_in_tree_order<Tree>() : CoordList{};
    const auto time_operation = [&](const auto& run_pass) {
        time_passes(state, dataset, operation, tree.get_memory_bytes(), run_pass);
    };
    const auto get_value_or_zero = [](const float* value) { return value != nullptr ? *value : 0; };
    switch (operation) {
        case Operation::iterate:
            time_operation([&] {
                std::uint32_t sum = 0;
                tree.for_each(
                    VoxelBox::make_unbounded(), [](const VoxelBox&, float) {},
                    [&](const Coord& coord, float value) { sum += compute_checksum(coord, value); });
                return sum;
            });
            break;
        case Operation::stencil:
            time_operation([&] { return sum_laplacians(tree, dataset.grid->background()); });
            break;
        case Operation::shuffled:
            time_operation([&] {
                return sum_values(dataset.shuffled_coords,
                                  [&](const Coord& coord) { return get_value_or_zero(tree.find(coord)); });
            });
            break;
        case Operation::ordered:
            time_operation([&] {
                return sum_values(ordered_coords, [&, reader = tree.make_reader()](const Coord& coord) mutable {
                    return get_value_or_zero(reader.find(coord));
                });
            });
            break;
        case Operation::insert:
            time_operation([&] {
                Tree new_tree;
                auto writer = new_tree.make_writer();
                for (const Coord& coord : ordered_coords) writer.set(coord, static_cast<float>(coord.x));
                return new_tree;
            });
            break;
    }
}

template <Grid::Ptr (*MakeGrid)()>
const Dataset& get_dataset() {
    static const Dataset dataset = [] {
        openvdb::initialize();
        return Dataset(MakeGrid());
    }();
    return dataset;
}

void register_benchmarks() {
    using BenchmarkFunction = void (*)(benchmark::State&, const Dataset&, Operation);
    constexpr std::array scenes{std::pair("level_set", &get_dataset<make_level_set>),
                                std::pair("fog", &get_dataset<make_fog>), std::pair("smoke", &get_dataset<make_smoke>),
                                std::pair("landscape", &get_dataset<make_landscape>)};
    constexpr std::array operation_names{"iterate", "stencil", "shuffled", "ordered", "insert"};
    constexpr std::array<std::pair<const char*, BenchmarkFunction>, 3> trees{
        {{"openvdb", time_openvdb},
         {"volume_tree", time_cairn<BasicVolumeTree<float>>},
         {"landscape_tree", time_cairn<BasicLandscapeTree<float>>}}};
    for (const auto& scene : scenes) {
        for (std::size_t operation_index = 0; operation_index < operation_names.size(); ++operation_index) {
            for (const auto& tree : trees) {
                const std::string name =
                    std::string("voxels/") + scene.first + '/' + operation_names[operation_index] + '/' + tree.first;
                const auto run_benchmark = [=](benchmark::State& state) {
                    tree.second(state, scene.second(), static_cast<Operation>(operation_index));
                };
                benchmark::RegisterBenchmark(name.c_str(), run_benchmark)->Iterations(5)->Unit(benchmark::kMillisecond);
            }
        }
    }
}

}  // namespace
}  // namespace cairn::test

int main(int argc, char** argv) {
    benchmark::Initialize(&argc, argv);
    cairn::test::register_benchmarks();
    benchmark::RunSpecifiedBenchmarks();
}
