#version 330 core
// Projects each Gaussian to an ellipse, by Zwicker's EWA splatting, and puts a quad round it.

uniform usamplerBuffer order;    // the rows to draw, from far to near
uniform samplerBuffer shapes;    // three texels each: offset and opacity, scales, rotation
uniform samplerBuffer harmonics; // for each colour of each splat, `texels` of four terms
uniform float texels;
uniform float first_quad;        // where this call begins in `order`
uniform mat4 to_clip;
uniform vec2 screen;
uniform vec4 eye;                // homogeneous, in the scan's own axes
uniform float blur;              // the variance that is added on the screen, in pixels squared
uniform float antialiased;       // 1 if the blur is to leave each splat's mass as it was
uniform float least_mass;        // in a draft, lighter splats grow to this
uniform vec4 tint;

out vec2 place;                  // in standard deviations from the centre
flat out vec4 paint;
flat out float core;             // the share of the radius that is fully opaque

const float REACH = 3.0;
const float FLOOR = 0.011109;    // the Gaussian at REACH
const float DRAFT_OPACITY = 0.25; // a faint splat in a draft grows this dense before it widens
const float FAINTEST = 1.0 / 255.0;

mat3 matrix_of(vec4 q) {
    vec3 v = q.yzw;
    mat3 crossing = mat3(0.0, v.z, -v.y, -v.z, 0.0, v.x, v.y, -v.x, 0.0);
    return mat3(q.x * q.x - dot(v, v)) + 2.0 * (outerProduct(v, v) + q.x * crossing);
}

vec3 summed(int row, int texel, vec4 basis) {
    int count = int(texels), at = 3 * count * row + texel;
    return basis * mat3x4(
        texelFetch(harmonics, at),
        texelFetch(harmonics, at + count),
        texelFetch(harmonics, at + 2 * count));
}

// The real spherical harmonics up to degree 4, with the Condon-Shortley phase.
vec3 colour_of(int row, vec3 direction) {
    float x = direction.x, y = direction.y, z = direction.z;
    float zz = z * z;
    // The real and imaginary parts of (x + iy) to the powers 2, 3 and 4.
    float c2 = x * x - y * y, s2 = 2.0 * x * y;
    float c3 = x * c2 - y * s2, s3 = x * s2 + y * c2;
    float c4 = x * c3 - y * s3, s4 = x * s3 + y * c3;
    vec3 sum = 0.5 + summed(row, 0, vec4(0.2820948, 0.4886025 * vec3(-y, z, -x)));
    if (texels > 1.0) {
        float p31 = -0.4570458 * (5.0 * zz - 1.0);
        sum += summed(row, 1, vec4(
            0.5462742 * s2, -1.0925484 * y * z, 0.3153916 * (3.0 * zz - 1.0), -1.0925484 * x * z));
        sum += summed(row, 2, vec4(0.5462742 * c2, -0.5900436 * s3, 1.4453057 * z * s2, p31 * y));
        if (texels > 3.0) {
            sum += summed(row, 3, vec4(
                0.3731763 * z * (5.0 * zz - 3.0), p31 * x, 1.4453057 * z * c2, -0.5900436 * c3));
        }
    }
    if (texels > 4.0) {
        float p41 = -0.6690465 * z * (7.0 * zz - 3.0), p42 = 0.4730873 * (7.0 * zz - 1.0);
        float p40 = 0.1057855 * (zz * (35.0 * zz - 30.0) + 3.0), p43 = -1.7701308 * z;
        sum += summed(row, 4, vec4(0.6258357 * s4, p43 * s3, p42 * s2, p41 * y));
        sum += summed(row, 5, vec4(p40, p41 * x, p42 * c2, p43 * c3));
        sum += summed(row, 6, vec4(0.6258357 * c4, 0.0, 0.0, 0.0));
    }
    return max(sum, 0.0);
}

void main() {
    int row = int(texelFetch(order, int(first_quad) + gl_VertexID / 4).r);
    vec4 centre = texelFetch(shapes, 3 * row);
    vec4 scales = texelFetch(shapes, 3 * row + 1); // and the mass
    vec4 clip = to_clip * vec4(centre.xyz, 1.0);
    gl_Position = vec4(0.0, 0.0, 2.0, 1.0);
    place = vec2(0.0);
    paint = vec4(0.0);
    core = 0.0;
    if (clip.w <= 0.0 || abs(clip.z) > clip.w) return;

    // The Jacobian of the projection. Far outside the picture it would smear a splat across it.
    vec2 middle = clip.xy / clip.w, held = clamp(middle, -1.3, 1.3);
    mat4 rows = transpose(to_clip);
    mat3 axes = matrix_of(texelFetch(shapes, 3 * row + 2));
    vec3 sizes = scales.xyz;
    float opacity = centre.w, mass = least_mass * clip.w * clip.w;
    if (mass > scales.w) {
        // It grows equally along its two longer axes, so it stays flat but becomes no spear.
        vec3 longer = mix(vec3(0.1), vec3(1.0), greaterThanEqual(sizes, min(sizes.yzx, sizes.zxy)));
        float area = scales.w / max(opacity, 1e-9);
        opacity = max(opacity, min(mass / max(area, 1e-30), DRAFT_OPACITY));
        sizes = sqrt(sizes * sizes + longer * max(mass / opacity - area, 0.0));
    }
    vec3 across = (rows[0].xyz - held.x * rows[3].xyz) * axes * sizes * (0.5 * screen.x / clip.w);
    vec3 upward = (rows[1].xyz - held.y * rows[3].xyz) * axes * sizes * (0.5 * screen.y / clip.w);

    // The eigenvalues of the covariance. The smaller comes from the determinant, as a cross
    // product, since a difference would be lost to rounding for a thin splat.
    float a = dot(across, across), b = dot(across, upward), c = dot(upward, upward);
    vec3 area = cross(across, upward);
    float larger = 0.5 * (a + c) + length(vec2(0.5 * (a - c), b));
    vec2 sharp = vec2(larger, dot(area, area) / max(larger, 1e-20)), variances = sharp + blur;
    vec2 major = a > c ? vec2(larger - c, b) : vec2(b, larger - a);
    major = dot(major, major) > 1e-20 ? normalize(major) : vec2(1.0, 0.0);
    opacity *= tint.a;
    if (antialiased > 0.0) opacity *= sqrt(sharp.x * sharp.y / (variances.x * variances.y));
    if (opacity <= FAINTEST) return;

    // Merged splats can have an opacity above 1. They get a flat top that gives them that much more
    // mass, which is a quadratic in its radius. The constants are integrals of the Gaussian to REACH.
    core = sqrt(0.259551 + 0.539877 * max(opacity - 1.0, 0.0)) - sqrt(0.259551);
    opacity = min(opacity, 1.0);

    // As in other viewers, a splat that is larger than the picture shrinks, or it would fog it.
    vec2 deviations = sqrt(variances);
    deviations *= min(min(screen.x, screen.y) / (REACH * deviations.x), 1.0);
    // A faint splat fades out sooner, so its quad can be smaller.
    float reach = sqrt(max(-2.0 * log(FAINTEST / opacity + FLOOR), 0.0));
    reach = mix(reach, REACH, core);
    place = reach * (2.0 * vec2(gl_VertexID & 1, (gl_VertexID >> 1) & 1) - 1.0);
    vec2 pixels = mat2(major, -major.y, major.x) * (place * deviations);
    gl_Position = vec4(middle + 2.0 * pixels / screen, clip.z / clip.w, 1.0);
    paint = vec4(tint.rgb * colour_of(row, normalize(centre.xyz * eye.w - eye.xyz)), opacity);
}
