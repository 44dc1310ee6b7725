#pragma once

#include "loaders/formats/text/row_parser.h"
#include "loaders/io/file/input.h"
#include "octree/reader/point_reader.h"

#include <glm/mat4x3.hpp>
#include <glm/vec4.hpp>

namespace cairn {

/// A range of complete lines, one point per line.
struct TextSection {
    ByteRange range;
    /// Set if the coordinates are scanner-local, where 0 0 0 is a missing return. The position must then be the first
    /// three fields.
    std::optional<glm::dmat4x3> pose{};
};

struct TextPointInput {
    InputPtr input;
    RowFormat format;
    std::vector<TextSection> sections;
    /// Returns true for a non-point line that is not an error. Blank lines and comments are always ignored.
    std::function<bool(std::string_view line)> is_ignored_line = [](std::string_view) { return false; };
};

/// Sets the layout, chunk count and estimated point count of `description` from `text_input`.
PointReaderPtr read_text_points(TextPointInput text_input, PointReader::Description description);

/// Returns lines sampled at even intervals over `range`, including its start. Omits blank lines and comments.
std::vector<std::string> sample_lines(const Input& input, const ByteRange& range);

}  // namespace cairn
