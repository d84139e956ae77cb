#version 330 core
in vec3 seen;
in vec3 facing;
in vec4 paint;
in vec2 place;

uniform sampler2D picture;
uniform vec4 tint;
uniform float glow;

out vec4 pixel;

void main() {
    vec3 flat_normal = cross(dFdx(seen), dFdy(seen));
    vec3 normal = dot(facing, facing) > 0.01 ? facing : flat_normal;
    // Both sides of a surface are lit, as scans and sets are often open.
    normal *= (dot(normal, flat_normal) < 0.0 ? -1.0 : 1.0) / max(length(normal), 1e-30);
    float light = 0.42 + 0.58 * max(dot(normal, normalize(vec3(-0.35, 0.65, 0.67))), 0.0);
    vec3 colour = paint.rgb * texture(picture, place).rgb * tint.rgb;
    pixel = vec4(colour * light + glow, tint.a);
}
