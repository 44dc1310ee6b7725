#include "loaders/dataset/export/export.h"

#include "loaders/dataset/export/output_validation.h"
#include "loaders/dataset/open/open_voxels.h"
#include "loaders/formats/registry/export_formats.h"
#include "loaders/formats/registry/input_formats.h"
#include "loaders/io/file_system.h"
#include "loaders/io/text/field_parsing.h"
#include "octree/core/string_utils.h"
#include "octree/platform/file_handle.h"
#include "octree/stream/point_query.h"

#include <fmt/format.h>

#include <atomic>

namespace cairn {
namespace {

namespace fs = std::filesystem;

constexpr double write_progress_fraction = 0.3;

const ExportFormat* find_export_format(const fs::path& output_path, bool for_profile) {
    const auto match = std::ranges::find(get_export_formats(), to_lower_case(output_path.extension().string()),
                                         &ExportFormat::extension);
    return match != get_export_formats().end() && (match->supports_point_clouds || for_profile) ? &*match : nullptr;
}

/// Throws if `output_path` has the multi-part extension of an input format that `export_format` does not write.
void check_compound_extension(const fs::path& output_path, const ExportFormat& export_format) {
    const std::string name = to_lower_case(output_path.string());
    for (const Format& format : get_file_formats()) {
        for (const std::string_view pattern : split_fields(format.file_patterns, ' ')) {
            if (!pattern.starts_with('*')) continue;
            const std::string_view extension = pattern.substr(1);
            if (extension == export_format.extension || !name.ends_with(extension)) continue;
            throw_diagnostic({DiagnosticCode::unsupported,
                              fmt::format("cannot write {}; use the extension {} instead of {}", format.title,
                                          export_format.extension, extension),
                              output_path.string()});
        }
    }
}

PointQuery make_point_query(const ExportRequest& request, const CoordinateSystem& system) {
    if (!request.profile) return {request.filter};
    return {request.filter, Corridor(*request.profile, system)};
}

PointReaderPtr open_export_reader(const Dataset& dataset, const ExportRequest& request, const LoadOptions& options,
                                  const TaskContext& task) {
    const auto make_node_filter = [&](const TreeInfo& tree) -> BoxPredicate {
        return [query = make_point_query(request, tree.coordinate_system)](const Box& node) {
            return query.may_intersect(node);
        };
    };
    if (produces_voxels(dataset, options.read_options)) {
        const TreeSourcePtr voxel_tree = open_tree(dataset, options, {task.stop_token});
        return create_tree_reader(voxel_tree, task.stop_token, make_node_filter(voxel_tree->get_info()));
    }
    const bool is_partial = request.profile || request.filter.clip.is_set();
    return open_point_reader(is_partial ? with_cached_index(dataset, options) : dataset, options.read_options, task,
                             make_node_filter);
}

/// Merging fills a missing attribute with zeros, so filtering on it would silently drop that layer's points.
void check_filters_on_each_layer(const ExportRequest& request, const PointReader& merged_reader,
                                 FileSystem& file_system, const ReadOptions& options, const TaskContext& task) {
    if (request.layers.size() < 2 || !request.filter.has_attribute_filters()) return;
    for (const std::vector<std::string>& uris : request.layers) {
        const Dataset layer = find_dataset(uris, file_system, task.stop_token);
        const std::vector<Attribute> attributes =
            layer.is_single_tree() ? layer.trees.front()->get_info().attributes
                                   : open_point_reader(layer, options, {task.stop_token})->get_info().attributes;
        for (const std::string& name :
             request.filter.with_applicable_filters(merged_reader.get_info().attributes).get_filtered_attributes()) {
            if (find_attribute(attributes, name) == nullptr) {
                throw_diagnostic({DiagnosticCode::incompatible,
                                  fmt::format("the filtered attribute \"{}\" is missing in this layer but present in "
                                              "another; export the layers separately",
                                              make_excerpt(name)),
                                  layer.name});
            }
        }
    }
}

ConversionResult write_points(const PointReader& reader, const RecordFilter& record_filter, const ExportFormat& format,
                              const fs::path& path, const TaskContext& task) {
    std::optional<ColumnSummaries> summaries;
    const auto get_summary = [&](const std::string& name) {
        if (!summaries) summaries = summarize_columns(reader, {task.stop_token});
        return (*summaries)[name];
    };
    const std::unique_ptr<PointWriter> writer =
        format.make_writer({reader.get_info(), record_filter.get_layout(), get_summary});
    const FileHandle file = FileHandle::create(path);
    std::atomic<std::uint64_t> file_size = writer->encode_header(0).size();
    std::atomic<std::uint64_t> point_count = 0;
    const auto write_records = [&](std::span<const std::byte> records) {
        const PointBatch batch = record_filter.get_layout().view_records(record_filter.filter_records(records));
        if (batch.count == 0) return;
        const Bytes bytes = writer->encode(batch);
        file.write(file_size.fetch_add(bytes.size()), bytes.as_span());
        point_count += batch.count;
    };
    Diagnostics diagnostics = read_all_records(reader, write_records, task);
    file.write(file_size, Bytes::adopt(writer->encode_footer()).as_span());
    file.write(0, Bytes::adopt(writer->encode_header(point_count)).as_span());
    return {point_count, 0, 0, std::move(diagnostics)};
}

ConversionResult run_export(const ExportFormat& format, const ExportRequest& request, FileSystem& file_system,
                            const LoadOptions& options, const TaskContext& task) {
    std::vector<std::string> input_uris = flatten_layers(request.layers);
    const Dataset dataset = find_dataset(input_uris, file_system, task.stop_token);
    std::ranges::transform(dataset.files, std::back_inserter(input_uris), &RawFile::name);
    const auto check_output = [&] { check_output_path(request.output_path, input_uris, request.overwrite); };
    check_output();
    const bool is_voxel_export = produces_voxels(dataset, options.read_options);
    if (is_voxel_export && request.filter.has_attribute_filters() && !request.allows_unused_filters) {
        throw_diagnostic({DiagnosticCode::incompatible, "attribute filters do not apply to voxels; only the clip does",
                          dataset.name});
    }

    const PointReaderPtr reader = open_export_reader(dataset, request, options, task);
    PointQuery query = make_point_query(request, reader->get_info().coordinate_system);
    if (request.allows_unused_filters) {
        query.filter = query.filter.with_applicable_filters(is_voxel_export ? std::vector<Attribute>{}
                                                                            : reader->get_info().attributes);
    }
    if (!is_voxel_export) check_filters_on_each_layer(request, *reader, file_system, options.read_options, task);
    const RecordFilter record_filter(*reader, std::move(query));

    const auto write_staged_file = [&](const fs::path& staged_path) {
        if (format.postprocess == nullptr) return write_points(*reader, record_filter, format, staged_path, task);
        const fs::path intermediate_path = staged_path.parent_path() / "intermediate";
        ConversionResult result = write_points(*reader, record_filter, format, intermediate_path,
                                               task.make_subtask(0, write_progress_fraction));
        format.postprocess(intermediate_path, staged_path, task.make_subtask(write_progress_fraction, 1));
        return result;
    };
    return write_output(request.output_path, {check_output, write_staged_file},
                        {.has_failed_reads = [&] { return dataset.has_failed_reads(); }}, task);
}

}  // namespace

std::vector<std::string> flatten_layers(std::span<const std::vector<std::string>> layers) {
    std::vector<std::string> uris;
    for (const std::vector<std::string>& layer : layers) uris.insert(uris.end(), layer.begin(), layer.end());
    return uris;
}

std::vector<std::string_view> list_export_extensions(bool for_profile) {
    std::vector<std::string_view> extensions;
    for (const ExportFormat& format : get_export_formats()) {
        if (format.supports_point_clouds || for_profile) extensions.push_back(format.extension);
    }
    return extensions;
}

bool has_export_extension(const fs::path& output_path, bool for_profile) {
    return find_export_format(output_path, for_profile) != nullptr;
}

ConversionResult export_points(const ExportRequest& request, FileSystem& file_system, const LoadOptions& options,
                               const TaskContext& task) {
    const ExportFormat* format = find_export_format(request.output_path, request.profile.has_value());
    if (format == nullptr) {
        throw_diagnostic({DiagnosticCode::invalid_argument,
                          fmt::format("the file extension must be one of {}",
                                      fmt::join(list_export_extensions(request.profile.has_value()), ", ")),
                          request.output_path.string()});
    }
    check_compound_extension(request.output_path, *format);
    try {
        return run_export(*format, request, file_system, options, task);
    } catch (const CorruptCacheError&) {
        // The corrupt entry was removed; retry from the source files.
        return run_export(*format, request, file_system, options, task);
    }
}

}  // namespace cairn
