#version 330 core
in vec3 seen;
#include "studio.glsl"

out vec4 pixel;

// The ground shows only by its shadows, so it suits any background.
void main() {
    pixel = vec4(0.0, 0.0, 0.0, 0.3 * (1.0 - unshadowed(seen, vec3(0.0))));
}
