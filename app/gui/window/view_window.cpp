#include "app/gui/window/view_window.h"

#include "app/gui/panels/panel_layout.h"
#include "app/gui/preferences/recent_sources.h"
#include "app/gui/preferences/settings_store.h"
#include "app/gui/state/new_layer_check.h"
#include "app/gui/tools/tool_table.h"
#include "app/gui/window/framebuffer_capture.h"
#include "renderer/gl/driver.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QImage>
#include <QKeyEvent>
#include <QMouseEvent>
#include <QOpenGLContext>

namespace cairn {
namespace {

/// Repaint interval while the panels display time-dependent content.
constexpr double animation_interval_ms = 125;

/// Delay between repaints during streaming, in multiples of the frame time. Leaves most CPU time for decoding.
constexpr double loading_repaint_delay_frames = 2;

void copy_to_clipboard(const Image& image) {
    const QImage image_view(reinterpret_cast<const uchar*>(image.pixels.data()), image.size.x, image.size.y,
                            QImage::Format_RGBA8888);
    QGuiApplication::clipboard()->setImage(image_view.copy());
}

}  // namespace

ViewWindow::ViewWindow(const WindowContext& context, Callbacks callbacks)
    : context_(context),
      callbacks_(std::move(callbacks)),
      camera_input_(context.viewport.get_camera_controller(),
                    [this](const glm::dvec2& pixel) { return graphics_->live_view.pick_surface(pixel); }) {
    repaint_timer_.setSingleShot(true);
    repaint_timer_.callOnTimeout(this, [this] { update(); });
}

ViewWindow::~ViewWindow() {
    makeCurrent();
    context_.background_work.screenshot_job.reset();
    graphics_.reset();
}

void ViewWindow::on_load_completed() {
    context_.viewport.update_streaming(0, context_.background_work.get_screenshot_request());
    const FrameStatistics& statistics = context_.ui_state.statistics;
    schedule_repaint(statistics.point_count == 0 || context_.document.get_scene().get_pending_count() == 0
                         ? 0
                         : statistics.frame_ms * loading_repaint_delay_frames);
}

void ViewWindow::refresh() {
    if (graphics_) graphics_->imgui.request_layout_frames();
    update();
}

void ViewWindow::paintGL() {
    try {
        draw_frame();
    } catch (const std::exception& error) {
        callbacks_.on_render_error(to_diagnostic(error));
    }
}

void ViewWindow::draw_frame() {
    if (!graphics_) {
        load_gl_functions([](const char* name) { return QOpenGLContext::currentContext()->getProcAddress(name); });
        graphics_ = std::make_unique<GraphicsState>(context_);
    }
    repaint_timer_.stop();
    const QSize device_size = size() * devicePixelRatio();
    const glm::ivec2 size_pixels = glm::max(glm::ivec2(device_size.width(), device_size.height()), 1);
    context_.viewport.resize(size_pixels, devicePixelRatio());
    // A job that finishes during this frame requests another one, in which its result is collected.
    const bool had_running_jobs = context_.background_work.executor.has_running_jobs();

    if (const auto image = graphics_->live_view.draw(defaultFramebufferObject())) copy_to_clipboard(*image);
    context_.recent_sources.add_opened_layers(context_.document.get_scene());
    context_.ui_state.notifications.remove_expired();
    const Scene& scene = context_.document.get_scene();
    const RenderRequest request = context_.viewport.make_request();
    check_new_layers(scene, request.get_view(), context_.ui_state);
    check_rotated_layers(scene, request.get_view(), context_.ui_state);
    context_.ui_state.cursor_probe.update(
        scene, request, context_.ui_state.statistics.point_count,
        [this](const glm::dvec2& pixel) { return graphics_->live_view.pick_surface(pixel); });
    const std::uint64_t drawn_revision = get_panel_revision();
    Tool* tool = get_active_tool();
    graphics_->imgui.draw(size_pixels, devicePixelRatio(), ui_recording_, [&] {
        draw_panels(context_, tool, tool_input_.get_pointer_position(), callbacks_.run_action);
    });
    if (!context_.ui_state.requests.section_output_path.empty()) save_section_image();
    finish_frame();

    const bool needs_another_frame = graphics_->live_view.needs_another_frame() ||
                                     graphics_->imgui.needs_another_frame() || get_panel_revision() != drawn_revision ||
                                     (tool != nullptr && tool->is_panel_outdated()) ||
                                     context_.viewport.get_camera_controller().is_framing_outdated();
    const bool is_busy = context_.ui_state.cursor_probe.is_outdated() || scene.get_pending_count() > 0 ||
                         scene.has_outage() || context_.background_work.is_busy() ||
                         graphics_->live_view.has_pending_refinement();
    is_idle_ = !needs_another_frame && !is_busy && !had_running_jobs;
    if (!graphics_->imgui.needs_another_frame()) drawn_marker_count_ = received_marker_count_;
    if (needs_another_frame) {
        update();
    } else if (is_busy || context_.ui_state.notifications.has_pending_timeout()) {
        schedule_repaint(animation_interval_ms);
    }
}

void ViewWindow::finish_frame() {
    const bool is_dragging = QGuiApplication::mouseButtons().testFlag(Qt::LeftButton);
    if (!is_dragging && !ImGuiBackend::is_typing()) context_.document.execute(FinishEdit{});
    if (!is_dragging) context_.settings_store.save_changes(context_.document);
    context_.background_work.update(context_.document, context_.viewport, context_.ui_state.notifications,
                                    !is_dragging);
    graphics_->imgui.ensure_glyphs(collect_user_text(context_));
    callbacks_.on_frame_finished();
    if (frame_times_ms_ != nullptr && moving_frame_stopwatch_)
        frame_times_ms_->push_back(moving_frame_stopwatch_->get_elapsed_ms());
    moving_frame_stopwatch_ =
        context_.viewport.get_camera_controller().is_moving() ? std::optional(Stopwatch{}) : std::nullopt;
}

std::uint64_t ViewWindow::get_panel_revision() const {
    return context_.document.get_revision() + context_.ui_state.notifications.get_revision() +
           context_.background_work.earthwork_cache.get_revision();
}

void ViewWindow::save_section_image() {
    UiState& ui_state = context_.ui_state;
    const std::filesystem::path output_path = std::exchange(ui_state.requests.section_output_path, {});
    try {
        glBindFramebuffer(GL_READ_FRAMEBUFFER, defaultFramebufferObject());
        save_framebuffer_region(ui_state.section_region, context_.viewport.make_request().size.y, output_path);
        ui_state.notifications.add(make_status_message("Saved " + output_path.string()));
    } catch (const std::exception& error) {
        ui_state.notifications.add(to_diagnostic(error));
    }
}

Tool* ViewWindow::get_active_tool() {
    if (graphics_->tool_name != context_.ui_state.active_tool_name) {
        makeCurrent();
        graphics_->tool_name = context_.ui_state.active_tool_name;
        const auto descriptor =
            std::ranges::find(get_tool_table(), context_.ui_state.active_tool_name, &ToolDescriptor::name);
        const ToolContext tool_context{context_.document,
                                       context_.viewport,
                                       context_.background_work.executor,
                                       context_.background_work.earthwork_cache,
                                       context_.ui_state.notifications,
                                       context_.ui_state.section_region};
        graphics_->tool = descriptor == get_tool_table().end() ? nullptr : descriptor->create_tool(tool_context);
        tool_input_.reset();
    }
    return graphics_->tool.get();
}

bool ViewWindow::route_event(QEvent& event) {
    const bool is_for_panel = graphics_->imgui.handle_event(event);
    if (track_cursor(event, is_for_panel)) update();
    if (event.type() == QEvent::MouseMove)
        setCursor(is_for_panel || context_.ui_state.active_tool_name.empty() ? Qt::ArrowCursor : Qt::CrossCursor);
    if (is_for_panel) {
        tool_input_.clear_pointer_position();
        return true;
    }
    const bool is_input = event.isInputEvent() || event.type() == QEvent::Leave;
    // Stop automatic framing, which would move the camera during tool use when a new clip is set.
    if (event.type() == QEvent::MouseButtonPress && get_active_tool() != nullptr)
        context_.viewport.get_camera_controller().cancel_automatic_motion();
    if (is_input && get_active_tool() != nullptr && tool_input_.handle_event(event, *get_active_tool())) {
        if (event.type() != QEvent::MouseMove) graphics_->imgui.request_layout_frames();
        return true;
    }
    return camera_input_.handle_event(event, context_.viewport.make_request()) || callbacks_.on_unhandled_event(event);
}

bool ViewWindow::track_cursor(const QEvent& event, bool is_for_panel) {
    const auto* mouse_event = dynamic_cast<const QMouseEvent*>(&event);
    if (mouse_event == nullptr && event.type() != QEvent::Leave) return false;
    CursorProbe& probe = context_.ui_state.cursor_probe;
    const bool is_hovering = mouse_event != nullptr && mouse_event->buttons() == Qt::NoButton && !is_for_panel &&
                             context_.ui_state.panels.is_sidebar_visible;
    probe.set_pixel(is_hovering ? std::optional(get_device_pixel(*mouse_event, context_.viewport.make_request()))
                                : std::nullopt);
    return is_hovering || probe.get_coordinates();
}

bool ViewWindow::handle_marker_key(const QEvent& event) {
    const auto* key_event = ui_recording_ != nullptr ? dynamic_cast<const QKeyEvent*>(&event) : nullptr;
    if (key_event == nullptr || key_event->key() != Qt::Key_Pause) return false;
    if (event.type() == QEvent::KeyPress && !key_event->isAutoRepeat()) {
        ++received_marker_count_;
        update();
    }
    return true;
}

bool ViewWindow::is_repeated_escape(const QKeyEvent& event) {
    if (event.key() != Qt::Key_Escape) return false;
    if (event.type() == QEvent::KeyRelease) {
        escape_release_ms_ = event.timestamp();
        return false;
    }
    // X11 repeats a key as a release and a simultaneous press. Qt misses the pair if it reads the two separately.
    constexpr std::uint64_t max_pair_interval_ms = 2;
    return event.isAutoRepeat() ||
           (escape_release_ms_ && event.timestamp() - *escape_release_ms_ <= max_pair_interval_ms);
}

void ViewWindow::schedule_repaint(double max_delay_ms) {
    const int delay_ms = static_cast<int>(max_delay_ms);
    if (!repaint_timer_.isActive() || repaint_timer_.remainingTime() > delay_ms) repaint_timer_.start(delay_ms);
}

bool ViewWindow::event(QEvent* event) {
    if (handle_marker_key(*event)) return true;
    if (!graphics_) return QOpenGLWindow::event(event);
    if (const auto* key_event = dynamic_cast<const QKeyEvent*>(event)) {
        if (is_repeated_escape(*key_event)) return true;  // Holding it must not close one thing after another.
        if (event->type() != QEvent::KeyRelease) callbacks_.on_key_press(*key_event);
    }
    if (event->type() == QEvent::ShortcutOverride && ImGuiBackend::should_consume_key(*event)) {
        event->accept();
        return true;
    }
    if (event->type() == QEvent::Resize) refresh();  // X11 sends no expose event when a window shrinks.
    if (event->type() == QEvent::MouseButtonPress && !isActive()) requestActivate();

    const bool is_handled = route_event(*event);
    if (is_handled || (event->isInputEvent() && graphics_->imgui.needs_another_frame())) update();
    return is_handled || QOpenGLWindow::event(event);
}

}  // namespace cairn
