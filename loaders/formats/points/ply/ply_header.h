#pragma once

#include "loaders/io/file/input.h"
#include "octree/points/attribute.h"

#include <vector>

namespace cairn {

struct PlyProperty {
    std::string name;
    ScalarType type = ScalarType::uint8;
    std::optional<ScalarType> count_type;  ///< Set only for list properties.
};

struct PlyElement {
    std::string name;
    std::uint64_t row_count = 0;
    std::vector<PlyProperty> properties;

    bool has_lists() const;
};

struct PlyHeader {
    std::optional<std::endian> byte_order;  ///< Empty for the ASCII format.
    std::vector<PlyElement> elements;
};

/// Leaves `cursor` at the first data byte.
PlyHeader read_ply_header(InputCursor& cursor);

}  // namespace cairn
