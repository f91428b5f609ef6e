// A small picture, such as a ball or a label, facing the viewer and turned about its centre.

uniform vec2 viewport, centre, size;
uniform float angle;

out vec2 place;

void main() {
    place = vec2(gl_VertexID % 2, gl_VertexID / 2);
    mat2 turn = mat2(cos(angle), sin(angle), -sin(angle), cos(angle));
    vec2 pixel = centre + turn * ((place - 0.5) * size);
    gl_Position = vec4((2.0 * pixel / viewport - 1.0) * vec2(1, -1), 0.0, 1.0);
}
