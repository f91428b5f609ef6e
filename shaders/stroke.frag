// Covers each pixel by its distance from the stroke, which gives smooth edges and round joins.
// A translucent stroke has no caps: they would overlap the next stroke's and show as beads.

uniform vec4 ink;
uniform float radius;

flat in vec4 ends;
out vec4 colour;

void main() {
    vec2 along = ends.zw - ends.xy;
    vec2 offset = gl_FragCoord.xy - ends.xy;
    float share = dot(offset, along) / max(dot(along, along), 1e-9);
    float cover = clamp(radius + 0.5 - length(offset - clamp(share, 0.0, 1.0) * along), 0.0, 1.0);
    if (ink.a < 1.0 && (share < 0.0 || share >= 1.0)) cover = 0.0;
    colour = vec4(ink.rgb, 1.0) * ink.a * cover;
}
