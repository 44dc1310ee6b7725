#pragma once

#include <glad/gl.h>

#include <string>
#include <string_view>

namespace cairn {

inline constexpr std::string_view no_opengl_message =
    "no usable OpenGL 3.3 was found; install a graphics driver, or Mesa, which needs no GPU: sudo apt install "
    "libegl-mesa0 libglx-mesa0 libgl1-mesa-dri";

/// Loads the GL functions of the current context. Throws if its version is below OpenGL 3.3.
void load_gl_functions(GLADloadfunc get_proc_address);

std::string get_gl_renderer_name();

bool is_software_renderer();

}  // namespace cairn
