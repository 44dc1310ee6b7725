#pragma once

#include "app/engine/project/project.h"
#include "octree/core/executor.h"

#include <filesystem>

namespace cairn {

struct ExportJob {
    std::string title;
    Job<Diagnostic> job;  ///< The result reports success or failure.
};

// Each function may overwrite an existing file, but never the source file of a layer of `project`.

/// Exports the points that pass the clip and filters, restricted to the corridor of `profile` if set.
ExportJob start_point_export(const Project& project, const Scene& scene, const std::optional<ProfileLine>& profile,
                             const std::filesystem::path& output_path, Executor& executor);
ExportJob start_measurement_export(const Project& project, const Scene& scene, const std::filesystem::path& output_path,
                                   Executor& executor);

}  // namespace cairn
