// Lays the figures over the floor. One filtered sample is the mean of four of their pixels.

PASSED vec2 place;

#ifdef VERTEX
layout(location = 0) in vec2 corner;

void main() {
    place = corner * 0.5 + 0.5;
    gl_Position = vec4(corner, 0.0, 1.0);
}
#else
uniform sampler2D figures;

void main() {
    pixel = textureLod(figures, place, 0.0);
}
#endif
