// The surface as one triangle strip for each row of cells. There are no vertex buffers: the
// vertex and instance numbers say where a vertex is, and the terrain texture how high.

uniform int cells;

out vec3 position;
out vec3 normal;
out float shade;
out float defined;

void main() {
    vec2 share = vec2(gl_VertexID / 2, gl_InstanceID + 1 - gl_VertexID % 2) / float(cells);
    vec4 here = terrain_at(share);
    defined = step(UNDEFINED / 2.0, here.x);
    position = world_at(share, here.x * defined);
    normal = vec3(-here.zw * extent.z / (2.0 * extent.xy), 1.0);
    shade = here.y;
    gl_Position = projection * vec4(position, 1.0);
}
