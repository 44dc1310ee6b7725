#pragma once

#include "loaders/formats/common/format.h"

#include <ranges>
#include <span>
#include <vector>

namespace cairn {

/// Returns all input formats, in detection order.
std::span<const Format> get_formats();

/// Returns a view of the formats that are stored in files, in detection order.
inline auto get_file_formats() {
    return get_formats() | std::views::filter(&Format::is_file_format);
}

std::vector<Demo> list_demos();

/// Returns the opener of the format whose scheme `uri` has, or nullptr if `uri` is a path or a URL.
const SchemeOpener* find_scheme_opener(std::string_view uri);

inline bool is_demo_uri(std::string_view uri) {
    return find_scheme_opener(uri) != nullptr;
}

}  // namespace cairn
