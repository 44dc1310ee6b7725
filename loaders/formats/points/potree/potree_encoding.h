#pragma once

#include "loaders/io/codec/json.h"
#include "octree/tree/tree_source.h"

#include <functional>

namespace cairn {

// Cairn extensions to Potree 2.0. Other readers ignore them.
inline constexpr const char* cairn_extension_key = "cairn";
inline constexpr int cairn_extension_version = 1;
inline constexpr const char* original_type_key = "cairnType";
inline constexpr std::array<std::string_view, 3> exact_position_names{"exact x", "exact y", "exact z"};

/// Returns "r" followed by one octant digit per level.
std::string format_potree_name(const NodeKey& key);
NodeKey parse_potree_name(std::string_view name);

/// Parses breadth-first entries of `entry_size` bytes, starting with `root`. `read_entry` fills in a record whose key
/// is already set, and returns the mask of the children stored in `page`.
std::vector<NodeRecord> read_breadth_first(const NodeKey& root, const Bytes& page, std::size_t entry_size,
                                           const std::function<unsigned(const Bytes& entry, NodeRecord&)>& read_entry);

/// Appends one field per element of the attribute in `description`, a JSON object as in Potree 1.8 and 2.0.
void append_potree_attribute(RecordLayout& layout, const Json& description);

/// Sets the scale and offset of the position fields.
void set_position_quantization(RecordLayout& layout, const glm::dvec3& scale, const glm::dvec3& offset);

}  // namespace cairn
