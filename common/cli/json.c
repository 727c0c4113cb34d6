#include "common/cli/json.h"

#include "common/base/text.h"

#include <math.h>

void json_string(Buffer *json, const char *text) {
    if (!text) {
        buffer_print(json, "null");
        return;
    }
    buffer_u8(json, '"');
    while (*text) {
        uint32_t code;
        const int length = utf8_decode(text, &code);
        if (!length)
            code = (uint8_t)*text;
        if (code == '"' || code == '\\')
            buffer_print(json, "\\%c", (char)code);
        else if (!length || code_is_control(code))
            buffer_print(json, "\\u%04x", (unsigned)code);
        else
            buffer_append(json, text, (size_t)length);
        text += max_int(length, 1);
    }
    buffer_u8(json, '"');
}

void json_number(Buffer *json, double value) {
    if (isfinite(value))
        buffer_print(json, "%.10g", value + 0.0);
    else
        buffer_print(json, "null");
}
