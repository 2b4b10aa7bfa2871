// A character or a set. It is lit at its vertices, which software OpenGL does much faster.

PASSED vec3 shade;
PASSED vec2 on_image;
PASSED float depth_sunk;
flat PASSED vec3 warning;

#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) in vec3 colour;
layout(location = 4) in vec4 slots;
layout(location = 5) in vec4 more_slots;
layout(location = 6) in vec4 weights;
layout(location = 7) in vec4 more_weights;
// Three texels for each slot, and 256 slots to a row.
uniform sampler2D matrices;
// The tint of what is below a level, and that level.
uniform vec4 sunk;

void main() {
    mat3x4 blended = mat3x4(0.0);
    vec4 slot = slots, weight = weights;
    for (int count = 0; count < 8 && weight.x > 0.0; count++) {
        ivec2 at = ivec2((int(slot.x) & 255) * 3, int(slot.x) >> 8);
        blended += weight.x * mat3x4(
            texelFetch(matrices, at, 0),
            texelFetch(matrices, at + ivec2(1, 0), 0),
            texelFetch(matrices, at + ivec2(2, 0), 0));
        slot = count == 3 ? more_slots : slot.yzwx;
        weight = count == 3 ? more_weights : weight.yzwx;
    }
    vec3 place = vec4(position, 1.0) * blended;
    vec3 facing = mat3(view) * (vec4(normal, 0.0) * blended);
    facing /= max(length(facing), 1e-20);
    shade = lit(vec4(colour, 1.0), facing).rgb;
    on_image = uv;
    depth_sunk = max(sunk.w - place.y, -1e6);
    warning = lit(vec4(sunk.rgb, 1.0), facing).rgb;
    gl_Position = projection * view * vec4(place, 1.0);
}
#else
uniform sampler2D image;

void main() {
    vec3 colour = shade;
#ifdef TEXTURED
    colour *= texture(image, on_image).rgb;
#endif
    pixel = stored(depth_sunk > 0.0 ? warning : colour, 1.0);
}
#endif
