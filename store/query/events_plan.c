#include "store/query/events_plan.h"

enum {
    SESSION_COLUMN,
    TIME_COLUMN,
    TYPE_COLUMN,
    FIRST_SPARSE_COLUMN /* from here on, each is NULL for most types */
};

enum {
    EVENTS_PER_SESSION = 200,
    EVENTS_PER_VALUE = 10
};

/* So high that the planner starts from the other table whenever that tells the session. */
static const double COST_OF_ALL = 1e15;
static const double COST_OF_INDEXING_ALL = 1e5;

/* None of these holds for NULL. */
static const struct comparison {
    unsigned char code;
    const char *sql;
} COMPARISONS[] = {
    {SQLITE_INDEX_CONSTRAINT_EQ, "="},      {SQLITE_INDEX_CONSTRAINT_NE, "<>"},     {SQLITE_INDEX_CONSTRAINT_GT, ">"},
    {SQLITE_INDEX_CONSTRAINT_GE, ">="},     {SQLITE_INDEX_CONSTRAINT_LT, "<"},      {SQLITE_INDEX_CONSTRAINT_LE, "<="},
    {SQLITE_INDEX_CONSTRAINT_LIKE, "LIKE"}, {SQLITE_INDEX_CONSTRAINT_GLOB, "GLOB"},
};

struct condition {
    int column;
    const char *comparison; /* NULL for any other test */
    bool is_equality, needs_value;
    const char *collation;
    sqlite3_value *constant; /* what it is compared with, unless that comes from another table */
};

struct planning {
    const struct event_columns *columns;
    sqlite3_index_info *plan;
    struct buf sql;
    int parameters;
    bool has_session;
};

static bool read_condition(sqlite3_index_info *plan, int place, struct condition *out)
{
    const struct sqlite3_index_constraint *constraint = &plan->aConstraint[place];
    if (!constraint->usable || constraint->iColumn < 0)
        return false;
    *out =
        (struct condition){.column = constraint->iColumn, .is_equality = constraint->op == SQLITE_INDEX_CONSTRAINT_EQ};
    for (size_t i = 0; i < COUNT_OF(COMPARISONS); i++)
        if (COMPARISONS[i].code == constraint->op)
            out->comparison = COMPARISONS[i].sql;
    out->needs_value = out->comparison || constraint->op == SQLITE_INDEX_CONSTRAINT_ISNOTNULL;
    if (out->comparison) {
        out->collation = sqlite3_vtab_collation(plan, place);
        sqlite3_vtab_rhs_value(plan, place, &out->constant);
    }
    return out->needs_value;
}

static bool is_exact(const struct condition *condition)
{
    return sqlite3_stricmp(condition->collation, "BINARY") == 0;
}

/* A session narrows each part of the view, and a type rules out whole parts. */
static bool is_lookup(const struct condition *condition)
{
    return (condition->column == SESSION_COLUMN || condition->column == TYPE_COLUMN) && condition->is_equality &&
           is_exact(condition);
}

/* The view would not convert a constant of another type as the table's column does. */
static bool is_filter(const struct planning *planning, const struct condition *condition)
{
    if (condition->column < FIRST_SPARSE_COLUMN || !condition->constant || !is_exact(condition))
        return false;
    bool is_number = planning->columns->items[condition->column].kind == VALUE_NUMBER;
    return sqlite3_value_type(condition->constant) == (is_number ? SQLITE_INTEGER : SQLITE_TEXT);
}

static bool is_join_on_other_column(const struct condition *condition)
{
    if (!condition->is_equality || condition->constant)
        return false;
    if (condition->column == TIME_COLUMN)
        return is_exact(condition) || sqlite3_stricmp(condition->collation, "instant") == 0;
    return condition->column >= FIRST_SPARSE_COLUMN && is_exact(condition);
}

static void add_condition(struct planning *planning, int place)
{
    struct condition condition;
    if (!read_condition(planning->plan, place, &condition))
        return;
    const char *name = planning->columns->items[condition.column].name;
    if (condition.column >= FIRST_SPARSE_COLUMN)
        buf_printf(&planning->sql, " AND %s IS NOT NULL", name);
    if (!is_filter(planning, &condition) && !is_lookup(&condition))
        return;
    planning->has_session |= condition.column == SESSION_COLUMN;
    buf_printf(&planning->sql, " AND %s %s ?", name, condition.comparison);
    planning->plan->aConstraintUsage[place].argvIndex = ++planning->parameters;
}

static void choose_route(const struct planning *planning)
{
    sqlite3_index_info *plan = planning->plan;
    plan->idxNum = ROUTE_DIRECT;
    plan->estimatedCost = planning->has_session ? (double)EVENTS_PER_SESSION : COST_OF_ALL;
    plan->estimatedRows = (sqlite3_int64)plan->estimatedCost;
    for (int i = 0; i < plan->nConstraint; i++) {
        struct condition condition;
        if (!read_condition(plan, i, &condition) || !is_join_on_other_column(&condition))
            continue;
        plan->idxNum = condition.column;
        plan->aConstraintUsage[i].argvIndex = planning->parameters + 1;
        plan->estimatedCost = planning->has_session ? (double)EVENTS_PER_VALUE : COST_OF_INDEXING_ALL;
        plan->estimatedRows = EVENTS_PER_VALUE;
        return;
    }
}

int events_plan(const struct event_columns *columns, sqlite3_index_info *plan)
{
    struct planning planning = {.columns = columns, .plan = plan};
    buf_puts(&planning.sql, "SELECT ");
    for (size_t column = 0; column < columns->count; column++) {
        bool is_used = plan->colUsed >> column & 1;
        buf_printf(&planning.sql, "%s, ", is_used ? columns->items[column].name : "NULL");
    }
    buf_puts(&planning.sql, "row_id, is_end FROM temp.event_rows WHERE true");
    for (int i = 0; i < plan->nConstraint; i++)
        add_condition(&planning, i);
    choose_route(&planning);
    plan->idxStr = sqlite3_mprintf("%s", buf_text(&planning.sql));
    plan->needToFreeIdxStr = true;
    buf_release(&planning.sql);
    return plan->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}
