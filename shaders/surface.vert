// The surface as one triangle strip for each row of cells. There are no vertex buffers: the
// vertex and instance numbers say where a vertex is, and the terrain texture how high.
// Its colour map and the soft light from over the viewer's left shoulder vary slowly, so they are
// worked out here and not for each pixel.

uniform int cells;
uniform vec4 low, middle, high;
uniform float bands;
uniform vec3 light;

out vec3 lit;
out float level;   // in contour intervals
out float height;  // far below the box outside the domain

void main() {
    vec2 share = vec2(gl_VertexID / 2, gl_InstanceID + 1 - gl_VertexID % 2) / float(cells);
    vec4 here = terrain_at(share);
    bool defined = here.x > UNDEFINED / 2.0;
    vec3 position = world_at(share, defined ? here.x : 0.0);
    gl_Position = projection * vec4(position, 1.0);
    height = defined ? here.x : -1000.0;
    level = here.y * bands;

    float t = 2.0 * clamp(here.y, 0.0, 1.0);
    vec3 base = t < 1.0 ? mix(low.rgb, middle.rgb, t) : mix(middle.rgb, high.rgb, t - 1.0);
    vec3 view = normalize(eye - position);
    vec3 normal = normalize(vec3(-here.zw * extent.z / (2.0 * extent.xy), 1.0));
    // The underside is lit as its own face. The turn is gradual, or it would show the mesh.
    float side = clamp(1.0 + 12.0 * dot(normal, view), -1.0, 1.0);
    float diffuse = 0.5 + 0.5 * side * dot(normal, light);
    float gloss = pow(max(side * dot(normal, normalize(light + view)), 0.0), 24.0);
    vec3 shadow = vec3(0.60, 0.66, 0.73);
    lit = base * mix(shadow, vec3(1.0), diffuse) + 0.035 * gloss;
}
