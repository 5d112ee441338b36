#include "store/schema/sql_names.h"

#include "store/schema/columns.h"
#include "store/schema/row_id.h"
#include "store/schema/withheld.h"
#include "store/util/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#define NAMED(symbol) #symbol, symbol

/* A value is called by its prefix and its name, as in C: MARK_ and "tag" make MARK_TAG. */
static const struct enumeration {
    const char *prefix, *list_name;
    const char *const *names;
} ENUMERATIONS[] = {
    {"TURN_", NAMED(TURN_OUTCOME_NAMES)}, {"CALL_", NAMED(CALL_KIND_NAMES)}, {"CALL_", NAMED(CALL_STATUS_NAMES)},
    {"TOUCH_", NAMED(TOUCH_KIND_NAMES)},  {"REF_", NAMED(REF_TYPE_NAMES)},   {"MARK_", NAMED(MARK_KIND_NAMES)},
    {"SECTION_", NAMED(SECTION_NAMES)},
};

static const struct constant {
    const char *name;
    int64_t value;
} CONSTANTS[] = {
    {NAMED(NO_TURN)},
    {NAMED(USAGE_BILLED)},
    {NAMED(USAGE_PREMIUM)},
    {NAMED(WITHHELD_NOT)},
    {NAMED(WITHHELD_HIDDEN)},
    {NAMED(WITHHELD_EXCLUDED)},
    {NAMED(ROW_LABEL)},
    {NAMED(ROW_TURN)},
    {NAMED(ROW_CHECKPOINT)},
    {NAMED(ROW_FILE)},
    {NAMED(ROW_REF)},
    {NAMED(ROW_CALL)},
    {NAMED(ROW_UNSEARCHED)},
    {NAMED(ROW_SESSION_SHIFT)},
    {NAMED(ROW_KIND_SHIFT)},
    {NAMED(ROW_KIND_MASK)},
    {NAMED(ROW_NUMBER_MASK)},
    {NAMED(ROWS_PER_SESSION)},
    {NAMED(ROWS_PER_CHECKPOINT)},
    {NAMED(TITLE_SECTION)},
};

static const struct field_table {
    const char *name;
    const struct field *fields;
} FIELD_TABLES[] = {
    {NAMED(SESSION_FIELDS)},    {NAMED(TURN_FIELDS)},  {NAMED(CALL_FIELDS)},
    {NAMED(THOUGHT_FIELDS)},    {NAMED(TOUCH_FIELDS)}, {NAMED(REF_FIELDS)},
    {NAMED(CHECKPOINT_FIELDS)}, {NAMED(USAGE_FIELDS)}, {NAMED(MARK_FIELDS)},
};

/* $1, $2… are the arguments. */
static const struct formula {
    const char *name, *sql;
} FORMULAS[] = {
    {"row_id", "(($1) << {ROW_SESSION_SHIFT} | (($2) << {ROW_KIND_SHIFT}) | ($3))"},
    {"row_first", "(($1) << {ROW_SESSION_SHIFT})"},
    {"row_last", "({row_first($1)} + ({ROWS_PER_SESSION} - 1))"},
    {"row_session", "(($1) >> {ROW_SESSION_SHIFT})"},
    {"row_kind_of", "(($1) >> {ROW_KIND_SHIFT} & {ROW_KIND_MASK})"},
    {"row_number", "(($1) & {ROW_NUMBER_MASK})"},
    /* Said both ways, so that the planner can start from either side. */
    {"row_is_of", "({row_session($1)} = $2 AND $1 BETWEEN {row_first($2)} AND {row_last($2)})"},
};

/* {name} or {name(argument, …)} */
struct reference {
    struct arena arena;
    const char *name;
    struct strings arguments;
};

static void add_with_names(struct buf *out, const char *sql);

/* From the opening parenthesis. Gives what follows the closing one, or NULL if there is none. */
static const char *parse_arguments(const char *at, struct reference *reference)
{
    const char *start = at + 1;
    for (int depth = 0; *at; at++) {
        depth += (*at == '(') - (*at == ')');
        if (depth == 0 || (depth == 1 && *at == ',')) {
            start = text_skip_space(start);
            LIST_ADD(reference->arguments, arena_strndup(&reference->arena, start, (size_t)(at - start)));
            start = at + 1;
        }
        if (depth == 0)
            return at + 1;
    }
    return NULL;
}

/* From the opening brace. Gives what follows the closing one, or NULL if this is no reference. */
static const char *parse_reference(const char *brace, struct reference *reference)
{
    const char *name = brace + 1, *at = name;
    while (isalnum((unsigned char)*at) || *at == '_')
        at++;
    reference->name = arena_strndup(&reference->arena, name, (size_t)(at - name));
    if (*at == '(')
        at = parse_arguments(at, reference);
    return at && *at == '}' ? at + 1 : NULL;
}

static bool find_constant(const char *name, int64_t *value)
{
    for (size_t i = 0; i < COUNT_OF(CONSTANTS); i++) {
        *value = CONSTANTS[i].value;
        if (strcmp(name, CONSTANTS[i].name) == 0)
            return true;
    }
    for (size_t i = 0; i < COUNT_OF(ENUMERATIONS); i++) {
        const char *rest = text_after(name, ENUMERATIONS[i].prefix);
        for (*value = 0; rest && ENUMERATIONS[i].names[*value]; ++*value)
            if (strcasecmp(rest, ENUMERATIONS[i].names[*value]) == 0)
                return true;
    }
    return false;
}

static bool add_constant(struct buf *out, const struct reference *reference)
{
    int64_t value;
    if (reference->arguments.count || !find_constant(reference->name, &value))
        return false;
    /* After a minus sign, a bare negative number would start a comment. */
    buf_printf(out, value < 0 ? "(%" PRId64 ")" : "%" PRId64, value);
    return true;
}

static bool add_spelling(struct buf *out, const struct reference *reference)
{
    for (size_t i = 0; reference->arguments.count == 1 && i < COUNT_OF(ENUMERATIONS); i++) {
        if (strcmp(reference->name, ENUMERATIONS[i].list_name) != 0)
            continue;
        char *value = sql_with_names(reference->arguments.items[0]);
        columns_add_spelling(out, value, ENUMERATIONS[i].names);
        free(value);
        return true;
    }
    return false;
}

/* An argument that was not given stays as $N in braces, which SQLite refuses. */
static void fill_in(struct buf *out, const char *formula, const struct strings *arguments)
{
    for (const char *at = formula; *at; at++) {
        if (*at != '$') {
            buf_putc(out, *at);
            continue;
        }
        size_t place = (size_t)(*++at - '1');
        if (place < arguments->count)
            buf_puts(out, arguments->items[place]);
        else
            buf_printf(out, "{$%c}", *at);
    }
}

static bool add_formula(struct buf *out, const struct reference *reference)
{
    for (size_t i = 0; i < COUNT_OF(FORMULAS); i++) {
        if (strcmp(reference->name, FORMULAS[i].name) != 0)
            continue;
        struct buf filled = {0};
        fill_in(&filled, FORMULAS[i].sql, &reference->arguments);
        add_with_names(out, buf_text(&filled));
        buf_release(&filled);
        return true;
    }
    return false;
}

static const struct field *find_field_table(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(FIELD_TABLES); i++)
        if (strcmp(name, FIELD_TABLES[i].name) == 0)
            return FIELD_TABLES[i].fields;
    return NULL;
}

static bool add_column_list(struct buf *out, const struct reference *reference)
{
    const struct strings *arguments = &reference->arguments;
    const struct field *fields = arguments->count ? find_field_table(arguments->items[0]) : NULL;
    if (!fields)
        return false;
    struct buf list = {0};
    if (text_equal(reference->name, "columns"))
        columns_add_selected(&list, fields, arguments->count > 1 ? arguments->items[1] : NULL);
    else if (text_equal(reference->name, "inserted"))
        columns_add_inserted(&list, fields);
    else if (text_equal(reference->name, "parameters"))
        columns_add_parameters(&list, fields);
    else if (text_equal(reference->name, "public_columns"))
        columns_add_public(&list, fields);
    bool is_known = list.length > 0;
    add_with_names(out, buf_text(&list));
    buf_release(&list);
    return is_known;
}

static bool add_meaning(struct buf *out, const struct reference *reference)
{
    return add_constant(out, reference) || add_formula(out, reference) || add_spelling(out, reference) ||
           add_column_list(out, reference);
}

static void add_with_names(struct buf *out, const char *sql)
{
    for (const char *brace; (brace = strchr(sql, '{'));) {
        buf_add(out, sql, (size_t)(brace - sql));
        struct reference reference = {0};
        sql = parse_reference(brace, &reference);
        if (!sql || !add_meaning(out, &reference)) {
            buf_putc(out, '{');
            sql = brace + 1;
        }
        LIST_RELEASE(reference.arguments);
        arena_release(&reference.arena);
    }
    buf_puts(out, sql);
}

char *sql_with_names(const char *sql)
{
    struct buf plain = {0};
    add_with_names(&plain, sql);
    return buf_detach(&plain);
}

struct stmt stmt_prepare_named(sqlite3 *db, const char *sql)
{
    char *plain = sql_with_names(sql);
    struct stmt stmt = stmt_prepare(db, plain);
    free(plain);
    return stmt;
}

bool db_exec_named(sqlite3 *db, const char *sql, struct error *err)
{
    char *plain = sql_with_names(sql);
    bool ok = db_exec(db, plain, err);
    free(plain);
    return ok;
}
