// Shared by the surface and its trails, so that a trail lies exactly on what is drawn.
//
// share    a place on the landscape, from (0, 0) to (1, 1)
// terrain  for each sample: height from 0 to 1, shade, and the height's slope along x and y
// extent   the landscape's box in the world: half its width, half its depth, and its height

uniform sampler2D terrain;
uniform vec3 extent;
uniform mat4 projection;
uniform vec3 eye;

const float UNDEFINED = -8.0;  // the height of a sample outside the formula's domain

vec4 terrain_at(vec2 share) {
    vec2 size = vec2(textureSize(terrain, 0));
    return textureLod(terrain, (clamp(share, 0.0, 1.0) * (size - 1.0) + 0.5) / size, 0.0);
}

vec3 world_at(vec2 share, float height) {
    return vec3((2.0 * share - 1.0) * extent.xy, height * extent.z);
}
