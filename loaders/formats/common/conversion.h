#pragma once

#include "octree/core/diagnostic.h"
#include "octree/core/task_context.h"

#include <cstdint>
#include <filesystem>
#include <functional>

namespace cairn {

struct ConvertOptions {
    bool compress = false;
    /// Allows replacing the output of an earlier conversion, but never other files.
    bool overwrite = false;
    /// Called after the input has been read. If it returns true, an incomplete output is not written.
    std::function<bool()> has_failed_reads = [] { return false; };
};

struct ConversionResult {
    std::uint64_t element_count = 0;  ///< Number of points or voxels.
    std::uint64_t node_count = 0;
    std::uint64_t size_bytes = 0;
    Diagnostics diagnostics;
    bool has_exact_positions = false;  ///< If true, other viewers read positions at a lower precision than Cairn.
};

struct OutputCallbacks {
    /// Throws if the target must not be written. Called before and after `write`.
    std::function<void()> check_target;

    /// Creates the file or directory at `staged_path`, which does not exist yet. Any sibling files that it creates are
    /// removed.
    std::function<ConversionResult(const std::filesystem::path& staged_path)> write;
};

/// Writes `target_path` atomically and sets `size_bytes` in the result. Writes nothing if corrupt input yields no
/// elements. Throws if the result is incomplete and either a read failed or the result would replace an existing
/// output.
ConversionResult write_output(const std::filesystem::path& target_path, const OutputCallbacks& callbacks,
                              const ConvertOptions& options, const TaskContext& task);

}  // namespace cairn
