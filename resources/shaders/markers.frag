#version 330 core
flat in vec4 tint;
flat in int form;
in vec2 offset;

uniform float size;
uniform float pixel_ratio;
uniform vec4 outline;
uniform float opacity;

out vec4 pixel;

// Pixels outside the shape, numbered as in theme.Shape.
float outside(vec2 p, float radius) {
    vec2 a = abs(p);
    if (form == 0) return max(abs(a.x - a.y) * 0.707 - 0.26 * radius, (a.x + a.y) * 0.707 - 1.15 * radius);
    if (form == 1) return max(a.x * 0.866 + p.y * 0.5, -p.y) - 0.62 * radius;
    if (form == 2) return (a.x + a.y) * 0.707 - 0.8 * radius;
    if (form == 3) return max(a.x, a.y) - 0.8 * radius;
    if (form == 4) return length(p) - 0.9 * radius;
    return abs(length(p) - radius + pixel_ratio) - 0.85 * pixel_ratio;
}

void main() {
    float distance_out = outside(offset, 0.5 * size);
    float fill = clamp(0.5 - distance_out, 0.0, 1.0);
    float rim = clamp(0.5 + pixel_ratio - distance_out, 0.0, 1.0) * outline.a;
    float cover = fill + rim * (1.0 - fill);
    pixel = vec4(mix(outline.rgb, tint.rgb, fill / max(cover, 1e-6)), cover * tint.a * opacity);
}
