// The survey: a quick tree of a hull's brushes, each grown by SKIN, that says what fills any point.
// It is watertight whatever the brushes' shapes, so it decides what is sealed, which faces can be
// seen, and what fills each leaf of the tree that the BSP gets.
#pragma once

#include "bsp/tree/tree.h"
#include "common/format/csgfile.h"

// The first nodes of a survey, each with an empty leaf for one child, box in all the rest.
enum { SURVEY_WALLS = 6 };

// Unless `has_detail`, every brush counts as structure.
Tree survey_build(Worker *worker, Nursery nursery, const Planes *planes, const CsgHull *hull,
                  bool has_detail);

// The leaf beyond one of the walls: the void.
const Node *survey_outer_leaf(Tree survey, int wall);
