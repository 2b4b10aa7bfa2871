// The shadow of a capsule, which grows softer and fainter with its height above the floor.

PASSED vec2 place;
flat PASSED float span;
flat PASSED vec2 reaches;
flat PASSED vec2 depths;

#ifdef VERTEX
layout(location = 0) in vec2 corner;
layout(location = 1) in vec4 start;
layout(location = 2) in vec4 end;

void main() {
    vec2 heights = max(vec2(start.y, end.y), 0.0);
    vec2 from = start.xz + shadow_slant * heights.x;
    vec2 along = end.xz + shadow_slant * heights.y - from;
    span = length(along);
    along = span > 1e-4 ? along / span : vec2(1.0, 0.0);
    reaches = vec2(start.w, end.w);
    depths = 0.46 / (1.0 + 0.075 * heights / reaches);
    float reach = max(start.w, end.w);
    place = vec2(corner.x < 0.0 ? -reach : span + reach, corner.y * reach);
    vec2 ground = from + along * place.x + vec2(-along.y, along.x) * place.y;
    gl_Position = projection * view * vec4(ground.x, 0.0, ground.y, 1.0);
}
#else
void main() {
    float share = clamp(place.x / max(span, 1e-4), 0.0, 1.0);
    float away = length(place - vec2(share * span, 0.0)) / mix(reaches.x, reaches.y, share);
    pixel = vec4(0.0, 0.0, 0.0, mix(depths.x, depths.y, share) * (1.0 - smoothstep(0.0, 1.0, away)));
}
#endif
