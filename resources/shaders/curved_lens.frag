#version 330 core
// Fills the pixels of a fisheye or panoramic picture whose rays pass through one face of a cube map.
uniform sampler2D face;
uniform mat3 to_face;  // from the camera's axes to those of the face's view
uniform float face_half_height;
uniform vec2 half_angles;
uniform float is_fisheye;

in vec2 place;
out vec4 pixel;

const float HALF_TURN = 3.14159265;

void main() {
    vec2 angles = place * half_angles;
    vec3 ray = vec3(sin(angles.x) * cos(angles.y), sin(angles.y), -cos(angles.x) * cos(angles.y));
    if (is_fisheye > 0.5) {
        float off_axis = max(length(angles), 1e-6);
        if (off_axis > HALF_TURN) {
            pixel = vec4(0.0, 0.0, 0.0, 1.0);
            return;
        }
        ray = vec3(sin(off_axis) * angles / off_axis, -cos(off_axis));
    }
    ray = to_face * ray;
    if (max(abs(ray.x), abs(ray.y)) > -1.0001 * ray.z) discard;
    pixel = texture(face, 0.5 - 0.5 * ray.xy / (ray.z * face_half_height));
}
