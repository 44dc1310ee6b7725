#include "renderer/gl/driver.h"

#include "octree/core/error.h"

#include <algorithm>
#include <array>

namespace cairn {

void load_gl_functions(GLADloadfunc get_proc_address) {
    if (gladLoadGL(get_proc_address) < GLAD_MAKE_VERSION(3, 3))
        throw_error(DiagnosticCode::graphics, "{}", no_opengl_message);
}

std::string get_gl_renderer_name() {
    return reinterpret_cast<const char*>(glGetString(GL_RENDERER));
}

bool is_software_renderer() {
    const std::string renderer_name = get_gl_renderer_name();
    constexpr std::array names{"llvmpipe", "softpipe", "SwiftShader", "Software Rasterizer", "Basic Render"};
    return std::ranges::any_of(names,
                               [&](const char* name) { return renderer_name.find(name) != std::string_view::npos; });
}

}  // namespace cairn
