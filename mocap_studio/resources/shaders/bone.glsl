// Each face of a bone is flat, so it is lit once.

flat PASSED vec4 shade;

#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in mat3 axes;
layout(location = 5) in vec3 origin;
layout(location = 6) in vec4 colour;

void main() {
    vec3 seen_normal;
    gl_Position = projection * placed(position, normal, axes, origin, seen_normal);
    shade = lit(colour, seen_normal);
}
#else
void main() {
    pixel = stored(shade.rgb, shade.a);
}
#endif
