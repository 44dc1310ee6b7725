#pragma once

#include "app/gui/state/key_bindings.h"

class QKeyEvent;

namespace cairn {

/// Follows the active keyboard layout. Qt does not signal a change, so it is detected from key presses.
class KeyboardLayoutTracker {
public:
    const KeyboardLayout& get_layout() const { return layout_; }

    void read_layout();

    /// Reads the layout again if it disagrees with `event`.
    void observe_key(const QKeyEvent& event);

private:
    KeyboardLayout layout_{};
    std::uint32_t last_scan_code_ = 0;
    char32_t last_character_ = 0;
};

}  // namespace cairn
