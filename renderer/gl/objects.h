#pragma once

#include <glad/gl.h>
#include <glm/vec2.hpp>

#include <cstdint>
#include <utility>

namespace cairn {

enum class GlKind : std::uint8_t { buffer, texture, vertex_array, framebuffer };

GLuint create_gl_object(GlKind kind);
void delete_gl_object(GlKind kind, GLuint name);

/// Owns a GL object name. The GL context must be current during construction and destruction.
template <GlKind Kind>
class GlObject {
public:
    GlObject() : name_(create_gl_object(Kind)) {}
    GlObject(GlObject&& other) noexcept : name_(std::exchange(other.name_, 0)) {}
    GlObject& operator=(GlObject&& other) noexcept {
        std::swap(name_, other.name_);
        return *this;
    }
    ~GlObject() { delete_gl_object(Kind, name_); }

    GLuint get_name() const { return name_; }

private:
    GLuint name_;
};

using GlBuffer = GlObject<GlKind::buffer>;
using GlVertexArray = GlObject<GlKind::vertex_array>;
using GlFramebuffer = GlObject<GlKind::framebuffer>;

/// A 2D texture with one mipmap level.
class GlTexture {
public:
    struct Format {
        GLint internal_format;
        GLenum pixel_format;
        GLenum type;
        GLint filter = GL_NEAREST;
    };

    explicit GlTexture(const Format& format) : format_(format) {}

    /// Binds the texture and sets its `size`. The content is discarded if the size changes.
    void resize(const glm::ivec2& size);
    void bind() const { glBindTexture(GL_TEXTURE_2D, object_.get_name()); }
    void attach(const GlFramebuffer& framebuffer, GLenum attachment) const;
    GLuint get_name() const { return object_.get_name(); }
    const glm::ivec2& get_size() const { return size_; }

private:
    Format format_;
    GlObject<GlKind::texture> object_;
    glm::ivec2 size_{0};
};

}  // namespace cairn
