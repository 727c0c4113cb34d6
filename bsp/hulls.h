// Builds every hull of every model, each as a task of its own.
#pragma once

#include "bsp/collision/clipnodes.h"
#include "bsp/faces/shape.h"
#include "bsp/fill/leak.h"

typedef struct {
    Shape shape;
    ClipHull clips[MAX_HULLS]; // from 1 on
} Model;

typedef struct {
    Model *models;
    int model_count;

    // Of the world.
    FillOutcome fills[MAX_HULLS];
    Leak leaks[MAX_HULLS];
    PrtFile portals;
} Hulls;

// If a hull of the world leaks and leaks are not allowed, only the fills and leaks can be used.
Hulls hulls_build(Run *run, const CsgFile *csg, const Settings *settings, Seeds seeds);
