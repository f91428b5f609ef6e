// Hairline contours over the lit surface.
// A contour is where the level is a whole number and a half; fwidth makes it a pixel wide.

uniform vec4 contour;

in vec3 lit;
in float level;
in float height;
out vec4 colour;

void main() {
    if (abs(height - 0.5) > 0.55) discard;  // no domain, or a pole

    float spacing = max(fwidth(level), 1e-6);
    float line = 1.0 - smoothstep(0.2, 0.9, abs(fract(level) - 0.5) / spacing);
    line *= 1.0 - smoothstep(0.25, 0.6, spacing);  // crowded contours would only shimmer
    colour = vec4(mix(lit, 0.92 * contour.rgb, 0.45 * line), 1.0);
}
