#pragma once

#include "loaders/formats/common/conversion.h"
#include "octree/reader/point_reader.h"

#include <filesystem>

namespace cairn {

/// Throws if `convert_to_potree2` would reject `output_directory`, so that callers can fail before indexing.
void check_potree2_output(const std::filesystem::path& output_directory, const ConvertOptions& options);

/// Indexes `reader` and writes Potree 2.0 files to `output_directory`, with the guarantees of `write_output`.
ConversionResult convert_to_potree2(const PointReader& reader, const std::filesystem::path& output_directory,
                                    const ConvertOptions& options, const TaskContext& task);

}  // namespace cairn
