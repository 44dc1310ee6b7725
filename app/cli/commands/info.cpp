#include "app/cli/commands/commands.h"
#include "app/cli/output/report.h"
#include "loaders/dataset/open/open_voxels.h"
#include "octree/cloud/cloud_statistics.h"

namespace cairn {
namespace {

void add_coordinate_system(Report& report, const CoordinateSystem& coordinate_system, bool as_json) {
    report.add("coordinate_system", coordinate_system.name.empty() ? Report::Value{} : coordinate_system.name);
    if (as_json && !coordinate_system.definition.empty())
        report.add("coordinate_system_definition", coordinate_system.definition);
    report.add("horizontal_unit", coordinate_system.horizontal_unit.name);
    report.add("vertical_unit", coordinate_system.vertical_unit.name);
}

/// `cloud` is a tree or a reader.
ExitStatus print_cloud_info(const auto& cloud, const Options& options) {
    const CloudInfo& info = cloud.get_info();
    const CloudStatistics statistics = options.should_scan ? compute_statistics(cloud) : get_header_statistics(cloud);
    const ExitStatus status = report_diagnostics(statistics.diagnostics, statistics.point_count > 0);
    if (status == ExitStatus::failure) return status;

    std::vector<std::string> attribute_names;
    std::vector<std::string> attribute_types;
    for (const Attribute& attribute : info.attributes) {
        attribute_names.push_back(attribute.name);
        attribute_types.emplace_back(get_scalar_type_name(attribute.type));
    }
    const bool has_bounds = statistics.point_count > 0 && !statistics.bounds.empty();
    Report report;
    report.add("format", info.format);
    report.add("points", statistics.point_count);
    report.add("min", has_bounds ? statistics.bounds.min : Report::Value{});
    report.add("max", has_bounds ? statistics.bounds.max : Report::Value{});
    if (statistics.mean_position) report.add("mean", *statistics.mean_position);
    if (statistics.mean_rgb) report.add("mean_rgb", *statistics.mean_rgb);
    report.add("attributes", attribute_names);
    report.add("attribute_types", attribute_types);
    add_coordinate_system(report, info.coordinate_system, options.prints_json);
    report.print(options.prints_json);
    return status;
}

ExitStatus print_volume_info(const CloudInfo& info, const VolumeStyle& style, const VoxelScanResult& scan,
                             bool is_estimate, bool as_json) {
    const ExitStatus status = report_diagnostics(scan.diagnostics, scan.totals.count > 0);
    if (status == ExitStatus::failure) return status;
    const glm::i64vec3 size = scan.totals.box.size();
    const Box bounds = OrientedBox::from_box(to_continuous_box(scan.totals.box), style.transform).get_bounds();
    const glm::dmat3 axes(style.transform);
    Report report;
    report.add("format", info.format);
    report.add("voxels", scan.totals.count);
    if (is_estimate) report.add("is_estimate", true);
    report.add("size", style.is_y_up ? glm::i64vec3(size.x, size.z, size.y) : size);
    report.add("kind", std::string(get_volume_kind_name(style.kind)));
    report.add("voxel_size", glm::dvec3(glm::length(axes[0]), glm::length(axes[1]), glm::length(axes[2])));
    report.add("min", scan.totals.count > 0 ? bounds.min : Report::Value{});
    report.add("max", scan.totals.count > 0 ? bounds.max : Report::Value{});
    if (!style.grid_name.empty()) report.add("grid", style.grid_name);
    if (!style.grid_names.empty()) report.add("grids", style.grid_names);
    if (!info.coordinate_system.name.empty()) add_coordinate_system(report, info.coordinate_system, as_json);
    report.print(as_json);
    return status;
}

ExitStatus print_voxel_dataset_info(const Dataset& dataset, const Options& options) {
    if (dataset.voxel_trees.empty()) {
        const VoxelReader reader = open_voxel_reader(dataset, options.load_options.read_options, {});
        return print_volume_info(reader.cloud, reader.style, scan_voxels(reader), false, options.prints_json);
    }
    const VoxelSource& tree = *dataset.voxel_trees.front();
    VoxelScanResult scan = options.should_scan ? scan_voxels(tree) : VoxelScanResult{tree.get_volume().totals, {}};
    scan.diagnostics.insert(scan.diagnostics.end(), dataset.diagnostics.begin(), dataset.diagnostics.end());
    return print_volume_info(tree.get_info(), tree.get_volume(), scan,
                             !options.should_scan && tree.get_volume().is_count_estimated, options.prints_json);
}

}  // namespace

ExitStatus run_info(const Options& options, FileSystem& file_system) {
    const Dataset dataset = find_dataset(flatten_layers(options.get_input_layers()), file_system, {});
    if (produces_voxels(dataset, options.load_options.read_options)) return print_voxel_dataset_info(dataset, options);
    if (dataset.is_single_tree()) return print_cloud_info(*dataset.trees.front(), options);
    return print_cloud_info(*open_point_reader(dataset, options.load_options.read_options, {}), options);
}

}  // namespace cairn
