#pragma once

#include "loaders/formats/common/conversion.h"
#include "octree/platform/file_handle.h"
#include "octree/volume/index/pyramid.h"
#include "octree/volume/source/voxel_source.h"

#include <string_view>

namespace cairn {

inline constexpr std::string_view cvox_extension = ".cvox";

/// Produces the nodes of a volume, with `build_pyramid` or `copy_pyramid`.
using PyramidFactory = std::function<Pyramid(const BrickWriter&)>;

/// `file` must be empty. With a `fingerprint`, writes a cache file, which also stores the name, format and diagnostics
/// of the source.
ConversionResult write_cvox(const PyramidFactory& make_pyramid, const FileHandle& file,
                            std::optional<std::uint64_t> fingerprint = {});

/// Throws if `convert_to_cvox` would reject `path`, so that callers can fail before the conversion starts.
void check_cvox_output_path(const std::filesystem::path& path, const ConvertOptions& options);

/// Writes `path` with the guarantees of `write_output`.
ConversionResult convert_to_cvox(const PyramidFactory& make_pyramid, const std::filesystem::path& path,
                                 const ConvertOptions& options, const TaskContext& task);

}  // namespace cairn
