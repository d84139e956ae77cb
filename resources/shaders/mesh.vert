#version 330 core
layout(location = 0) in vec3 point;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 colour;
layout(location = 3) in vec2 uv;
layout(location = 4) in vec2 map_uvs[4];

uniform mat4 to_clip;
uniform mat3 to_view;
#if defined(POOLED)
layout(location = 8) in float piece;
uniform samplerBuffer pieces;  // ten texels for each
vec3 origin, scale;
vec4 rotation, finish, base_colour;
mat3 parent;
flat out float glow;
flat out vec4 factors;
flat out vec3 emissive;

vec4 texel(int number) {
    return texelFetch(pieces, 10 * int(piece) + number);
}

void look_up_piece() {
    origin = texel(0).xyz;
    rotation = texel(1);
    scale = texel(2).xyz;
    finish = texel(3);
    parent = mat3(texel(4).xyz, texel(5).xyz, texel(6).xyz);
    base_colour = texel(7);
    factors = texel(8);
    emissive = texel(9).xyz;
}
#elif defined(COPIES)
layout(location = 8) in vec3 origin;
layout(location = 9) in vec4 rotation;
layout(location = 10) in vec3 scale;
layout(location = 11) in vec4 finish;  // its own tint, then its glow
layout(location = 12) in mat3 parent;
flat out float glow;
#else
const vec3 origin = vec3(0.0);
const vec4 finish = vec4(1.0);
uniform vec4 rotation;
uniform vec3 scale;
uniform mat3 parent;
#endif
uniform vec4 tint;
#ifndef POOLED
uniform vec4 base_colour;
#endif
#include "placed.glsl"
#include "studio.glsl"

out vec3 seen;
out vec3 facing;
out vec4 paint;
out vec2 place;
out vec2 height;
out vec2 metallic_roughness_place, normal_place, occlusion_place, emissive_place;

void main() {
#ifdef POOLED
    look_up_piece();
#endif
    gl_Position = to_clip * vec4(origin + placed(point), 1.0);
    height = gl_Position.yw;
    seen = to_view * (origin + placed(point));
    facing = to_view * placed_normal(normal);
    paint = colour * tint * vec4(finish.rgb, 1.0) * base_colour;
#ifdef STUDIO
    paint.rgb = to_linear(colour.rgb) * to_linear(tint.rgb * finish.rgb) * to_linear(base_colour.rgb);
#endif
#if defined(COPIES) || defined(POOLED)
    glow = finish.a;
#endif
    place = uv;
    metallic_roughness_place = map_uvs[0];
    normal_place = map_uvs[1];
    occlusion_place = map_uvs[2];
    emissive_place = map_uvs[3];
}
