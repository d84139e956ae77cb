#version 330 core
layout(location = 0) in vec3 point;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 colour;
layout(location = 3) in vec2 uv;
layout(location = 4) in vec2 map_uvs[4];

uniform mat4 to_clip;
uniform mat3 to_view;
uniform vec4 rotation;
uniform vec3 scale;
uniform mat3 parent;
uniform vec4 tint;
uniform vec4 base_colour;
#include "placed.glsl"
#include "studio.glsl"

out vec3 seen;
out vec3 facing;
out vec4 paint;
out vec2 place;
out vec2 metallic_roughness_place, normal_place, occlusion_place, emissive_place;

void main() {
    gl_Position = to_clip * vec4(placed(point), 1.0);
    seen = to_view * placed(point);
    facing = to_view * placed_normal(normal);
    paint = colour * tint * base_colour;
#ifdef STUDIO
    paint.rgb = to_linear(colour.rgb) * to_linear(tint.rgb) * to_linear(base_colour.rgb);
#endif
    place = uv;
    metallic_roughness_place = map_uvs[0];
    normal_place = map_uvs[1];
    occlusion_place = map_uvs[2];
    emissive_place = map_uvs[3];
}
