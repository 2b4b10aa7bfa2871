// The sky, and a grid that fades into it away from the camera's target.

PASSED vec3 ray;

#ifdef VERTEX
layout(location = 0) in vec2 corner;

void main() {
    ray = mat3(screen_to_grid) * vec3(corner, 1.0);
    gl_Position = vec4(corner, 0.0, 1.0);
}
#else
// How much of this pixel lines cover. They vanish as they crowd, before they can shimmer.
float lines(vec2 place, vec2 pixels_per_cm, float step) {
    vec2 spacing = step * pixels_per_cm;
    vec2 cells = place / step;
    vec2 cover = max(1.0 - abs(cells - roundEven(cells)) * spacing, 0.0) * clamp(spacing * 0.09 - 0.3, 0.0, 1.0);
    return max(cover.x, cover.y);
}

void main() {
    vec2 place = ray.xy / max(ray.z, 1e-12);
    vec2 pixels_per_cm = 1.0 / max(fwidth(place) * pixel_ratio, 1e-9);
    vec2 away = (place - grid_centre) / grid_reach;
    float near = max(1.0 - dot(away, away), 0.0);
    near *= near;
    float line = max(0.34 * lines(place, pixels_per_cm, grid_step), 0.085 * near * lines(place, pixels_per_cm, grid_step * 0.1));
    vec2 axis = 0.7 * clamp(1.25 - abs(place) * pixels_per_cm, 0.0, 1.0);
    vec3 colour = mix(mix(floor_colour.rgb, sky_colour.rgb, 0.5 * orthographic), line_colour.rgb, line);
    colour = mix(mix(colour, second_axis_colour.rgb, axis.x), first_axis_colour.rgb, axis.y);
    pixel = stored(mix(sky_colour.rgb, colour, near), 1.0);
}
#endif
