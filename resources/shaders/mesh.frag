#version 330 core
in vec3 seen;  // from the mesh's own origin or one nearby, which keeps its derivatives exact
in vec3 facing;
in vec4 paint;
in vec2 place;
in vec2 height;  // in the picture, as a numerator and a denominator
in vec2 metallic_roughness_place, normal_place, occlusion_place, emissive_place;

uniform sampler2D picture, metallic_roughness_map, normal_map, occlusion_map, emissive_map;
uniform vec3 from_eye;  // to that origin
#ifdef POOLED
flat in vec4 factors;
flat in vec3 emissive;
#else
uniform vec4 factors;  // metalness, roughness, the normal map's scale and occlusion's strength
uniform vec3 emissive;
#endif
uniform vec4 tint;
uniform float cutoff;
#if defined(COPIES) || defined(POOLED)
flat in float glow;
#else
uniform float glow;
#endif
#include "studio.glsl"

out vec4 pixel;

// Mesa can keep the sign of `dFdy` from a framebuffer when it goes on to draw into the window.
float upwards() {
    return dFdy(height.x / height.y) < 0.0 ? -1.0 : 1.0;
}

// The tangents come from how the map's coordinates change across the screen, after Schueler.
vec3 bumped(vec3 normal) {
    vec3 a = cross(dFdy(seen), normal), b = cross(normal, dFdx(seen));
    vec2 across = dFdx(normal_place), down = dFdy(normal_place);
    // The map's green points up the picture, which is against its coordinates.
    vec3 right = a * across.x + b * down.x, top = -(a * across.y + b * down.y);
    vec3 bump = texture(normal_map, normal_place).xyz * 2.0 - 1.0;
    bump.xy *= factors.z * upwards();
    vec3 tangent = right / max(length(right), 1e-30), bitangent = top / max(length(top), 1e-30);
    return normalize(tangent * bump.x + bitangent * bump.y + normal * max(bump.z, 1e-3));
}

vec3 in_studio(vec3 colour, vec3 normal) {
    vec2 finish = factors.xy;
    float occlusion = 1.0;
    vec3 emitted = emissive;
#ifdef METALLIC_ROUGHNESS_MAP
    finish *= texture(metallic_roughness_map, metallic_roughness_place).bg;
#endif
#ifdef NORMAL_MAP
    normal = bumped(normal);
#endif
#ifdef OCCLUSION_MAP
    occlusion = mix(1.0, texture(occlusion_map, occlusion_place).r, factors.w);
#endif
#ifdef EMISSIVE_MAP
    emitted *= to_linear(texture(emissive_map, emissive_place).rgb);
#endif
    return lit(seen + from_eye, normal, colour, finish.x, finish.y, occlusion, emitted);
}

void main() {
    vec3 flat_normal = cross(dFdx(seen), dFdy(seen)) * upwards();
    vec3 normal = dot(facing, facing) > 0.01 ? facing : flat_normal;
    // Both sides of a surface are lit, as scans and sets are often open.
    normal *= (dot(normal, flat_normal) < 0.0 ? -1.0 : 1.0) / max(length(normal), 1e-30);
    pixel = paint;
#if defined(PICTURE) && defined(STUDIO)
    vec4 texel = texture(picture, place);
    pixel *= vec4(to_linear(texel.rgb), texel.a);
#elif defined(PICTURE)
    pixel *= texture(picture, place);
#endif

#if defined(UNLIT)
    pixel.rgb = to_srgb(pixel.rgb * exposure);
#elif defined(STUDIO)
    pixel.rgb = in_studio(pixel.rgb, normal);
#else
    pixel.rgb *= 0.42 + 0.58 * max(dot(normal, normalize(vec3(-0.35, 0.65, 0.67))), 0.0);
#endif
    pixel.rgb += glow;
#ifdef CUTOFF
    if (pixel.a < cutoff * tint.a) discard;
    pixel.a = tint.a;
#endif
}
