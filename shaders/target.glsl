// The raster target's pixel format. x is the color, 0xAABBGGRR, where AA is 0 for a point. y is the bit pattern of the
// float view-space depth. The host code defines EMPTY_DEPTH.

float get_depth(uvec2 pixel) {
    return uintBitsToFloat(pixel.y);
}

uvec3 unpack_channels(uint color) {
    return uvec3(color) >> uvec3(0, 8, 16) & 255u;
}

uint pack_rgb(uvec3 channels) {
    return channels.r | channels.g << 8 | channels.b << 16;
}

vec3 get_color(uvec2 pixel) {
    return vec3(ivec3(unpack_channels(pixel.x))) / 255.0;
}

float get_opacity(uvec2 pixel) {
    return float(int(pixel.x >> 24)) / 255.0;
}

bool is_dot(uvec2 pixel) {
    return (int(pixel.y) & DOT_SIZE_CODE) == DOT_SIZE_CODE;
}

// Returns the size of the point in samples, up to DOT_SIZE_CODE.
float get_point_size(uvec2 pixel) {
    return float((int(pixel.y) + 1 & DOT_SIZE_CODE) + int(is_dot(pixel)));
}
