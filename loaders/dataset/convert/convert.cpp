#include "loaders/dataset/convert/convert.h"

#include "loaders/dataset/open/open_voxels.h"
#include "loaders/formats/points/potree/v2/potree2_writer.h"
#include "loaders/formats/voxels/cvox/cvox_writer.h"
#include "octree/core/string_utils.h"

namespace cairn {

bool is_voxel_output_path(const std::filesystem::path& output_path) {
    return to_lower_case(output_path.extension().string()) == cvox_extension;
}

void check_conversion_output(const std::filesystem::path& output_path, const ConvertOptions& options) {
    (is_voxel_output_path(output_path) ? check_cvox_output_path : check_potree2_output)(output_path, options);
}

ConversionResult convert_dataset(const Dataset& dataset, const ReadOptions& read_options,
                                 const std::filesystem::path& output_path, ConvertOptions options,
                                 const TaskContext& task) {
    options.has_failed_reads = [&] { return dataset.has_failed_reads(); };
    if (!is_voxel_output_path(output_path))
        return convert_to_potree2(*open_point_reader(dataset, read_options, task), output_path, options, task);
    const auto make_pyramid = [&](const BrickWriter& write_brick) {
        if (!dataset.voxel_trees.empty()) return copy_pyramid(*dataset.voxel_trees.front(), write_brick, task);
        return index_voxels(dataset, read_options, write_brick, task);
    };
    return convert_to_cvox(make_pyramid, output_path, options, task);
}

}  // namespace cairn
