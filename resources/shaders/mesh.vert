#version 330 core
layout(location = 0) in vec3 point;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 colour;
layout(location = 3) in vec2 uv;

uniform mat4 to_clip;
uniform mat3 to_view;
uniform float point_size;

out vec3 seen;
out vec3 facing;
out vec4 paint;
out vec2 place;

void main() {
    gl_Position = to_clip * vec4(placed(point), 1.0);
    gl_PointSize = point_size;
    seen = to_view * placed(point);
    facing = to_view * placed_normal(normal);
    paint = colour;
    place = uv;
}
