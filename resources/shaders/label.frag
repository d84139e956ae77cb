#version 330 core
in vec2 within;

uniform sampler2D ink;
uniform vec4 tint;
uniform vec4 halo;

out vec4 pixel;

void main() {
    float text = tint.a * texture(ink, within).r;
    float behind = halo.a * min(5.0 * textureLod(ink, within, 2.0).r, 1.0) * (1.0 - text);
    pixel = vec4(mix(halo.rgb, tint.rgb, text / max(text + behind, 1e-6)), text + behind);
}
