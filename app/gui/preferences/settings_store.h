#pragma once

#include "app/engine/document/document.h"

namespace cairn {

/// Returns the window's defaults, overridden by the settings stored in earlier sessions.
Settings load_stored_settings();

/// Whether the status bar shows the engine statistics. `SettingsStore::reset_settings` deletes the stored value.
bool load_statistics_visibility();
void store_statistics_visibility(bool is_visible);

/// Stores the settings that the user changes in a window, but not those set by a flag or a project.
class SettingsStore {
public:
    /// The current settings of `document` are not stored.
    explicit SettingsStore(const Document& document)
        : previous_settings_(document.get_settings()), previous_revision_(document.get_revision()) {}

    void save_changes(const Document& document);

    /// Deletes all stored settings and resets those of `document` to the defaults, except for the clip and filters.
    void reset_settings(Document& document);

private:
    Settings previous_settings_;
    std::uint64_t previous_revision_;
};

}  // namespace cairn
