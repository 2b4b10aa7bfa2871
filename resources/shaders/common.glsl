// Precedes every shader. Lengths are in centimetres, and colours leave premultiplied.

layout(std140) uniform Settings {
    mat4 view;
    mat4 projection;
    mat4 screen_to_grid;
    vec4 sky_colour;
    vec4 floor_colour;
    vec4 line_colour;
    vec4 first_axis_colour;
    vec4 second_axis_colour;
    vec2 grid_centre;
    float grid_fade;
    float pixel_ratio;
    vec2 shadow_slant;
};

#ifdef VERTEX
#define PASSED out
#else
#define PASSED in
out vec4 pixel;

// The order of a QImage's bytes, which spares a conversion when the picture is read.
vec4 stored(vec3 colour, float opacity) {
    return vec4(colour.bgr * opacity, opacity);
}
#endif

// Studio lights that travel with the camera: a key from the upper left, a cool fill, and a rim.
vec4 lit(vec4 colour, vec3 normal) {
    float key = max(dot(normal, vec3(-0.48, 0.62, 0.62)), 0.0);
    float fill = max(dot(normal, vec3(0.8, -0.1, 0.59)), 0.0);
    float edge = 1.0 - abs(normal.z);
    float gloss = max(dot(normal, vec3(-0.267, 0.344, 0.9)), 0.0);
    gloss *= gloss; gloss *= gloss; gloss *= gloss; gloss *= gloss; gloss *= gloss;
    vec3 light = 0.17 + 0.06 * normal.y + key * vec3(0.92, 0.9, 0.86) + fill * vec3(0.2, 0.23, 0.28);
    vec3 shade = sqrt(colour.rgb * colour.rgb * light + 0.16 * gloss + 0.07 * edge * edge * edge);
    // What is translucent is flatter, and densest at its outline, like glass.
    return colour.a < 1.0 ? vec4(mix(shade, colour.rgb, 0.55), colour.a * (0.7 + 0.6 * edge)) : vec4(shade, 1.0);
}
