#pragma once

#include "app/engine/project/project.h"

namespace cairn {

inline constexpr std::string_view project_extension = ".cairn";

/// Returns true if `uri` is a path ending in `project_extension`, case-insensitively.
bool is_project_file(const std::string& uri);

/// Throws an `Error` that names `file` and the cause.
Project read_project(const std::filesystem::path& file);

/// Writes atomically. Paths are made relative to `file`; credentials and query strings are removed from URLs.
void write_project(const Project& project, const std::filesystem::path& file);

}  // namespace cairn
