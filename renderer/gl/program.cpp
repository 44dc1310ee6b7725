#include "renderer/gl/program.h"

#include "octree/core/error.h"
#include "resources/embedded.h"

#include <array>
#include <string>

namespace cairn {
namespace {

std::string expand_includes(std::string_view file_name) {
    constexpr std::string_view directive = "#include \"";
    std::string source(get_embedded_file(file_name));
    for (std::size_t directive_offset = source.find(directive); directive_offset != std::string::npos;
         directive_offset = source.find(directive, directive_offset)) {
        const std::size_t name_offset = directive_offset + directive.size();
        const std::size_t quote_offset = source.find('"', name_offset);
        source.replace(directive_offset, quote_offset + 1 - directive_offset,
                       get_embedded_file(source.substr(name_offset, quote_offset - name_offset)));
    }
    return source;
}

}  // namespace

GlProgram::GlProgram(std::string_view vertex_file, std::string_view fragment_file, std::string_view defines,
                     int version)
    : name_(glCreateProgram()) {
    link({{GL_VERTEX_SHADER, vertex_file}, {GL_FRAGMENT_SHADER, fragment_file}}, defines, version);
}

GlProgram::GlProgram(std::string_view compute_file, std::string_view defines) : name_(glCreateProgram()) {
    link({{GL_COMPUTE_SHADER, compute_file}}, defines, 430);
}

void GlProgram::link(std::initializer_list<Stage> stages, std::string_view defines, int version) const {
    std::array<char, 2048> log_buffer{};
    std::string log;
    for (const auto& [stage, file_name] : stages) {
        const std::string source =
            fmt::format("#version {} core\n{}\n{}", version, defines, expand_includes(file_name));
        const char* source_pointer = source.c_str();
        const GLuint shader = glCreateShader(stage);
        glShaderSource(shader, 1, &source_pointer, nullptr);
        glCompileShader(shader);
        glGetShaderInfoLog(shader, log_buffer.size(), nullptr, log_buffer.data());
        log += log_buffer.data();
        glAttachShader(name_, shader);
        glDeleteShader(shader);
    }
    glLinkProgram(name_);
    GLint link_status = GL_FALSE;
    glGetProgramiv(name_, GL_LINK_STATUS, &link_status);
    if (link_status == GL_TRUE) return;
    glGetProgramInfoLog(name_, log_buffer.size(), nullptr, log_buffer.data());
    glDeleteProgram(name_);
    throw_error(DiagnosticCode::graphics, "the graphics driver failed to compile or link the shader {}: {}{}",
                std::rbegin(stages)->second, log, log_buffer.data());
}

void GlProgram::bind_texture(const char* sampler, GLuint unit, const GlTexture& texture) const {
    glUniform1i(get_uniform_location(sampler), static_cast<GLint>(unit));
    glActiveTexture(GL_TEXTURE0 + unit);
    texture.bind();
    glActiveTexture(GL_TEXTURE0);
}

}  // namespace cairn
