#version 330 core
layout(location = 0) in vec3 point;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 colour;
layout(location = 3) in vec2 uv;

uniform mat4 to_clip;
uniform mat3 to_view;
uniform vec4 rotation;
uniform vec3 scale;
uniform mat3 parent;
#include "placed.glsl"

out vec3 seen;
out vec3 facing;
out vec4 paint;
out vec2 place;

void main() {
    gl_Position = to_clip * vec4(placed(point), 1.0);
    seen = to_view * placed(point);
    facing = to_view * placed_normal(normal);
    paint = colour;
    place = uv;
}
