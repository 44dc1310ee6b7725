#pragma once

namespace cairn {

/// A headless OpenGL 4.3 context, with 3.3 as the fallback, on a GPU if one exists. It is current on the constructing
/// thread.
class OffscreenContext {
public:
    OffscreenContext();
    OffscreenContext(const OffscreenContext&) = delete;
    OffscreenContext& operator=(const OffscreenContext&) = delete;
    ~OffscreenContext();

private:
    bool try_create_context(void* display);

    void* display_ = nullptr;
    void* context_ = nullptr;
};

}  // namespace cairn
