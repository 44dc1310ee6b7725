#pragma once

#include "support/voxel_fixture.h"

namespace cairn::test {

using Json = nlohmann::json;

inline Json to_json_array(std::span<const glm::dvec3> points) {
    Json json_array = Json::array();
    for (const glm::dvec3& point : points) json_array.push_back({point.x, point.y, point.z});
    return json_array;
}

struct ProjectBaseTest : VoxelFileTest {
    /// Writes a project with one layer for `source`, plus `extra_fields`, and returns its path.
    std::string write_project_file(const std::string& source, Json extra_fields = Json::object()) {
        extra_fields.update(
            {{"format", "Cairn project"}, {"version", 1}, {"layers", Json::array({{{"sources", {source}}}})}});
        return save_file(fmt::format("{}.cairn", ++file_counter), extra_fields.dump());
    }
};

}  // namespace cairn::test
