// The values that Quake's lighting keys share.
#include "rad/quake/quake.h"

const KeyValue *keys_find(QuakeKeys keys, const char *name) {
    for (int i = keys.entity->pairs.count - 1; i >= 0; i--) {
        const KeyValue *pair = &keys.entity->pairs.at[i];
        const char *stem = key_stem(pair->key);
        if (char_lower(stem[0]) == name[0] && pair->value[0] && text_alike(stem, name))
            return pair;
    }
    return NULL;
}

const char *keys_text(QuakeKeys keys, const char *name) {
    const KeyValue *pair = keys_find(keys, name);
    return pair ? pair->value : "";
}

double keys_number(QuakeKeys keys, const char *name, double fallback) {
    const KeyValue *pair = keys_find(keys, name);
    return pair ? clamp_double(entity_number(keys.log, keys.entity, pair->key, fallback),
                               -LARGEST_VALUE, LARGEST_VALUE)
                : fallback;
}

int keys_int(QuakeKeys keys, const char *name, int fallback) {
    const KeyValue *pair = keys_find(keys, name);
    return pair ? (int)clamp_double(entity_number(keys.log, keys.entity, pair->key, fallback),
                                    INT32_MIN, INT32_MAX)
                : fallback;
}

static Vec3 within_reason(Vec3 value) {
    for (int i = 0; i < 3; i++)
        value.v[i] = clamp_double(value.v[i], -LARGEST_VALUE, LARGEST_VALUE);
    return value;
}

Vec3 keys_vec3(QuakeKeys keys, const char *name, Vec3 fallback) {
    const KeyValue *pair = keys_find(keys, name);
    return pair ? within_reason(entity_vec3(keys.log, keys.entity, pair->key, fallback)) : fallback;
}

Vec3f colour_of_key(Vec3 written) {
    written = within_reason(written);
    const bool is_unit = vec3_greatest(written) <= 1 && vec3_greatest(vec3_neg(written)) <= 0;
    return vec3_narrow(is_unit ? written : vec3(written.x / 255, written.y / 255, written.z / 255));
}

Vec3f texture_mean_colour(const Miptex *texture) {
    Vec3 sum;
    const int count = texture_sum(texture, NULL, &sum);
    return count ? vec3_narrow(vec3_scale(sum, 1.0 / 255 / count)) : grey(0.5f);
}
