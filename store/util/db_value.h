/* Values for a statement's parameters. VALUES(key, name, 0.5) lists up to ten, and the compiler tells their types. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum db_type {
    DB_END, /* of a list */
    DB_NULL,
    DB_INT,
    DB_DOUBLE,
    DB_TEXT,
    DB_BLOB,
};

/* Bytes are borrowed until the statement is reset or finished. Without any, text and blobs are NULL. */
struct db_value {
    enum db_type type;
    union {
        int64_t integer;
        double real;
        const void *bytes;
    };
    size_t length;
};

static inline struct db_value db_int(int64_t number)
{
    return (struct db_value){.type = DB_INT, .integer = number};
}

/* For a number that is negative where unknown. */
static inline struct db_value db_int_or_null(int64_t number)
{
    return (struct db_value){.type = number < 0 ? DB_NULL : DB_INT, .integer = number};
}

static inline struct db_value db_double(double number)
{
    return (struct db_value){.type = DB_DOUBLE, .real = number};
}

static inline struct db_value db_text(const char *text)
{
    return (struct db_value){.type = DB_TEXT, .bytes = text};
}

static inline struct db_value db_blob(const void *bytes, size_t length)
{
    return (struct db_value){.type = DB_BLOB, .bytes = bytes, .length = length};
}

static inline struct db_value db_as_given(struct db_value value)
{
    return value;
}

/* clang-format off */
#define DB_VALUE(x) \
    _Generic((x), char *: db_text, const char *: db_text, double: db_double, struct db_value: db_as_given, \
             default: db_int)(x)

#define DB_VALUES_1(x) DB_VALUE(x)
#define DB_VALUES_2(x, ...) DB_VALUE(x), DB_VALUES_1(__VA_ARGS__)
#define DB_VALUES_3(x, ...) DB_VALUE(x), DB_VALUES_2(__VA_ARGS__)
#define DB_VALUES_4(x, ...) DB_VALUE(x), DB_VALUES_3(__VA_ARGS__)
#define DB_VALUES_5(x, ...) DB_VALUE(x), DB_VALUES_4(__VA_ARGS__)
#define DB_VALUES_6(x, ...) DB_VALUE(x), DB_VALUES_5(__VA_ARGS__)
#define DB_VALUES_7(x, ...) DB_VALUE(x), DB_VALUES_6(__VA_ARGS__)
#define DB_VALUES_8(x, ...) DB_VALUE(x), DB_VALUES_7(__VA_ARGS__)
#define DB_VALUES_9(x, ...) DB_VALUE(x), DB_VALUES_8(__VA_ARGS__)
#define DB_VALUES_10(x, ...) DB_VALUE(x), DB_VALUES_9(__VA_ARGS__)
/* The values push the candidates to the right, until the one for their number is the eleventh argument. */
#define DB_ELEVENTH(a, b, c, d, e, f, g, h, i, j, chosen, ...) chosen
#define DB_VALUES(...) \
    DB_ELEVENTH(__VA_ARGS__, DB_VALUES_10, DB_VALUES_9, DB_VALUES_8, DB_VALUES_7, DB_VALUES_6, DB_VALUES_5, \
                DB_VALUES_4, DB_VALUES_3, DB_VALUES_2, DB_VALUES_1, unused)(__VA_ARGS__)
/* clang-format on */

#define VALUES(...) ((const struct db_value[]){DB_VALUES(__VA_ARGS__), {.type = DB_END}})
#define NO_VALUES ((const struct db_value[]){{.type = DB_END}})
