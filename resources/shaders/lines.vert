#version 330 core
// Each line is a quad on the screen, a pixel wider than the line so that its edges can fade.
layout(location = 0) in vec3 start;
layout(location = 1) in vec3 end;
layout(location = 2) in vec4 colour;

uniform mat4 to_clip;
uniform vec2 screen;
uniform float width;
uniform float lift;

flat out vec4 tint;
noperspective out float across;
out vec3 place;

void main() {
    vec3 a = start, b = end;
    vec4 p = to_clip * vec4(a, 1.0), q = to_clip * vec4(b, 1.0);
    // Cut at the near plane first: behind the eye a point has no place on the screen.
    float p_inside = p.z + p.w, q_inside = q.z + q.w;
    float cut = p_inside / (p_inside - q_inside);
    if (p_inside < 0.0 && q_inside > 0.0) { a = mix(a, b, cut); p = mix(p, q, cut); }
    if (q_inside < 0.0 && p_inside > 0.0) { b = mix(a, b, cut); q = mix(p, q, cut); }

    vec2 run = (q.xy / q.w - p.xy / p.w) * screen;
    vec2 normal = vec2(-run.y, run.x) / max(length(run), 1e-9);
    bool far_end = gl_VertexID > 1;
    across = (gl_VertexID % 2 == 0 ? -0.5 : 0.5) * (width + 1.0);
    gl_Position = far_end ? q : p;
    gl_Position.xy += normal * across * 2.0 / screen * gl_Position.w;
    gl_Position.z -= lift;
    place = far_end ? b : a;
    tint = colour;
}
