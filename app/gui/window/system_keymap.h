#pragma once

#include "app/gui/state/key_bindings.h"

#include <optional>
#include <vector>

namespace cairn {

struct SystemKeymap {
    std::vector<KeyboardLayout> layouts;  ///< The layouts that the user can switch between.
    /// Unset on Wayland, which reports the active layout only to the connection that has the focus.
    std::optional<std::size_t> active_index;
};

/// Queries the X server or the Wayland compositor, because Qt does not expose the keymap. Returns no layouts on
/// failure.
SystemKeymap read_system_keymap();

}  // namespace cairn
