/* What a setting's name says of its value. */
#pragma once

#include <stddef.h>

/* The surer the name, the less its value has to show. */
enum name_kind {
    NAME_PLAIN,
    NAME_HINT,     /* `key`, `password_prod`: a secret only if it is long and random */
    NAME_SECRET,   /* `token`, `API_KEY`: made by a machine */
    NAME_PASSWORD, /* made by a person, so it may be anything */
    NAME_HEADER,   /* `Authorization`: a scheme may come first */
};

/* The name may be in snake, kebab, dotted or camel case. */
enum name_kind secret_name_kind(const char *name, size_t length);
