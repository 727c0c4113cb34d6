// The pieces of JSON that printf cannot be trusted with.
#pragma once

#include "common/base/bytes.h"

// In quotes, with escapes. A byte that is not UTF-8 is read as Latin-1. A null text is null.
void json_string(Buffer *json, const char *text);

// Up to ten digits; null if it is not finite.
void json_number(Buffer *json, double value);
