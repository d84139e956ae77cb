#version 330 core
flat in vec3 colour;
flat in float face;
flat in float glow;
in vec2 place;
flat in vec3 facing;
in vec3 seen;

uniform sampler2D names;  // the six faces' names, side by side
uniform float opacity;
#include "studio.glsl"

out vec4 pixel;

void main() {
    vec2 within = vec2(0.5 + 0.5 * place.x, 0.5 - 0.5 * place.y);
    float ink = texture(names, vec2((face + within.x) / 6.0, within.y)).r;
    float bevel = smoothstep(0.86, 0.94, max(abs(place.x), abs(place.y)));
    vec3 paint = colour * (1.0 - 0.72 * ink) * (1.0 - 0.14 * bevel);
#ifdef STUDIO
    paint = lit(seen, facing, to_linear(paint), 0.0, 0.7, 1.0, vec3(0.0));
#endif
    pixel = vec4(paint + glow, opacity);
}
