#pragma once

#include "loaders/io/codec/json.h"
#include "octree/points/cloud_info.h"

template <>
struct nlohmann::adl_serializer<glm::dvec3> {
    static void to_json(json& out, const glm::dvec3& point) { out = {point.x, point.y, point.z}; }
    static void from_json(const json& in, glm::dvec3& point) { point = cairn::read_vec3(in); }
};

namespace cairn {

// These types are stored in converted directories, so their JSON keys must not change.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Box, min, max)
void to_json(Json& json, const LengthUnit& unit);
void from_json(const Json& json, LengthUnit& unit);
void to_json(Json& json, const CoordinateSystem& system);
void from_json(const Json& json, CoordinateSystem& system);

}  // namespace cairn
