// The sky, and a grid that fades into it away from the camera's target. Its unit is a cell of the strong lines.

PASSED vec3 ray;
// Software OpenGL reads these faster than it reads uniforms.
flat PASSED vec3 sky, ground, ink, first_axis, second_axis;
flat PASSED vec2 centre;
flat PASSED float fade, ratio;

#ifdef VERTEX
layout(location = 0) in vec2 corner;

void main() {
    ray = mat3(screen_to_grid) * vec3(corner, 1.0);
    sky = sky_colour.rgb;
    ground = floor_colour.rgb;
    ink = line_colour.rgb;
    first_axis = first_axis_colour.rgb;
    second_axis = second_axis_colour.rgb;
    centre = grid_centre;
    fade = grid_fade;
    ratio = pixel_ratio;
    gl_Position = vec4(corner, 0.0, 1.0);
}
#else
// How much of this pixel lines cover. They vanish as they crowd, before they can shimmer.
float lines(vec2 cells, vec2 spacing) {
    vec2 cover = (1.0 - abs(cells - roundEven(cells)) * spacing) * clamp(spacing * 0.09 - 0.3, 0.0, 1.0);
    return max(max(cover.x, cover.y), 0.0);
}

void main() {
    vec2 cells = ray.xy * (1.0 / max(ray.z, 1e-12));
    vec2 spacing = 1.0 / max(fwidth(cells) * ratio, 1e-9);
    vec2 away = (cells - centre) * fade;
    float near = max(1.0 - dot(away, away), 0.0);
    near *= near;
    float line = max(0.34 * lines(cells, spacing), 0.085 * near * lines(cells * 10.0, spacing * 0.1));
    vec2 axis = 0.7 * clamp(1.25 - abs(cells) * spacing, 0.0, 1.0);
    vec3 colour = mix(ground, ink, line);
    colour = mix(mix(colour, second_axis, axis.x), first_axis, axis.y);
    pixel = stored(mix(sky, colour, near), 1.0);
}
#endif
