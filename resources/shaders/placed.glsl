// How an object stands, by a `rotation` (w, x, y, z), a `scale` and a `parent` declared before.

// q v q^-1, multiplied out.
vec3 turned(vec4 q, vec3 v) {
    vec3 twice = 2.0 * cross(q.yzw, v);
    return v + q.x * twice + cross(q.yzw, twice);
}

vec3 placed(vec3 point) {
    return parent * turned(rotation, scale * point);
}

// Normals follow the cofactors, which stay right under shear. Their length and sign mean nothing.
vec3 placed_normal(vec3 normal) {
    mat3 cofactors = mat3(cross(parent[1], parent[2]), cross(parent[2], parent[0]), cross(parent[0], parent[1]));
    vec3 facing = cofactors * turned(rotation, normal * scale.yzx * scale.zxy);
    return facing / max(length(facing), 1e-30);
}
