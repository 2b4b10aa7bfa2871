// Lays a strip of the figures over the floor. One filtered sample is the mean of four of their pixels.

PASSED vec2 place;

#ifdef VERTEX
layout(location = 0) in vec2 corner;
layout(location = 1) in vec4 in_picture;
layout(location = 2) in vec4 on_layer;

void main() {
    bvec2 far = greaterThan(corner, vec2(0.0));
    place = mix(on_layer.xy, on_layer.zw, far);
    gl_Position = vec4(mix(in_picture.xy, in_picture.zw, far) * 2.0 - 1.0, 0.0, 1.0);
}
#else
uniform sampler2D figures;

void main() {
    pixel = textureLod(figures, place, 0.0);
}
#endif
