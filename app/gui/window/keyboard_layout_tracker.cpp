#include "app/gui/window/keyboard_layout_tracker.h"

#include "app/gui/window/system_keymap.h"

#include <QKeyEvent>

#include <algorithm>

namespace cairn {

void KeyboardLayoutTracker::read_layout() {
    const auto [layouts, active_index] = read_system_keymap();
    if (active_index && *active_index < layouts.size()) {
        layout_ = layouts[*active_index];
    } else if (!layouts.empty()) {
        // Prefer a layout that agrees with the last key press, then the current one, then the first.
        layout_ = std::ranges::max(layouts, {}, [&](const KeyboardLayout& layout) {
            return std::pair(layout[last_scan_code_] == last_character_, layout == layout_);
        });
    }
}

void KeyboardLayoutTracker::observe_key(const QKeyEvent& event) {
    // Below `Qt::Key_Escape`, a key code is an uppercase character.
    if (event.modifiers() != Qt::NoModifier || event.key() <= 0 || event.key() >= Qt::Key_Escape ||
        event.nativeScanCode() >= layout_.size())
        return;
    last_scan_code_ = event.nativeScanCode();
    last_character_ = static_cast<char32_t>(event.key());
    if (layout_[last_scan_code_] == last_character_) return;
    read_layout();
    layout_[last_scan_code_] = last_character_;
}

}  // namespace cairn
