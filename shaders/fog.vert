uniform vec4 clip_rectangle;  // Min corner (xy) and max corner (zw) in clip space.

void main() {
    gl_Position = vec4(mix(clip_rectangle.xy, clip_rectangle.zw, vec2(gl_VertexID & 1, gl_VertexID >> 1)), 0.0, 1.0);
}
