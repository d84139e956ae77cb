#version 330 core
layout(location = 0) in vec3 point;
layout(location = 2) in vec4 colour;

uniform mat4 to_clip;
uniform float point_size;
uniform vec4 tint;
uniform float glow;
uniform vec4 rotation;
uniform vec3 scale;
uniform mat3 parent;
#include "placed.glsl"

flat out vec4 paint;

void main() {
    gl_Position = to_clip * vec4(placed(point), 1.0);
    gl_PointSize = point_size;
    paint = vec4(colour.rgb * tint.rgb + glow, tint.a);
}
