#version 330 core
layout(location = 0) in vec3 corner;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 face_place;  // x and y from -1 to 1, then the face's number
// These are the same for all of one cube.
layout(location = 3) in vec3 origin;
layout(location = 4) in vec4 rotation;
layout(location = 5) in vec3 scale;
layout(location = 6) in vec4 finish;  // the tint, then the glow
layout(location = 7) in mat3 parent;
#include "placed.glsl"

uniform mat4 to_clip;
uniform mat3 to_view;
uniform vec3 from_eye;
uniform vec3 face_colours[6];

flat out vec3 colour;
flat out float face;
flat out float glow;
out vec2 place;
flat out vec3 facing;
out vec3 seen;

void main() {
    gl_Position = to_clip * vec4(origin + placed(corner), 1.0);
    seen = to_view * (origin + placed(corner)) + from_eye;
    facing = to_view * placed_normal(normal);
#ifdef STUDIO
    facing *= dot(facing, to_view * placed(normal)) < 0.0 ? -1.0 : 1.0;
    float light = 1.0;
#else
    facing *= facing.z < 0.0 ? -1.0 : 1.0;
    float light = 0.62 + 0.42 * max(dot(facing, normalize(vec3(-0.35, 0.65, 0.67))), 0.0);
#endif
    face = face_place.z;
    colour = face_colours[int(face)] * light * finish.rgb;
    glow = finish.a;
    place = face_place.xy;
}
