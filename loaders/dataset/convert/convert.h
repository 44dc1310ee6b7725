#pragma once

#include "loaders/dataset/open/dataset.h"
#include "loaders/formats/common/conversion.h"

namespace cairn {

/// Returns true if `output_path` names a voxel file, and false if it names a directory for points.
bool is_voxel_output_path(const std::filesystem::path& output_path);

/// Throws if `convert_dataset` would reject `output_path`, so that callers can fail before they open the input.
void check_conversion_output(const std::filesystem::path& output_path, const ConvertOptions& options);

/// Writes `dataset` with levels of detail to `output_path`, with the guarantees of `write_output`. Requires that
/// `is_voxel_output_path` agrees with `produces_voxels`. Sets `options.has_failed_reads` itself.
ConversionResult convert_dataset(const Dataset& dataset, const ReadOptions& read_options,
                                 const std::filesystem::path& output_path, ConvertOptions options,
                                 const TaskContext& task);

}  // namespace cairn
