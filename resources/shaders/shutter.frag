#version 330 core
uniform sampler2D picture;
uniform float weight;
uniform float gamma;

out vec4 pixel;

void main() {
    vec4 texel = texelFetch(picture, ivec2(gl_FragCoord.xy), 0);
    pixel = weight * vec4(pow(texel.rgb, vec3(gamma)), texel.a);
}
