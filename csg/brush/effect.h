// What one brush does to the part of another's face that it covers.
#pragma once

#include "csg/scene.h"

// In the order in which they are best applied.
typedef enum {
    EFFECT_REMOVE,
    EFFECT_HIDE,  // it is not drawn, but still bounds its brush
    EFFECT_MARK,  // it joins the other brush's group
    EFFECT_SPLIT, // it becomes a face of its own
    EFFECT_NONE,
} Effect;

typedef enum {
    CONTACT_INSIDE, // the other brush is on both sides of the face
    CONTACT_FLUSH,  // it has a face in the same plane that looks the same way
    CONTACT_FACING, // it has one that looks the other way
} Contact;

// Both brushes are of one model, in the scene's array.
Effect effect_on_face(const Job *job, int hull, const Brush *own, const Brush *other,
                      Contact contact);

// How a side of a brush is seen, once the brush and its entity have had their say.
Look side_look(const Scene *scene, const Brush *brush, int side);
