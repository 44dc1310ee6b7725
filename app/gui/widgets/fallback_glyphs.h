#pragma once

#include <set>
#include <string_view>

namespace cairn {

/// Glyphs missing from the panel font, such as those of a Chinese file name, rasterized by Qt from the system fonts.
class FallbackGlyphs {
public:
    /// Records the characters of `text` that ImGui's body font lacks. Returns true if any character was added.
    bool add_missing_characters(std::string_view text);

    /// Builds ImGui's font atlas with the recorded characters added to the body font.
    void build_atlas() const;

private:
    std::set<char16_t> characters_;
};

}  // namespace cairn
