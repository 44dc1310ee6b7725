#include "app/gui/run_window.h"

#include "app/gui/preferences/recent_sources.h"
#include "app/gui/preferences/settings_store.h"
#include "app/gui/window/main_window.h"
#include "app/gui/window/qt_session.h"
#include "octree/core/scope_guard.h"

#include <QApplication>

#include <mutex>

namespace cairn {
namespace {

/// Thread-safe notification of the window. Does nothing before the window is created or after it is destroyed.
class WindowNotifier {
public:
    void notify_window() {
        const std::scoped_lock lock(mutex_);
        if (view_ != nullptr)
            QMetaObject::invokeMethod(view_, [view = view_] { view->on_load_completed(); }, Qt::QueuedConnection);
    }

    void set_window(ViewWindow* view) {
        const std::scoped_lock lock(mutex_);
        view_ = view;
    }

private:
    std::mutex mutex_;
    ViewWindow* view_ = nullptr;
};

}  // namespace

Settings load_window_settings() {
    return load_stored_settings();
}

std::vector<double> run_window(const WindowOptions& options, FileSystem& file_system) {
    QtSession::prepare_process();
    // Sources start opening before Qt starts.
    WindowNotifier notifier;
    const auto notify_window = [&] { notifier.notify_window(); };
    Scene scene(file_system, options.load_options, notify_window, WorkerPriority::low);
    Document document(scene, options.project);
    document.execute(OpenSources{options.sources});
    document.execute(options.is_project_modified ? DocumentCommand(MarkUnsaved{options.project_path})
                                                 : MarkSaved{options.project_path});
    Viewport viewport(document, scene, options.project.viewpoint, options.project.image_size);
    UiState ui_state;
    ui_state.panels.are_statistics_visible = load_statistics_visibility();
    BackgroundWork background_work(notify_window);
    SettingsStore settings_store(document);
    RecentSources recent_sources;
    if (!options.project_path.empty()) recent_sources.add(options.project_path);

    const QtSession qt_session;
    std::vector<double> frame_times_ms;
    MainWindow window({document, viewport, ui_state, background_work, recent_sources, settings_store});
    notifier.set_window(&window.get_view());
    const ScopeGuard disconnect_guard([&] { notifier.set_window(nullptr); });
    window.get_view().on_load_completed();
    if (options.records_frame_times) window.get_view().record_frame_times(frame_times_ms);
    window.show();
    QApplication::exec();
    if (const std::optional<Diagnostic>& error = window.get_fatal_error()) throw_diagnostic(*error);
    return frame_times_ms;
}

}  // namespace cairn
