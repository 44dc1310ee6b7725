#include "renderer/gl/offscreen_context.h"

#include "octree/core/error.h"
#include "renderer/gl/objects.h"

#define EGL_NO_X11
#include "renderer/gl/driver.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <array>
#include <span>

namespace cairn {

OffscreenContext::OffscreenContext() {
    // EGL lists GPUs first and Mesa's software device last.
    std::array<EGLDeviceEXT, 16> devices{};
    EGLint device_count = 0;
    if (const auto query_devices =
            reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"))) {
        query_devices(devices.size(), devices.data(), &device_count);
    }
    for (EGLDeviceEXT device : std::span(devices).first(static_cast<std::size_t>(device_count))) {
        if (try_create_context(eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr))) return;
    }
    throw_error(DiagnosticCode::graphics, "{}", no_opengl_message);
}

bool OffscreenContext::try_create_context(void* display) {
    if (eglInitialize(display, nullptr, nullptr) == EGL_FALSE) return false;
    eglBindAPI(EGL_OPENGL_API);
    // Some drivers return exactly the requested version. Compute shaders require 4.3.
    for (EGLint major_version = 4; major_version >= 3 && context_ == nullptr; --major_version) {
        const std::array<EGLint, 7> context_attributes{EGL_CONTEXT_MAJOR_VERSION,
                                                       major_version,
                                                       EGL_CONTEXT_MINOR_VERSION,
                                                       3,
                                                       EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                                       EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                                       EGL_NONE};
        context_ = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, context_attributes.data());
    }
    if (context_ == nullptr || eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context_) == EGL_FALSE) {
        eglTerminate(display);
        context_ = nullptr;
        return false;
    }
    display_ = display;
    load_gl_functions(eglGetProcAddress);
    return true;
}

OffscreenContext::~OffscreenContext() {
    eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroyContext(display_, context_);
    eglTerminate(display_);
}

}  // namespace cairn
