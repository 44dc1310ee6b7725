#pragma once

#include "support/temporary_directory.h"

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include <map>
#include <vector>

namespace cairn::test {

/// In device pixels from the top left corner of the screen.
struct ScreenRectangle {
    glm::ivec2 top_left{0};
    glm::ivec2 size{0};

    glm::ivec2 get_bottom_right() const { return top_left + size; }

    /// `relative_position` is (0, 0) at the top left corner and (1, 1) at the bottom right corner.
    glm::dvec2 get_position(const glm::dvec2& relative_position) const {
        return glm::dvec2(top_left) + relative_position * glm::dvec2(size);
    }
    glm::dvec2 get_center() const { return get_position({0.5, 0.5}); }

    bool operator==(const ScreenRectangle&) const = default;
};

/// The content of the file that the window writes after each frame if CAIRN_UI_STATE_FILE is set.
struct WindowState {
    int frame_count = 0;
    /// The number of Pause key presses whose preceding input has been handled and drawn.
    int marker_count = 0;
    bool is_idle = false;
    std::string active_tool;
    glm::dvec3 eye{0};  ///< In scene space.
    glm::dvec3 forward{0};
    ScreenRectangle view;
    std::map<std::string, ScreenRectangle> panels;
    std::map<std::string, ScreenRectangle> visible_widgets;
    std::map<std::string, std::string> texts;
    std::vector<std::string> error_messages;
    std::vector<std::string> other_messages;

    /// Returns a state with a `frame_count` of 0 if `state_path` does not exist.
    static WindowState read(const Path& state_path);
};

}  // namespace cairn::test
