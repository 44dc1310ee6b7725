#pragma once

#include "renderer/gl/objects.h"

#include <string_view>

namespace cairn {

/// A program linked from embedded shaders. Shaders may use `#include "file"`, and omit `#version`.
class GlProgram {
public:
    /// `defines` is GLSL prepended to both shaders. Throws with the driver's log if compilation or linking fails.
    GlProgram(std::string_view vertex_file, std::string_view fragment_file, std::string_view defines,
              int version = 330);
    GlProgram(std::string_view compute_file, std::string_view defines);
    GlProgram(const GlProgram&) = delete;
    GlProgram& operator=(const GlProgram&) = delete;
    ~GlProgram() { glDeleteProgram(name_); }

    void use() const { glUseProgram(name_); }
    GLint get_uniform_location(const char* name) const { return glGetUniformLocation(name_, name); }

    /// Assigns `unit` to `sampler` and binds `texture` to `unit`. The program must be in use. Leaves unit 0 active.
    void bind_texture(const char* sampler, GLuint unit, const GlTexture& texture) const;

private:
    using Stage = std::pair<GLenum, std::string_view>;

    void link(std::initializer_list<Stage> stages, std::string_view defines, int version) const;

    GLuint name_;
};

}  // namespace cairn
