#pragma once

#include "app/gui/window/keyboard_layout_tracker.h"
#include "app/gui/window/ui_state_file.h"
#include "app/gui/window/view_window.h"

#include <QMainWindow>

class QDropEvent;
class QMenu;

namespace cairn {

/// The top-level window that contains the view. Handles the title, menus and drag-and-drop.
class MainWindow final : public QMainWindow {
public:
    explicit MainWindow(const WindowContext& context);

    ViewWindow& get_view() { return *view_; }

    /// Returns the rendering error that closed the window, if any.
    const std::optional<Diagnostic>& get_fatal_error() const { return fatal_error_; }

protected:
    bool event(QEvent* event) override;
    void closeEvent(QCloseEvent* event) override;

private:
    void schedule_action(const std::string& action_name);
    void on_frame_finished();
    void report_ui_state(const std::filesystem::path& path);
    void on_fatal_error(const Diagnostic& diagnostic);
    void open_uris(std::span<const std::string> uris);
    void build_menus();
    void assign_shortcuts();

    /// Adapts the shortcuts and the names of keys to the layout that `layout_tracker_` reports.
    void apply_keyboard_layout();
    void reload_keyboard_layout();
    void populate_recent_menu(QMenu& menu);
    void update_title();
    bool handle_key_or_drop(QEvent& event);
    bool handle_drop(QDropEvent& event);

    ActionContext context_;
    KeyboardLayoutTracker layout_tracker_;
    UiStateReport ui_state_report_;
    ViewWindow* view_;  ///< Owned by its container widget.
    std::optional<Diagnostic> fatal_error_;
    std::optional<std::uint64_t> title_revision_;  ///< The document revision that the title reflects.
    int scheduled_action_count_ = 0;
    bool has_drawn_frame_ = false;
};

}  // namespace cairn
