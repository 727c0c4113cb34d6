// Planes as a BSP stores them. Those that round to the same floats are stored once.
#pragma once

#include "common/format/bspfile.h"
#include "common/math/plane.h"

BspPlane stored_plane(Plane plane);
uint64_t stored_plane_hash(BspPlane plane);
bool stored_planes_equal(BspPlane a, BspPlane b);
