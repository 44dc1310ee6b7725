#include "loaders/dataset/open/open_dataset.h"

#include "loaders/dataset/open/compatibility.h"
#include "loaders/dataset/open/open_voxels.h"
#include "octree/index/indexed_tree.h"
#include "octree/reader/merged_reader.h"
#include "octree/reader/metadata_override_reader.h"
#include "octree/stream/tree_reader.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>

namespace cairn {
namespace {

/// Below this count, full indexing is about as fast as building an overview.
constexpr std::uint64_t min_points_for_overview = 1'000'000;

PointReaderPtr open_file(const RawFile& file, const ReadOptions& options, TemporaryStorage& temporary_storage,
                         const TaskContext& task) {
    PointReaderPtr reader =
        std::get<RawPointsOpener>(file.format->open)({file.input, file.header_bytes, options, temporary_storage, task});
    CloudInfo info = reader->get_info();
    info.name = file.name;
    if (info.coordinate_system.name.empty() && info.coordinate_system.horizontal_unit.meters_per_unit == 0 &&
        has_geographic_coordinates(*reader)) {
        info.coordinate_system = {"", "longitude and latitude, judging by the values", true, {"degree"}, {}};
    }
    for (Diagnostic& diagnostic : info.diagnostics) diagnostic = diagnostic.with_source(file.name);
    return override_metadata(std::move(reader), std::move(info), file.name,
                             [input = file.input] { input->mark_failed(); });
}

TreeSourcePtr index_overview(const PointReader& full_reader, Bytes records, const std::stop_token& stop_token) {
    PointReader::Description description{.info = full_reader.get_info(), .layout = full_reader.get_layout()};
    description.info.diagnostics.clear();
    // Isolation prevents waiting threads from stealing tasks of the full read, which would delay the overview.
    return tbb::this_task_arena::isolate(
        [&] { return build_in_memory_index(*make_memory_reader(description, records), {}, {stop_token}); });
}

}  // namespace

std::optional<CacheKey> make_cache_key(const Dataset& dataset, const ReadOptions& options) {
    if (!dataset.trees.empty()) return std::nullopt;
    std::string options_key = dataset.has_voxels() ? options.grid_name : options.columns;
    if (!dataset.has_voxels() && options.voxel_size > 0)
        options_key += fmt::format(" as voxels of {}", options.voxel_size);
    CacheKey key{options_key, options_key};
    for (const RawFile& file : dataset.has_voxels() ? dataset.voxel_files : dataset.files) {
        if (file.input->get_identity().empty()) return std::nullopt;
        key.source_id += '\n' + file.input->get_identity().substr(0, file.input->get_identity().find('\n'));
        key.version += '\n' + file.input->get_identity();
    }
    for (const Diagnostic& diagnostic : dataset.diagnostics) key.version += '\n' + diagnostic.to_string();
    return key;
}

PointReaderPtr open_point_reader(const Dataset& dataset, const ReadOptions& options, const TaskContext& task,
                                 const std::function<BoxPredicate(const TreeInfo&)>& make_node_filter) {
    std::vector<PointReaderPtr> readers(dataset.files.size());
    Diagnostics open_errors(dataset.files.size());
    TemporaryStorage temporary_storage(options.temporary_directory);
    tbb::parallel_for(std::size_t{0}, readers.size(), [&](std::size_t i) {
        task.throw_if_cancelled();
        try {
            readers[i] = open_file(dataset.files[i], options, temporary_storage, task);
        } catch (const Error& error) {
            if (dynamic_cast<const UnavailableError*>(&error) != nullptr) dataset.files[i].input->mark_failed();
            open_errors[i] = error.get_diagnostic().with_source(dataset.files[i].name);
        }
    });
    std::erase(readers, nullptr);
    std::erase(open_errors, Diagnostic{});
    for (const PointSourcePtr& tree : dataset.trees) {
        readers.push_back(
            create_tree_reader(tree, task.stop_token, make_node_filter ? make_node_filter(tree->get_info()) : nullptr));
    }
    if (readers.empty()) throw_diagnostic(open_errors.front());
    std::ranges::move(remove_incompatible_readers(readers), std::back_inserter(open_errors));

    PointReaderPtr merged_reader = merge_readers(std::move(readers), task);
    CloudInfo info = merged_reader->get_info();
    info.name = dataset.name;
    info.diagnostics.insert(info.diagnostics.begin(), open_errors.begin(), open_errors.end());
    info.diagnostics.insert(info.diagnostics.begin(), dataset.diagnostics.begin(), dataset.diagnostics.end());
    return override_metadata(std::move(merged_reader), std::move(info), "");
}

Dataset with_cached_index(const Dataset& dataset, const LoadOptions& options) {
    const std::optional<CacheKey> key = make_cache_key(dataset, options.read_options);
    PointSourcePtr index = key ? options.cache.find(*key) : nullptr;
    if (!index) return dataset;
    Dataset indexed_dataset;
    indexed_dataset.name = dataset.name;
    indexed_dataset.trees = {std::move(index)};
    return indexed_dataset;
}

void throw_indexing_error(const Dataset& dataset, const Error& error) {
    throw_diagnostic(error.get_diagnostic().with_source(dataset.name).with_context("indexing failed"));
}

TreeSourcePtr open_tree(const Dataset& dataset, const LoadOptions& options, const TaskContext& task,
                        const std::function<void(TreeSourcePtr)>& on_overview) {
    if (produces_voxels(dataset, options.read_options)) return open_voxel_tree(dataset, options, task, on_overview);
    if (dataset.is_single_tree()) return dataset.trees.front();
    const std::optional<CacheKey> key = make_cache_key(dataset, options.read_options);
    if (TreeSourcePtr cached_tree = key ? options.cache.find(*key) : nullptr) return cached_tree;

    const PointReaderPtr reader = open_point_reader(dataset, options.read_options, task);
    const std::uint64_t point_count = reader->get_description().estimated_point_count;
    IndexOptions index_options;
    if (on_overview && point_count >= min_points_for_overview) {
        index_options.on_overview = [&](Bytes records) {
            on_overview(index_overview(*reader, std::move(records), task.stop_token));
        };
    }
    try {
        if (point_count * reader->get_layout().stride <= options.max_in_memory_bytes)
            return build_in_memory_index(*reader, index_options, task);
        return options.cache.build(*reader, index_options, task, [&] {
            // Do not cache after a failed read: a retry may read more points.
            return dataset.has_failed_reads() ? std::nullopt : key;
        });
    } catch (const Error& error) {
        throw_indexing_error(dataset, error);
    }
}

}  // namespace cairn
