// What a brush of the map encloses, before any of its planes is welded.
#pragma once

#include "csg/scene.h"

typedef struct {
    Facets facets; // of the sides that have a face
    Box bounds;
    int in_line;          // the first side with no plane, or -1
    int repeat, original; // a side in the plane of another, or -1
    bool open;            // its faces run off to infinity
    bool remote;          // one of its planes shuts out the whole world
} Survey;

Survey survey_brush(Arena *arena, Arena *scratch, const MapBrush *brush);

static inline bool survey_is_closed(const Survey *survey) {
    return survey->facets.count >= 4 && !survey->open;
}

// The faces of a brush that is not part of the scene; none if it is broken.
Facets map_brush_facets(const Job *job, const MapBrush *brush, Box *bounds);
Box map_brush_bounds(const Job *job, const MapBrush *brush); // empty if it is broken
