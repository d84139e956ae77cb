// The studio look: glTF's metallic-roughness model under a sky, a key light and a soft box at the
// eye, through the Khronos PBR Neutral tone map. Vectors are in the view's axes, from the eye.
// The lights' levels are chosen so that a white surface which faces the eye is white from any side.
uniform vec3 up;
uniform vec3 key;  // towards the key light
uniform float exposure;  // a factor
uniform float parallel;  // 1 in an orthographic view

const float PI = 3.14159265;
const float GROUND = 0.30, SKY = 0.62, KEY = 0.62, FILL = 0.68;

vec3 to_linear(vec3 srgb) {
    return mix(srgb / 12.92, pow((srgb + 0.055) / 1.055, vec3(2.4)), step(0.04045, srgb));
}

vec3 to_srgb(vec3 light) {
    return mix(light * 12.92, 1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, light));
}

#ifdef SHADOWS
uniform sampler2DShadow shadow_map;
uniform mat4 to_shadow;
uniform float shadow_texel;  // in the world

// How much of the key light reaches a point, by percentage-closer filtering.
float unshadowed(vec3 point, vec3 normal) {
    // Off the surface by more than the filter's reach, so that it does not shade itself.
    vec3 place = (to_shadow * vec4(point + 3.0 * shadow_texel * normal, 1.0)).xyz;
    float texel = 1.0 / float(textureSize(shadow_map, 0).x), sum = 0.0;
    const vec2 taps[4] = vec2[](vec2(1.2, 0.4), vec2(-0.4, 1.2), vec2(-1.2, -0.4), vec2(0.4, -1.2));
    for (int tap = 0; tap < 4; tap++)
        sum += texture(shadow_map, vec3(place.xy + taps[tap] * texel, min(place.z, 1.0)));
    return sum / 4.0;
}
#else
float unshadowed(vec3 point, vec3 normal) {
    return 1.0;
}
#endif

// Colours below 0.76 come out as they are, less the 0.04 that any surface reflects.
vec3 tone_mapped(vec3 light) {
    float least = min(light.r, min(light.g, light.b));
    light -= least < 0.08 ? least - 6.25 * least * least : 0.04;
    float peak = max(light.r, max(light.g, light.b));
    if (peak < 0.76) return light;
    float squeezed = 1.0 - 0.0576 / (peak - 0.52);
    // Only a highlight fades to white. The standard curve would also pale a fully lit colour.
    float kept = 1.0 / (0.15 * max(peak - GROUND - SKY - FILL, 0.0) + 1.0);
    return mix(vec3(squeezed), light * squeezed / peak, kept);
}

// A surface's colour on the screen. `colour` and `emitted` are in linear light.
vec3 lit(vec3 point, vec3 normal, vec3 colour, float metallic, float roughness, float occlusion, vec3 emitted) {
    vec3 eye = normalize(mix(-point, vec3(0.0, 0.0, 1.0), parallel));
    float facing = clamp(dot(normal, eye), 1e-3, 1.0), towards_key = max(dot(normal, key), 0.0);
    float direct = KEY * towards_key * unshadowed(point, normal);
    float diffused = (mix(GROUND, SKY, 0.5 + 0.5 * dot(normal, up)) + FILL * facing) * occlusion;

    // A polished surface mirrors the horizon and the soft box. A rough one blurs them away.
    vec3 mirrored = reflect(-eye, normal);
    float blur = 0.06 + roughness;
    float surroundings = mix(0.5 * GROUND, 1.4 * SKY, smoothstep(-blur, blur, dot(mirrored, up)));
    surroundings += FILL * smoothstep(0.8 - blur, 0.9, dot(mirrored, eye));
    float reflected = mix(surroundings * occlusion, diffused, roughness);

    // The key light's highlight: the GGX distribution, widened as the light is not a point.
    float width = max(roughness * roughness, 0.04), halfway = max(dot(normal, normalize(eye + key)), 0.0);
    float spread = width / (halfway * halfway * (width * width - 1.0) + 1.0);
    float visible = 0.5 / mix(2.0 * facing * towards_key + 1e-4, facing + towards_key, width);
    reflected += direct * mix(spread * spread * visible, 1.0, width);

    // Schlick's Fresnel term, which roughness weakens. What is not reflected is diffused.
    // Under these lights, 0.03 gives the 0.04 of reflection that the tone map takes off.
    vec3 head_on = mix(vec3(0.03), colour, metallic);
    vec3 share = head_on + (max(vec3(1.0 - roughness), head_on) - head_on) * pow(1.0 - facing, 5.0);
    vec3 light = share * reflected + (1.0 - share) * (1.0 - metallic) * colour * (diffused + direct);
    return to_srgb(tone_mapped((light + emitted) * exposure));
}
