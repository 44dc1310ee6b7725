#pragma once

#include "octree/core/task_context.h"
#include "renderer/pick.h"

namespace cairn {

/// Name-value pairs, formatted as text.
using Properties = std::vector<std::pair<std::string, std::string>>;

/// Returns the position of `hit` in the source coordinates of its layer.
glm::dvec3 get_source_position(const PickHit& hit);

/// Converts `position` from the coordinates of `tree` to those of markup: the source coordinates of the first layer.
glm::dvec3 to_markup_position(const Tree& tree, const glm::dvec3& position);

/// Returns a function, callable on any thread, that rereads the node of `hit` and returns x, y, z and all attributes as
/// stored.
std::function<Properties(const TaskContext&)> make_inspection_job(const PickHit& hit);

}  // namespace cairn
