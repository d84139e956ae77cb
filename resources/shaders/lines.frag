#version 330 core
flat in vec4 tint;
noperspective in float across;
in vec3 place;

uniform float width;
uniform float opacity;
uniform float inverse_fade;

out vec4 pixel;

void main() {
    float cover = clamp(0.5 * (width + 1.0) - abs(across), 0.0, 1.0);
    float fade = 1.0 - smoothstep(0.15, 1.0, length(place) * inverse_fade);
    pixel = vec4(tint.rgb, tint.a * cover * fade * opacity);
}
