#pragma once

#include <memory>

namespace cairn {

/// An offscreen `QGuiApplication` for commands that run without a display. Construct it before any other thread starts.
class OffscreenApplication {
public:
    OffscreenApplication();
    ~OffscreenApplication();

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace cairn
