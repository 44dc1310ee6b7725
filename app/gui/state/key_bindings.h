#pragma once

#include <glm/vec3.hpp>

#include <array>
#include <cstdint>
#include <string>

namespace cairn {

struct MovementKey {
    std::uint32_t scan_code = 0;  ///< The XKB key code, which Qt reports on both X11 and Wayland.
    char32_t qwerty_character = 0;
    glm::dvec3 direction{0};  ///< Right, forward and up.
};

inline constexpr std::array<MovementKey, 6> movement_keys{{
    {25, 'W', {0, 1, 0}},
    {38, 'A', {-1, 0, 0}},
    {39, 'S', {0, -1, 0}},
    {40, 'D', {1, 0, 0}},
    {24, 'Q', {0, 0, -1}},
    {26, 'E', {0, 0, 1}},
}};

/// The uppercase character that each key of the main block produces without modifiers, by scan code. 0 for other keys.
using KeyboardLayout = std::array<char32_t, 64>;

/// The names of keys in one keyboard layout. Movement keys are bound by position, and shortcuts by character.
class KeyBindings {
public:
    /// Uses the QWERTY layout.
    KeyBindings();
    explicit KeyBindings(const KeyboardLayout& layout);

    /// Return the characters of the keys, such as "W A S D" and "Q E".
    std::string format_horizontal_keys() const { return format_keys(0, 4); }
    std::string format_vertical_keys() const { return format_keys(4, 6); }

    /// Returns `default_shortcut`, unless that is a character on a movement key. It is then replaced with one of the
    /// letters W, A, S, D, Q and E that this layout has on another key.
    std::string get_shortcut(const std::string& default_shortcut) const;

    bool operator==(const KeyBindings&) const = default;

private:
    std::string format_keys(std::size_t first_index, std::size_t end_index) const;

    std::u32string movement_characters_;  ///< In the order of `movement_keys`.
};

}  // namespace cairn
