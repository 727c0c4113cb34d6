#include "bsp/planes.h"

BspPlane stored_plane(Plane plane) {
    const Vec3f normal = vec3_narrow(vec3_add(plane.normal, vec3(0, 0, 0))); // no negative zeros
    return (BspPlane){normal, (float)plane.dist + 0.0f, plane_type(plane)};
}

uint64_t stored_plane_hash(BspPlane plane) {
    const uint64_t first =
        (uint64_t)sort_key_of_float(plane.normal.x) << 32 | sort_key_of_float(plane.normal.y);
    const uint64_t second =
        (uint64_t)sort_key_of_float(plane.normal.z) << 32 | sort_key_of_float(plane.dist);
    return hash_join(hash_u64(first), second);
}

bool stored_planes_equal(BspPlane a, BspPlane b) {
    return a.normal.x == b.normal.x && a.normal.y == b.normal.y && a.normal.z == b.normal.z &&
           a.dist == b.dist;
}
