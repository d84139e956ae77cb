#version 330 core
in vec2 place;
flat in vec4 paint;
flat in float core;

out vec4 colour;

// Less its value at three standard deviations, the Gaussian ends there without a rim.
const float FLOOR = 0.011109;

void main() {
    float radius = max(length(place) - 3.0 * core, 0.0) / (1.0 - core);
    float alpha = min(paint.a * (exp(-0.5 * radius * radius) - FLOOR), 0.99);
    colour = vec4(paint.rgb, 1.0) * (alpha < 1.0 / 255.0 ? 0.0 : alpha);
}
