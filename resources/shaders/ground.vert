#version 330 core
uniform mat4 to_clip;
uniform mat3 to_view;
uniform vec3 corners[4];  // from the eye

out vec3 seen;

void main() {
    gl_Position = to_clip * vec4(corners[gl_VertexID], 1.0);
    seen = to_view * corners[gl_VertexID];
}
