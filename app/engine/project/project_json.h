#pragma once

#include "app/engine/project/project.h"

namespace cairn {

inline constexpr std::string_view project_format = "Cairn project";
inline constexpr int project_version = 1;

/// URIs are written unmodified.
std::string to_json_text(const Project& project);

/// Throws unless `text` is a complete, valid project of a supported version.
Project project_from_json(const Bytes& text);

}  // namespace cairn
