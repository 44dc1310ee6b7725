#pragma once

#include <QSettings>

namespace cairn {

/// Opens ~/.config/cairn/cairn.conf. Only the window reads it, so commands behave the same for every user.
inline QSettings open_preferences() {
    return QSettings("cairn", "cairn");
}

}  // namespace cairn
