// A joint: a square that faces the camera, shaded and given depth as a sphere.

PASSED vec2 across;
flat PASSED vec4 seen;
flat PASSED vec4 tint;

#ifdef VERTEX
layout(location = 0) in vec2 corner;
layout(location = 1) in vec4 ball;
layout(location = 2) in vec4 colour;

void main() {
    across = corner.yx;
    seen = vec4((view * vec4(ball.xyz, 1.0)).xyz, ball.w);
    tint = colour;
    gl_Position = projection * vec4(seen.xyz + vec3(across * ball.w, 0.0), 1.0);
}
#else
void main() {
    float rest = 1.0 - dot(across, across);
    if (rest < 0.0) discard;
    vec3 normal = vec3(across, sqrt(rest));
    vec4 clip = projection * vec4(seen.xyz + normal * seen.w, 1.0);
    gl_FragDepth = 0.5 + 0.5 * clip.z / clip.w;
    pixel = stored(lit(tint, normal).rgb, 1.0);
}
#endif
