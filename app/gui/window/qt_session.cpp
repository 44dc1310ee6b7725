#include "app/gui/window/qt_session.h"

#include "app/engine/overlay/logo.h"
#include "app/engine/overlay/theme_colors.h"
#include "octree/platform/environment.h"
#include "octree/platform/numeric_locale.h"
#include "renderer/gl/driver.h"

#include <QApplication>
#include <QIcon>
#include <QOpenGLContext>
#include <QPainter>
#include <QPalette>
#include <QSurfaceFormat>
#include <fmt/core.h>

namespace cairn {
namespace {

/// Qt aborts if it finds no display. This handler instead prints an actionable error and exits with EXIT_FAILURE.
void on_qt_message(QtMsgType type, const QMessageLogContext& /*context*/, const QString& text) {
    // Qt crashes after logging these messages. Probing for OpenGL in advance would slow down every startup.
    if (text.startsWith("QOpenGLWindow::beginPaint: Failed to create context") ||
        text.contains("Could not initialize GLX")) {
        fmt::print(stderr, "cairn: {}\n", no_opengl_message);
        std::_Exit(EXIT_FAILURE);
    }
    if (type == QtCriticalMsg || type == QtWarningMsg) fmt::print(stderr, "cairn: {}\n", text.toStdString());
    if (type != QtFatalMsg) return;
    fmt::print(stderr, "cairn: cannot open a window; `cairn render` works without one. {}\n",
               text.section('\n', 0, 0).toStdString());
    std::_Exit(EXIT_FAILURE);
}

/// Without a desktop session, D-Bus autolaunches a session bus, and Qt can block on that before showing a window.
void disable_dbus_autolaunch() {
    if (get_environment_variable("DBUS_SESSION_BUS_ADDRESS").value_or("").empty()) {
        set_environment_variable("DBUS_SESSION_BUS_ADDRESS",
                                 "unix:path=" + get_environment_variable("XDG_RUNTIME_DIR").value_or("") + "/bus");
    }
}

void request_desktop_gl(int major_version) {
    QSurfaceFormat format;
    format.setRenderableType(QSurfaceFormat::OpenGL);
    format.setVersion(major_version, 3);
    format.setProfile(QSurfaceFormat::CoreProfile);
    QSurfaceFormat::setDefaultFormat(format);
}

/// Applies the panel colors to menus and dialogs.
void apply_dark_palette() {
    const auto to_qcolor = [](std::uint32_t rgb) { return QColor::fromRgb(rgb); };
    QPalette palette(to_qcolor(theme::control), to_qcolor(theme::surface));
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText}) {
        palette.setColor(role, to_qcolor(theme::text));
        palette.setColor(QPalette::Disabled, role, to_qcolor(theme::muted));
    }
    palette.setColor(QPalette::Base, to_qcolor(theme::surface));
    palette.setColor(QPalette::Highlight, to_qcolor(theme::accent));
    palette.setColor(QPalette::HighlightedText, to_qcolor(theme::surface));
    QApplication::setStyle("Fusion");
    QApplication::setPalette(palette);
}

QIcon make_logo_icon() {
    constexpr int icon_size_pixels = 128;
    QPixmap pixmap(icon_size_pixels, icon_size_pixels);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.scale(icon_size_pixels, icon_size_pixels);
    painter.setPen(Qt::NoPen);
    painter.setBrush(QColor::fromRgb(theme::accent));
    for (const LogoBar& rectangle : logo_bars) {
        painter.drawRoundedRect(QRectF(rectangle.left, rectangle.top, rectangle.width, rectangle.height),
                                rectangle.get_radius(), rectangle.get_radius());
    }
    return pixmap;
}

}  // namespace

void QtSession::prepare_process() {
    force_c_numeric_locale();
    disable_dbus_autolaunch();
}

QtSession::QtSession() {
    qInstallMessageHandler(on_qt_message);
    request_desktop_gl(4);
    application_ = std::make_unique<QApplication>(argument_count_, arguments_.data());

    // Compute shaders require OpenGL 4.3. With GLX, Qt falls back to earlier versions automatically.
    const bool uses_glx =
        QGuiApplication::platformName() == "xcb" && get_environment_variable("QT_XCB_GL_INTEGRATION") != "xcb_egl";
    if (!uses_glx && !QOpenGLContext().create()) request_desktop_gl(3);
    apply_dark_palette();
    QGuiApplication::setDesktopFileName("cairn");
    QGuiApplication::setWindowIcon(make_logo_icon());
}

QtSession::~QtSession() = default;

}  // namespace cairn
