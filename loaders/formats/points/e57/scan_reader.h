#pragma once

#include "loaders/formats/points/e57/packet_index.h"
#include "octree/reader/point_reader.h"

#include <glm/mat4x3.hpp>
#include <glm/vec4.hpp>

namespace cairn {

/// One field of a scan's prototype.
struct E57Field {
    enum class Role : std::uint8_t {
        skipped,
        coordinate,   ///< Cartesian, or spherical if the scan has no Cartesian coordinates.
        point_state,  ///< A nonzero value marks the point as invalid.
        attribute,
    };

    Role role = Role::attribute;
    Attribute attribute;  ///< Named x, y or z if `role` is `coordinate`.
    int bit_width = 0;
    std::int64_t minimum = 0;  ///< Added to each bit-packed integer value.
};

struct E57Scan {
    std::uint64_t record_count = 0;
    std::vector<E57Field> fields;  ///< In stream order.
    bool is_spherical = false;
    glm::dmat4x3 pose{1};
};

/// Limits the record count if all fields are zero bits wide, in which case the file size does not bound it.
inline constexpr std::uint64_t e57_max_constant_points = 1'000'000;

PointReaderPtr read_e57_scan(E57Scan scan, PacketIndex packets);

}  // namespace cairn
