layout(location = 0) in vec4 clip_position;
layout(location = 1) in vec4 color_and_depth;

out vec4 line_color_and_depth;

void main() {
    gl_Position = clip_position;
    line_color_and_depth = color_and_depth;
}
