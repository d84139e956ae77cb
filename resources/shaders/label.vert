#version 330 core
uniform vec4 box;  // left, top, width and height, in pixels
uniform vec2 screen;

out vec2 within;

void main() {
    within = vec2(gl_VertexID % 2, gl_VertexID / 2);
    gl_Position = vec4(((box.xy + within * box.zw) / screen * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
