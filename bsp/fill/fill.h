// Makes solid the parts of a survey that nothing can get to.
#pragma once

#include "bsp/fill/seeds.h"
#include "bsp/tree/tree.h"

typedef struct {
    Seeds seeds;
    double reach;        // a seed counts in every open leaf this near
    bool pockets;        // fill sealed spaces that hold no seed, as well as the void
    bool detail_pockets; // and those that only detail closes off
} FillRules;

typedef enum {
    FILL_DONE,
    FILL_NO_SEEDS, // nothing tells inside from outside
    FILL_LEAKED
} FillOutcome;

// Changes the survey only if the outcome is FILL_DONE.
FillOutcome fill_survey(Worker *worker, Tree survey, const FillRules *rules);

typedef ARRAY(Node *) Nodes;

// Numbers the leaves that do not seal, and lists them.
Nodes number_open_leaves(Arena *arena, Node *root);

// Appends the leaves that do not seal within `reach` of a point.
void open_leaves_near(Arena *arena, Node *node, Vec3 point, double reach, Nodes *found);
