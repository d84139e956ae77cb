#version 330 core
layout(location = 0) in vec3 corner;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 face_place;  // x and y from -1 to 1, then the face's number

uniform mat4 to_clip;
uniform vec4 rotation;  // w, x, y, z
uniform vec3 scale;
uniform mat3 parent;
uniform mat3 to_view;
uniform vec3 face_colours[6];

flat out vec3 colour;
flat out float face;
out vec2 place;

// q v q^-1, multiplied out.
vec3 turned(vec4 q, vec3 v) {
    vec3 twice = 2.0 * cross(q.yzw, v);
    return v + q.x * twice + cross(q.yzw, twice);
}

void main() {
    gl_Position = to_clip * vec4(parent * turned(rotation, scale * corner), 1.0);
    // Normals follow the cofactors, which stay right under shear.
    mat3 cofactors = mat3(cross(parent[1], parent[2]), cross(parent[2], parent[0]), cross(parent[0], parent[1]));
    vec3 facing = to_view * cofactors * turned(rotation, normal);
    facing *= (facing.z < 0.0 ? -1.0 : 1.0) / max(length(facing), 1e-30);
    float light = 0.62 + 0.42 * max(dot(facing, normalize(vec3(-0.35, 0.65, 0.67))), 0.0);
    face = face_place.z;
    colour = face_colours[int(face)] * light;
    place = face_place.xy;
}
