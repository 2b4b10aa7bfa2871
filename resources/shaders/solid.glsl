// Precedes the shaders of meshes that are drawn once for each row of a table.

#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in mat3 axes;
layout(location = 5) in vec3 origin;
layout(location = 6) in vec4 colour;

// Places the vertex, whose axes are at right angles, giving its position and normal as the camera sees them.
vec4 placed(out vec3 seen_normal) {
    vec3 squares = vec3(dot(axes[0], axes[0]), dot(axes[1], axes[1]), dot(axes[2], axes[2]));
    seen_normal = normalize(mat3(view) * (axes * (normal / max(squares, 1e-12))));
    return view * vec4(axes * position + origin, 1.0);
}
#endif
