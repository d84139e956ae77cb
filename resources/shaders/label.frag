#version 330 core
in vec2 within;

uniform sampler2D ink;
uniform vec4 tint;

out vec4 pixel;

void main() {
    pixel = vec4(tint.rgb, tint.a * texture(ink, within).r);
}
