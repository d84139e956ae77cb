#version 330 core
layout(location = 0) in vec3 centre;
layout(location = 1) in vec4 colour;
layout(location = 2) in float shape;

uniform mat4 to_clip;
uniform vec2 screen;
uniform float size;
uniform float lift;

flat out vec4 tint;
flat out int form;
out vec2 offset;

void main() {
    offset = (vec2(gl_VertexID % 2, gl_VertexID / 2) - 0.5) * (1.3 * size + 5.0);
    gl_Position = to_clip * vec4(centre, 1.0);
    gl_Position.xy += offset * 2.0 / screen * gl_Position.w;
    gl_Position.z -= lift;
    tint = colour;
    form = int(shape);
}
