// A colour map, hairline contours, and soft light from over the viewer's left shoulder.
// A contour is where shade * bands is a whole number and a half; fwidth makes it a pixel wide.

uniform vec4 low, middle, high, contour;
uniform float bands;
uniform vec3 light;

in vec3 position;
in vec3 normal;
in float shade;
in float defined;
out vec4 colour;

void main() {
    float height = position.z / extent.z;
    if (defined < 0.999 || height > 1.05 || height < -0.05) discard;  // no domain, or a pole

    float t = 2.0 * clamp(shade, 0.0, 1.0);
    vec3 base = t < 1.0 ? mix(low.rgb, middle.rgb, t) : mix(middle.rgb, high.rgb, t - 1.0);

    float level = shade * bands;
    float spacing = max(fwidth(level), 1e-6);
    float line = 1.0 - smoothstep(0.2, 0.9, abs(fract(level) - 0.5) / spacing);
    line *= 1.0 - smoothstep(0.25, 0.6, spacing);  // crowded contours would only shimmer
    base = mix(base, contour.rgb, 0.45 * line);

    vec3 facing = normalize(gl_FrontFacing ? normal : -normal);
    float diffuse = 0.5 + 0.5 * dot(facing, light);
    float gloss = pow(max(dot(facing, normalize(light + normalize(eye - position))), 0.0), 24.0);
    vec3 shadow = vec3(0.60, 0.66, 0.73);
    colour = vec4(base * mix(shadow, vec3(1.0), diffuse) + 0.035 * gloss, 1.0);
}
