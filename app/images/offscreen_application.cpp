#include "app/images/offscreen_application.h"

#include "octree/platform/environment.h"
#include "octree/platform/numeric_locale.h"

#include <QGuiApplication>
#include <fmt/core.h>

#include <array>
#include <string>

namespace cairn {

struct OffscreenApplication::State {
    std::array<std::string, 3> argument_strings{"cairn", "-platform", "offscreen"};
    std::array<char*, 3> arguments{argument_strings[0].data(), argument_strings[1].data(), argument_strings[2].data()};
    int argument_count = 3;
    QGuiApplication application{argument_count, arguments.data()};
};

OffscreenApplication::OffscreenApplication() {
    // A platform theme or input method plugin would try to connect to the display.
    set_environment_variable("QT_QPA_PLATFORMTHEME", std::nullopt);
    set_environment_variable("QT_IM_MODULE", std::nullopt);
    QGuiApplication::setDesktopSettingsAware(false);
    force_c_numeric_locale();

    // Suppress Qt warnings, such as a missing runtime directory: they concern the desktop session, which is not used.
    qInstallMessageHandler([](QtMsgType type, const QMessageLogContext&, const QString& text) {
        if (type == QtFatalMsg) fmt::print(stderr, "cairn: {}\n", text.toStdString());
    });
    state_ = std::make_unique<State>();
}

OffscreenApplication::~OffscreenApplication() = default;

}  // namespace cairn
