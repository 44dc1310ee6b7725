#include "app/gui/window/main_window.h"

#include "app/gui/actions/actions.h"
#include "app/gui/actions/dialogs.h"
#include "app/gui/actions/project_actions.h"
#include "app/gui/preferences/preferences.h"
#include "app/gui/preferences/recent_sources.h"
#include "app/gui/state/viewport.h"
#include "loaders/formats/registry/input_formats.h"
#include "octree/core/string_utils.h"

#include <QCoreApplication>
#include <QDropEvent>
#include <QMenuBar>
#include <QMimeData>
#include <QScreen>

#include <map>

namespace cairn {
namespace {

constexpr QSize preferred_window_size{1280, 800};
constexpr QSize min_window_size{360, 240};
constexpr const char* geometry_key = "window_geometry";

std::vector<std::string> extract_uris(const QMimeData& mime_data) {
    std::vector<std::string> uris;
    for (const QUrl& url : mime_data.urls()) {
        uris.push_back(url.isLocalFile() ? url.toLocalFile().toStdString() : url.toEncoded().toStdString());
    }
    if (uris.empty() && mime_data.text().startsWith("http")) uris.push_back(mime_data.text().trimmed().toStdString());
    return uris;
}

/// Closes the floating panels if any is open, else the active tool, else the navigation mode.
void handle_escape(const WindowContext& context) {
    PanelVisibility& panels = context.ui_state.panels;
    if (panels.is_shortcut_panel_visible || panels.is_screenshot_panel_visible) {
        panels.is_shortcut_panel_visible = panels.is_screenshot_panel_visible = false;
    } else if (!context.ui_state.active_tool_name.empty()) {
        context.ui_state.active_tool_name = {};
    } else {
        context.viewport.get_camera_controller().set_mode(NavigationMode::orbit, context.document.get_scene());
    }
}

}  // namespace

MainWindow::MainWindow(const WindowContext& context)
    : context_{context, *this},
      view_(new ViewWindow(context,
                           {.run_action = [this](const std::string& name) { schedule_action(name); },
                            .on_unhandled_event = [this](QEvent& event) { return handle_key_or_drop(event); },
                            .on_key_press =
                                [this](const QKeyEvent& event) {
                                    layout_tracker_.observe_key(event);
                                    apply_keyboard_layout();
                                },
                            .on_frame_finished = [this] { on_frame_finished(); },
                            .on_render_error = [this](const Diagnostic& diagnostic) { on_fatal_error(diagnostic); }})) {
    if (const std::optional<std::filesystem::path> ui_state_path = get_ui_state_file_path()) {
        view_->record_ui(ui_state_report_.recording);
        connect(view_, &QOpenGLWindow::frameSwapped, this, [this, path = *ui_state_path] { report_ui_state(path); });
    }
    QWidget* container = createWindowContainer(view_, this);
    container->setFocusPolicy(Qt::StrongFocus);
    setCentralWidget(container);
    container->setFocus();
    build_menus();
    assign_shortcuts();
    update_title();
    setAcceptDrops(true);
    setMinimumSize(min_window_size);
    // If the window exceeds the screen, shrink it below `available_size` to allow for the window decorations.
    const QSize available_size = screen()->availableSize();
    resize(preferred_window_size);
    restoreGeometry(open_preferences().value(geometry_key).toByteArray());
    if (size().boundedTo(available_size) != size() && !isMaximized()) resize(size().boundedTo(available_size * 0.92));
}

/// Deferred because an action may open a dialog, and panels call this method during a frame.
void MainWindow::schedule_action(const std::string& action_name) {
    ++scheduled_action_count_;
    QTimer::singleShot(0, this, [this, action_name] {
        --scheduled_action_count_;
        view_->update();
        findChild<QAction*>(QString::fromStdString(action_name))->trigger();
    });
}

void MainWindow::on_frame_finished() {
    update_title();
    // Deferred, so that it does not delay the first frame.
    if (!std::exchange(has_drawn_frame_, true)) QTimer::singleShot(0, this, [this] { reload_keyboard_layout(); });
    if (!context_.ui_state.requests.project_path.empty()) schedule_action("open-project");
}

void MainWindow::report_ui_state(const std::filesystem::path& path) try {
    const qreal scale = view_->devicePixelRatio();
    UiStateReport& report = ui_state_report_;
    ++report.frame_count;
    if (scheduled_action_count_ == 0) report.marker_count = view_->get_drawn_marker_count();
    report.is_idle = scheduled_action_count_ == 0 && view_->is_idle();
    report.active_tool_name = context_.ui_state.active_tool_name;
    report.camera = context_.viewport.get_camera_controller().get_camera();
    report.title = windowTitle().toStdString();
    report.view_rectangle = {centralWidget()->pos() * scale, view_->size() * scale};
    write_ui_state_file(report, path);
} catch (const std::exception& error) {
    on_fatal_error(to_diagnostic(error));
}

void MainWindow::on_fatal_error(const Diagnostic& diagnostic) {
    fatal_error_ = diagnostic;
    QTimer::singleShot(0, this, &QWidget::close);
}

void MainWindow::open_uris(std::span<const std::string> uris) {
    open_sources(uris, context_.document, context_.viewport.get_camera_controller(), context_.ui_state.requests);
    view_->refresh();
}

void MainWindow::closeEvent(QCloseEvent* event) {
    // After a fatal error, keep the autosave so that the next session can offer recovery.
    if (fatal_error_) return;
    open_preferences().setValue(geometry_key, saveGeometry());
    event->setAccepted((context_.background_work.export_jobs.empty() ||
                        confirm_action(*this, "An export is still in progress.", "&Cancel It and Quit")) &&
                       confirm_discard_changes(context_));
    if (event->isAccepted()) {
        context_.document.execute(MarkSaved{});
        context_.background_work.autosave_manager.discard_autosave();
    }
    view_->refresh();
}

void MainWindow::build_menus() {
    std::map<std::string_view, QMenu*> menus;
    for (const Action& action : get_action_table()) {
        auto* menu_action = new QAction(QString::fromStdString(action.label), this);
        menu_action->setObjectName(QString::fromStdString(action.name));
        menu_action->setAutoRepeat(false);
        connect(menu_action, &QAction::triggered, this, [this, &action] {
            try {
                action.run(context_);
            } catch (const std::exception& error) {
                context_.ui_state.notifications.add(to_diagnostic(error));
            }
            if (context_.ui_state.panels.is_shortcut_panel_visible) reload_keyboard_layout();
            view_->refresh();
        });
        if (action.menu == nullptr) continue;

        QMenu*& menu = menus[action.menu];
        if (menu == nullptr) menu = menuBar()->addMenu(QString("&") + action.menu);
        if (action.starts_group) menu->addSeparator();
        menu->addAction(menu_action);
        if (action.is_checked != nullptr) {
            menu_action->setCheckable(true);
            connect(menu, &QMenu::aboutToShow, menu_action,
                    [this, menu_action, &action] { menu_action->setChecked(action.is_checked(context_)); });
        }
    }
    auto* recent_menu = new QMenu("Open Recent", this);
    menus["File"]->insertMenu(findChild<QAction*>(QString::fromStdString(std::string(list_demos().front().uri))),
                              recent_menu);
    connect(recent_menu, &QMenu::aboutToShow, this, [this, recent_menu] { populate_recent_menu(*recent_menu); });
}

void MainWindow::assign_shortcuts() {
    for (const Action& action : get_action_table()) {
        QList<QKeySequence> shortcuts{
            QKeySequence(QString::fromStdString(context_.ui_state.key_bindings.get_shortcut(action.shortcut)))};
        if (shortcuts.front() == QKeySequence(Qt::Key_Enter)) shortcuts.append(Qt::Key_Return);
        // `handle_key_or_drop` decides what Escape does.
        if (shortcuts.front() == QKeySequence(Qt::Key_Escape)) shortcuts.clear();
        findChild<QAction*>(QString::fromStdString(action.name))->setShortcuts(shortcuts);
    }
}

void MainWindow::apply_keyboard_layout() {
    const KeyBindings key_bindings(layout_tracker_.get_layout());
    if (std::exchange(context_.ui_state.key_bindings, key_bindings) == key_bindings) return;
    assign_shortcuts();
    view_->refresh();
}

void MainWindow::reload_keyboard_layout() {
    layout_tracker_.read_layout();
    apply_keyboard_layout();
}

void MainWindow::populate_recent_menu(QMenu& menu) {
    menu.clear();
    for (const std::string& uri : context_.recent_sources.get_uris()) {
        menu.addAction(QString::fromStdString(uri).replace('&', "&&"), this, [this, uri] { open_uris({&uri, 1}); });
    }
    menu.addSeparator();
    menu.addAction("Clear the List", this,
                   [this] {
                       context_.recent_sources.clear();
                       view_->refresh();
                   })
        ->setEnabled(!context_.recent_sources.get_uris().empty());
}

void MainWindow::update_title() {
    const Document& document = context_.document;
    if (std::exchange(title_revision_, document.get_revision()) == document.get_revision()) return;
    const auto& layers = document.get_scene().get_layers();
    std::string title = layers.empty() ? "" : layers.front().get_name();
    if (layers.size() > 1) title += fmt::format(" and {} more", layers.size() - 1);
    if (!document.get_file_path().empty()) title = document.get_file_path().filename().string();
    if (document.has_unsaved_changes()) title += '*';
    setWindowTitle(QString::fromStdString(title.empty() ? "Cairn" : title + " – Cairn"));
}

bool MainWindow::event(QEvent* event) {
    // Without a window manager, or with the pointer over the menu bar, key events arrive here instead of at `view_`.
    if (event->type() == QEvent::KeyPress || event->type() == QEvent::KeyRelease ||
        event->type() == QEvent::ShortcutOverride)
        return QCoreApplication::sendEvent(view_, event);
    if (event->type() == QEvent::WindowActivate && has_drawn_frame_) reload_keyboard_layout();
    return handle_key_or_drop(*event) || QMainWindow::event(event);
}

bool MainWindow::handle_key_or_drop(QEvent& event) {
    if (event.type() == QEvent::DragEnter || event.type() == QEvent::DragMove || event.type() == QEvent::Drop) {
        return handle_drop(dynamic_cast<QDropEvent&>(event));
    }
    if (event.type() != QEvent::KeyPress) return false;

    // Qt triggers shortcuts only in an active window, which requires a window manager.
    const auto& key_event = dynamic_cast<const QKeyEvent&>(event);
    Qt::KeyboardModifiers modifiers = key_event.modifiers() & ~Qt::KeypadModifier;
    // Digits need Shift in some layouts, such as AZERTY.
    if (key_event.key() >= Qt::Key_0 && key_event.key() <= Qt::Key_9) modifiers &= ~Qt::ShiftModifier;
    const QKeySequence key_sequence(QKeyCombination(modifiers, static_cast<Qt::Key>(key_event.key())));
    if (key_event.key() == Qt::Key_Escape) {
        handle_escape(context_);
        view_->refresh();
        return true;
    }
    const QList<QAction*> menu_actions = findChildren<QAction*>(Qt::FindDirectChildrenOnly);
    const auto menu_action = std::ranges::find_if(
        menu_actions, [&](const QAction* candidate) { return candidate->shortcuts().contains(key_sequence); });
    if (menu_action == menu_actions.end()) return false;
    if (!key_event.isAutoRepeat()) (*menu_action)->trigger();
    return true;
}

bool MainWindow::handle_drop(QDropEvent& event) {
    const std::vector<std::string> uris = extract_uris(*event.mimeData());
    if (uris.empty()) return false;
    // Never accept a move action: the file manager would delete the source file.
    event.setDropAction(Qt::CopyAction);
    event.accept();
    if (event.type() == QEvent::Drop) open_uris(uris);
    return true;
}

}  // namespace cairn
