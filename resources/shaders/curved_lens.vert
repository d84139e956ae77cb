#version 330 core
out vec2 place;  // from -1 to 1 across the picture

// One triangle that covers the screen.
void main() {
    place = vec2(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1);
    gl_Position = vec4(place, 0.0, 1.0);
}
