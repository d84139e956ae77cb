#version 330 core
layout(location = 0) in vec3 near_corner;  // of the faces +X, +Y and +Z
layout(location = 1) in vec3 near_normal;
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
uniform float winding;  // -1 for cubes that are mirrored, or else 1

flat out vec3 colour;
flat out float face;
flat out float glow;
out vec2 place;
flat out vec3 facing;
out vec3 seen;

// Of two opposite faces only one can be seen: the one that runs anticlockwise on the screen.
bool shows_opposite() {
    vec3 centre = (to_clip * vec4(origin, 1.0)).xyw;
    vec3 across = (to_clip * vec4(placed(near_normal.zxy), 0.0)).xyw;
    vec3 along = (to_clip * vec4(placed(near_normal.yzx), 0.0)).xyw;
    return winding * dot(centre, cross(across, along)) < 0.0;
}

void main() {
    bool opposite = shows_opposite();
    vec3 half_turn = near_normal.y > 0.0 ? vec3(1.0, -1.0, -1.0) : vec3(-1.0, 1.0, -1.0);
    vec3 corner = opposite ? half_turn * near_corner : near_corner;
    vec3 normal = opposite ? -near_normal : near_normal;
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
    face = face_place.z + float(opposite);
    colour = face_colours[int(face)] * light * finish.rgb;
    glow = finish.a;
    place = face_place.xy;
}
