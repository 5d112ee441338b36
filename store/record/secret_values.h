/* Whether what is assigned to a secret's name is one, and not code, a placeholder or a sentence. */
#pragma once

#include "store/record/secret_names.h"

#include <stdbool.h>

enum value_form {
    VALUE_BARE, /* it may be code */
    VALUE_QUOTED,
    VALUE_SHELL, /* NAME=value, which is never code */
};

struct setting_value {
    const char *text;
    size_t length;
    enum value_form form;
    bool is_cut;
};

bool secret_value_fits(enum name_kind kind, const struct setting_value *value);
/* A relative path, such as src/api/v2. Base64 has slashes too. */
bool secret_value_is_path(const struct setting_value *value);
