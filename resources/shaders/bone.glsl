// Each face of a bone is flat, so it is lit once.

flat PASSED vec4 shade;

#ifdef VERTEX
void main() {
    vec3 seen_normal;
    gl_Position = projection * placed(seen_normal);
    shade = lit(colour, seen_normal);
}
#else
void main() {
    pixel = stored(shade.rgb, shade.a);
}
#endif
