#include "renderer/gl/objects.h"

namespace cairn {

GLuint create_gl_object(GlKind kind) {
    GLuint name = 0;
    switch (kind) {
        case GlKind::buffer: glGenBuffers(1, &name); break;
        case GlKind::texture: glGenTextures(1, &name); break;
        case GlKind::vertex_array: glGenVertexArrays(1, &name); break;
        case GlKind::framebuffer: glGenFramebuffers(1, &name); break;
    }
    return name;
}

void delete_gl_object(GlKind kind, GLuint name) {
    switch (kind) {
        case GlKind::buffer: glDeleteBuffers(1, &name); break;
        case GlKind::texture: glDeleteTextures(1, &name); break;
        case GlKind::vertex_array: glDeleteVertexArrays(1, &name); break;
        case GlKind::framebuffer: glDeleteFramebuffers(1, &name); break;
    }
}

void GlTexture::resize(const glm::ivec2& size) {
    bind();
    if (size == size_) return;
    size_ = size;
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, format_.filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, format_.filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glTexImage2D(GL_TEXTURE_2D, 0, format_.internal_format, size.x, size.y, 0, format_.pixel_format, format_.type,
                 nullptr);
}

void GlTexture::attach(const GlFramebuffer& framebuffer, GLenum attachment) const {
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer.get_name());
    glFramebufferTexture2D(GL_FRAMEBUFFER, attachment, GL_TEXTURE_2D, object_.get_name(), 0);
}

}  // namespace cairn
