#include "store/query/sql/sql_dialect.h"

#include "store/query/sql/sql_token.h"
#include "store/record/fields.h"
#include "store/util/text.h"

#include <string.h>

#define LOCAL_AGENT "'GitHub Copilot Chat'"
#define CLOUD_AGENT "'VS Code Chat'"
#define EARLIER_CLOUD_AGENT "'VS Code agent'"

enum {
    DEEPEST_NESTING = 200
};

static const char CLOUD_AGENT_NAME[] =
    "CASE agent_name WHEN " LOCAL_AGENT " THEN " CLOUD_AGENT " ELSE agent_name END AS agent_name";

static const struct {
    const char *cloud, *local;
} FUNCTIONS[] = {
    {"now", "now"},
    {"date_diff", "date_diff"},
    {"datediff", "date_diff"},
    {"date_trunc", "date_trunc"},
    {"any_value", "any_value"},
    {"array_agg", "json_group_array"},
    {"list", "json_group_array"},
    {"string_agg", "group_concat"},
    {"today", "date"},
};

/* After one of these, a new operand starts. */
static const char *const SEPARATING_WORDS[] = {
    "SELECT", "DISTINCT", "ALL",     "FROM", "JOIN", "ON",   "WHERE", "BY", "HAVING", "LIMIT",  "OFFSET", "AND",  "OR",
    "NOT",    "IN",       "BETWEEN", "IS",   "LIKE", "GLOB", "MATCH", "AS", "WHEN",   "ESCAPE", "THEN",   "ELSE", NULL,
};
/* Besides those of `sessions`. */
static const char *const TIME_COLUMNS[] = {"timestamp", "first_seen_at", "committed_at", NULL};
static const char *const TIME_TYPES[] = {"DATE", "TIMESTAMP", "TIMESTAMPTZ", "DATETIME", NULL};
static const char *const INTERVAL_UNITS[] = {
    "YEAR", "YEARS", "QUARTER", "QUARTERS", "MONTH",  "MONTHS",  "WEEK",        "WEEKS",        "DAY", "DAYS",
    "HOUR", "HOURS", "MINUTE",  "MINUTES",  "SECOND", "SECONDS", "MILLISECOND", "MILLISECONDS", NULL,
};

struct rewriter {
    struct sql_token token; /* the next to be taken */
    struct buf *out;
    int depth;
    bool naming_agent; /* a string here is being compared with agent_name */
    struct error *err;
};

/* The value that was written last, for an operator that follows it to wrap in a call. */
struct operand {
    size_t start;
    bool open;
    bool is_time, is_date; /* a date is a time too */
};

static bool is_call(struct sql_token token, const char *name)
{
    return sql_token_is(token, name) && sql_token_is(sql_token_after(token), "(");
}

static bool is_time_column(struct sql_token token)
{
    for (const struct field *field = SESSION_FIELDS; field->name; field++)
        if (field->type == FIELD_TIME && (field->uses & FIELD_IN_VIEW) && sql_token_is(token, field->name))
            return true;
    return sql_token_is_one_of(token, TIME_COLUMNS);
}

/* Shadows `sessions` with one that names the agent as the cloud does. */
static void add_cloud_sessions(struct buf *out)
{
    struct buf columns = {0};
    for (const struct field *field = SESSION_FIELDS; field->name; field++)
        if (field->uses & FIELD_IN_VIEW)
            buf_join(&columns, ", ", text_equal(field->name, "agent_name") ? CLOUD_AGENT_NAME : field->name);
    buf_printf(out, " sessions AS NOT MATERIALIZED (SELECT %s FROM temp.sessions) ", buf_text(&columns));
    buf_release(&columns);
}

static bool starts_interval(struct sql_token token)
{
    if (!sql_token_is(token, "INTERVAL"))
        return false;
    struct sql_token amount = sql_token_after(token);
    return amount.kind == SQL_STRING || sql_token_is(amount, "(") ||
           sql_token_is_one_of(sql_token_after(amount), INTERVAL_UNITS);
}

static bool names_agent_after(struct sql_token token, bool naming_agent)
{
    static const char *const COMPARING[] = {"=", "<", ">", "!", "IN", "IS", "NOT", "LIKE", "ILIKE", "(", ",", NULL};
    if (sql_token_is(token, "agent_name") || sql_token_is(token, "\"agent_name\""))
        return !sql_token_is(sql_token_after(token), ",");
    return naming_agent && (token.kind == SQL_STRING || sql_token_is_one_of(token, COMPARING));
}

static struct sql_token take(struct rewriter *rewriter)
{
    struct sql_token taken = rewriter->token;
    rewriter->naming_agent = names_agent_after(taken, rewriter->naming_agent);
    rewriter->token = sql_token_after(taken);
    return taken;
}

/* Takes the token, and writes `replacement` or with NULL the token itself. Comments become a space. */
static void write_token(struct rewriter *rewriter, const char *replacement)
{
    struct sql_token token = take(rewriter);
    if (token.space < token.text)
        buf_putc(rewriter->out, ' ');
    buf_add(rewriter->out, replacement ? replacement : token.text, replacement ? strlen(replacement) : token.length);
}

static void insert(struct buf *out, size_t at, const char *text)
{
    size_t length = strlen(text), moved = out->length - at;
    buf_puts(out, text);
    memmove(out->data + at + length, out->data + at, moved);
    memcpy(out->data + at, text, length); /* NOLINT(bugprone-not-null-terminated-result): the rest follows it */
}

static bool rewrite_until(struct rewriter *rewriter, const char *closer);

/* Writes the opener, what it encloses and the closer. */
static bool write_enclosed(struct rewriter *rewriter, const char *closer)
{
    write_token(rewriter, NULL);
    if (!rewrite_until(rewriter, closer))
        return false;
    write_token(rewriter, NULL);
    return true;
}

/* x - INTERVAL '7 days', INTERVAL 7 DAY, INTERVAL '7' DAY or INTERVAL (n) DAY */
static bool write_time_sum(struct rewriter *rewriter, struct operand *operand)
{
    insert(rewriter->out, operand->start, " time_add(");
    buf_puts(rewriter->out, sql_token_is(take(rewriter), "-") ? ", -1," : ", 1,");
    take(rewriter);
    if (!sql_token_is(rewriter->token, "("))
        write_token(rewriter, NULL);
    else if (!write_enclosed(rewriter, ")"))
        return false;
    if (sql_token_is_one_of(rewriter->token, INTERVAL_UNITS)) {
        struct sql_token unit = take(rewriter);
        buf_printf(rewriter->out, " || ' %.*s'", (int)unit.length, unit.text);
    }
    buf_puts(rewriter->out, ") COLLATE instant ");
    operand->is_time = true;
    operand->is_date = false;
    return true;
}

static bool is_whole_number(struct sql_token token)
{
    return token.length && strspn(token.text, "0123456789") >= token.length &&
           !sql_token_is(sql_token_after(token), ".");
}

/* date - 7 */
static void write_date_sum(struct rewriter *rewriter, const struct operand *operand)
{
    insert(rewriter->out, operand->start, " date(time_add(");
    int sign = sql_token_is(take(rewriter), "-") ? -1 : 1;
    struct sql_token days = take(rewriter);
    buf_printf(rewriter->out, ", %d, '%.*s days')) COLLATE instant ", sign, (int)days.length, days.text);
}

/* SQLite's own cast to DATE would make 2026 of a time. */
static void wrap_in_cast(struct buf *out, struct operand *operand, struct sql_token type)
{
    size_t start = operand->start;
    operand->is_time = sql_token_is_one_of(type, TIME_TYPES);
    operand->is_date = sql_token_is(type, "DATE");
    if (operand->is_date) {
        insert(out, start, " date(");
        buf_puts(out, ") COLLATE instant ");
    } else if (operand->is_time) {
        insert(out, start, " time_add(");
        buf_puts(out, ", 1, '0 days') COLLATE instant ");
    } else {
        insert(out, start, " CAST(");
        buf_printf(out, " AS %.*s)", (int)type.length, type.text);
    }
}

/* DECIMAL(10, 2), TIMESTAMP WITH TIME ZONE: only the first word counts. */
static bool write_cast_to_next_type(struct rewriter *rewriter, struct operand *operand)
{
    static const char *const MORE_OF_A_TYPE[] = {"WITH", "WITHOUT", "TIME", "ZONE", "PRECISION", NULL};
    struct sql_token type = take(rewriter);
    if (type.kind != SQL_WORD || sql_token_is(type, "INTERVAL"))
        return error_set(rewriter->err, ERROR_FAILED,
                         "a cast needs a type such as INTEGER, VARCHAR, DATE or TIMESTAMP");
    while (sql_token_is_one_of(rewriter->token, MORE_OF_A_TYPE))
        take(rewriter);
    if (sql_token_is(rewriter->token, "("))
        while (rewriter->token.kind != SQL_END && !sql_token_is(take(rewriter), ")")) {
        }
    wrap_in_cast(rewriter->out, operand, type);
    return true;
}

static bool write_cast_call(struct rewriter *rewriter, struct operand *operand)
{
    take(rewriter);
    take(rewriter);
    if (!rewrite_until(rewriter, "AS"))
        return false;
    take(rewriter);
    return write_cast_to_next_type(rewriter, operand) &&
           (sql_token_is(take(rewriter), ")") ||
            error_set(rewriter->err, ERROR_FAILED, "CAST lacks its closing bracket"));
}

static const char *local_function(struct sql_token token)
{
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++)
        if (is_call(token, FUNCTIONS[i].cloud))
            return FUNCTIONS[i].local;
    return NULL;
}

/* Without the collation, a day would not equal its midnight. */
static bool write_time_call(struct rewriter *rewriter)
{
    write_token(rewriter, sql_token_is(rewriter->token, "current_date") ? "date" : local_function(rewriter->token));
    if (!sql_token_is(rewriter->token, "("))
        buf_puts(rewriter->out, "()");
    else if (!write_enclosed(rewriter, ")"))
        return false;
    buf_puts(rewriter->out, " COLLATE instant ");
    return true;
}

/* A name, literal, call or bracket: the start of an operand, or more of one. */
static bool write_value(struct rewriter *rewriter, struct operand *operand)
{
    struct sql_token token = rewriter->token;
    if (!operand->open)
        *operand = (struct operand){.start = rewriter->out->length, .open = true};
    if (sql_token_is(token, "("))
        return write_enclosed(rewriter, ")");
    operand->is_date = sql_token_is(token, "current_date") || is_call(token, "today") || is_call(token, "date");
    if (operand->is_date || is_call(token, "date_trunc")) {
        operand->is_time = true;
        return write_time_call(rewriter);
    }
    operand->is_time = is_call(token, "now") || sql_token_is(token, "current_timestamp") || is_time_column(token);
    if (sql_token_is(token, "CASE"))
        return write_enclosed(rewriter, "END");
    if (is_call(token, "CAST"))
        return write_cast_call(rewriter, operand);
    if (sql_token_is_one_of(token, TIME_TYPES) && sql_token_after(token).kind == SQL_STRING) {
        take(rewriter);
        write_token(rewriter, NULL);
        wrap_in_cast(rewriter->out, operand, token);
    } else if (rewriter->naming_agent &&
               (sql_token_is(token, LOCAL_AGENT) || sql_token_is(token, EARLIER_CLOUD_AGENT))) {
        write_token(rewriter, CLOUD_AGENT);
    } else {
        write_token(rewriter, sql_token_is(token, "current_timestamp") ? "now()" : local_function(token));
    }
    return true;
}

/* SQLite calls regexp() for REGEXP, which DuckDB lacks, so that operator is free to stand for ILIKE. */
static void write_operator(struct rewriter *rewriter)
{
    struct sql_token token = rewriter->token;
    write_token(rewriter, sql_token_is(token, "ILIKE") ? "REGEXP"
                          : sql_token_is(token, "//")  ? "/ "
                          : sql_token_is(token, "/")   ? "* 1.0 / "
                                                       : NULL);
}

static bool rewrite_next(struct rewriter *rewriter, struct operand *operand)
{
    struct sql_token token = rewriter->token;
    bool sum = operand->open && (sql_token_is(token, "-") || sql_token_is(token, "+"));
    bool product = operand->open && (sql_token_is(token, "*") || sql_token_is(token, "/"));
    if (sum && starts_interval(sql_token_after(token)))
        return write_time_sum(rewriter, operand);
    if (sum && operand->is_date && is_whole_number(sql_token_after(token))) {
        write_date_sum(rewriter, operand);
        return true;
    }
    if (operand->open && sql_token_is(token, "::")) {
        take(rewriter);
        return write_cast_to_next_type(rewriter, operand);
    }
    if (starts_interval(token) || (operand->is_time && (sum || product)))
        return error_set(rewriter->err, ERROR_FAILED,
                         "here a time can only have an INTERVAL added or subtracted, as in now() - INTERVAL '7 days'; "
                         "for the span between two times, use date_diff('second', a, b)");
    if (sql_token_is(token, "REGEXP"))
        return error_set(rewriter->err, ERROR_FAILED, "there is no REGEXP; use LIKE, ILIKE or GLOB");
    bool separates = token.kind == SQL_SYMBOL
                         ? !sql_token_is(token, "(") && !sql_token_is(token, ".")
                         : sql_token_is(token, "ILIKE") || sql_token_is_one_of(token, SEPARATING_WORDS);
    if (!separates)
        return write_value(rewriter, operand);
    operand->open = false;
    write_operator(rewriter);
    return true;
}

/* What is malformed is passed on, for SQLite to say so. */
static bool rewrite_until(struct rewriter *rewriter, const char *closer)
{
    if (++rewriter->depth > DEEPEST_NESTING)
        return error_set(rewriter->err, ERROR_LIMIT, "nested deeper than the limit of %d levels", DEEPEST_NESTING);
    struct operand operand = {0};
    while (rewriter->token.kind != SQL_END && !sql_token_is(rewriter->token, closer))
        if (!rewrite_next(rewriter, &operand))
            return false;
    rewriter->depth--;
    return true;
}

/* True if the query names `sessions`, and has no table of its own by that name. */
static bool reads_sessions(const char *sql)
{
    bool named = false;
    for (struct sql_token token = sql_token_first(sql); token.kind != SQL_END; token = sql_token_after(token)) {
        if (!sql_token_is(token, "sessions") && !sql_token_is(token, "\"sessions\""))
            continue;
        if (is_call(sql_token_after(token), "AS") || is_call(token, "sessions"))
            return false;
        named = true;
    }
    return named;
}

bool sql_cloud_rewrite(const char *sql, struct buf *out, struct error *err)
{
    struct rewriter rewriter = {.token = sql_token_first(sql), .out = out, .err = err};
    if (sql_token_is(rewriter.token, "SELECT") && reads_sessions(sql)) {
        buf_puts(out, "WITH");
        add_cloud_sessions(out);
    } else if (sql_token_is(rewriter.token, "WITH") && reads_sessions(sql)) {
        write_token(&rewriter, NULL);
        if (sql_token_is(rewriter.token, "RECURSIVE"))
            write_token(&rewriter, NULL);
        add_cloud_sessions(out);
        buf_putc(out, ',');
    }
    return rewrite_until(&rewriter, "");
}

const char *sql_cloud_idiom(const char *sql)
{
    for (struct sql_token token = sql_token_first(sql); token.kind != SQL_END; token = sql_token_after(token)) {
        if (sql_token_is(token, "ILIKE") || sql_token_is(token, "::"))
            return token.kind == SQL_WORD ? "ILIKE" : "::";
        if (starts_interval(token))
            return "INTERVAL";
        for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++)
            if (is_call(token, FUNCTIONS[i].cloud))
                return FUNCTIONS[i].cloud;
    }
    return NULL;
}

const char *sql_dialect_note(const char *sql, enum sql_dialect dialect)
{
    bool naming_agent = false;
    for (struct sql_token token = sql_token_first(sql); dialect == DIALECT_SQLITE && token.kind != SQL_END;
         token = sql_token_after(token)) {
        if (naming_agent && (sql_token_is(token, CLOUD_AGENT) || sql_token_is(token, EARLIER_CLOUD_AGENT)))
            return "VS Code's agent_name is " LOCAL_AGENT " here; write that, or " SQL_CLOUD_ADVICE;
        naming_agent = names_agent_after(token, naming_agent);
    }
    return NULL;
}
