// A head, with a dark visor that shows where it looks.

PASSED vec3 on_head;
PASSED vec3 seen_normal;
flat PASSED vec4 tint;

#ifdef VERTEX
void main() {
    gl_Position = projection * placed(seen_normal);
    on_head = position;
    tint = colour;
}
#else
void main() {
    float outside = length(vec2(max(0.62 - on_head.z, 0.0) * 0.55, on_head.y - 0.08)) - 0.17;
    vec3 colour = tint.rgb * mix(0.24, 1.0, smoothstep(-0.01, 0.01, outside));
    vec4 shade = lit(vec4(colour, tint.a), normalize(seen_normal));
    pixel = stored(shade.rgb, shade.a);
}
#endif
