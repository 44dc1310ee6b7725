#pragma once

#include <functional>
#include <span>
#include <string>

class QWidget;

namespace cairn {

struct BackgroundWork;
class Document;
class RecentSources;
class SettingsStore;
struct UiState;
class Viewport;

/// References to the parts of one window, for the code that dispatches to actions, panels and tools. It has no logic
/// and no state of its own.
struct WindowContext {
    Document& document;
    Viewport& viewport;
    UiState& ui_state;
    BackgroundWork& background_work;
    RecentSources& recent_sources;
    SettingsStore& settings_store;
};

struct ActionContext : WindowContext {
    QWidget& window;
};

/// A named user command. Menus, shortcuts, buttons and the shortcut list are all generated from `get_action_table`.
struct Action {
    std::string name;
    const char* menu = nullptr;  ///< Null if the action is available only from a panel.
    std::string label;
    const char* shortcut = "";                        ///< In `QKeySequence` syntax; may be empty.
    std::function<void(const ActionContext&)> run{};  ///< An exception is shown as a notification.
    std::function<bool(const ActionContext&)> is_checked{};
    bool starts_group = false;
};

std::span<const Action> get_action_table();

}  // namespace cairn
