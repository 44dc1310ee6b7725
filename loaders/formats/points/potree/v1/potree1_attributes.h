#pragma once

#include "loaders/io/codec/json.h"
#include "octree/points/point_batch.h"

namespace cairn {

/// Builds the record layout of a binary node from `pointAttributes`. `position_type` applies to versions that list only
/// attribute names.
RecordLayout make_potree1_layout(const Json& attributes, ScalarType position_type);

/// Returns the attributes of `layout`, with a two-byte encoded normal replaced by its three components.
std::vector<Attribute> list_potree1_attributes(const RecordLayout& layout);

/// Appends the normal components to `batch` if it has an encoded normal and `requested_attributes` includes a
/// component.
void decode_normals(PointBatch& batch, const AttributeSelection& requested_attributes);

}  // namespace cairn
