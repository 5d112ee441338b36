#include "store/query/query.h"

#include "store/price/prices.h"
#include "store/query/events_table.h"
#include "store/schema/index_db.h"
#include "store/schema/sql_names.h"
#include "store/schema/tokenizer.h"
#include "store/util/text.h"

#include <strings.h>

extern const char PUBLIC_TABLES_SQL[];

enum {
    STEPS_BETWEEN_CANCEL_CHECKS = 1000
};

struct kept_statement {
    const char *sql;
    struct stmt stmt;
};

struct query {
    const struct settings *settings;
    sqlite3 *db;
    const atomic_bool *cancel;
    int denials;
    bool has_public_tables;
    struct events_memory events;
    bool has_followed; /* the index to another file */
    int holds;
    LIST(struct kept_statement *) kept;
    struct stmt *snapshot; /* while it stands on its row, SQLite keeps the read transaction */
    int64_t generation;
    struct prices *prices;
    fts5_api *fts_api;
    struct query_cache search_cache;
};

static bool is_allowed(int action, const char *first, const char *second)
{
    switch (action) {
    case SQLITE_SELECT:
    case SQLITE_READ:
    case SQLITE_RECURSIVE:
        return true;
    case SQLITE_FUNCTION:
        return strcasecmp(second, "load_extension") != 0 && strcasecmp(second, "fts3_tokenizer") != 0;
    case SQLITE_UPDATE: /* virtual tables ask while they connect; a real update of it is still refused */
        return text_equal(first, "sqlite_master");
    case SQLITE_PRAGMA: /* FTS5 issues the one; pragma_table_info() the other */
        return (!second && strcasecmp(first, "data_version") == 0) || strcasecmp(first, "table_info") == 0;
    default:
        return false;
    }
}

/* The word list keeps words of sessions that are gone or excluded, and has credentials without what tells that they are
 * ones. Search shows a word only with a document that has it; typed SQL would show them all. */
static bool reads_word_list(int action, const char *table, const char *column)
{
    return action == SQLITE_READ && text_or(column, NULL) && text_is_one_of(table, NAMES("word", "word_page"));
}

static int authorize(void *context, int action, const char *first, const char *second, const char *database,
                     const char *view)
{
    (void)database, (void)view;
    struct query *query = context;
    bool allowed =
        is_allowed(action, first, second) && !(query->has_public_tables && reads_word_list(action, first, second));
    query->denials += !allowed;
    return allowed ? SQLITE_OK : SQLITE_DENY;
}

static int is_cancelled(void *context)
{
    const struct query *query = context;
    return query->cancel && atomic_load(query->cancel);
}

static int64_t count_of(sqlite3_value *value)
{
    return sqlite3_value_type(value) == SQLITE_NULL ? UNKNOWN : sqlite3_value_int64(value);
}

static void usage_cost_function(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    struct error failure;
    const struct prices *prices = query_prices(sqlite3_user_data(context), &failure);
    if (!prices) {
        sqlite3_result_error(context, failure.message, -1);
        return;
    }
    struct usage usage = {.model = (const char *)sqlite3_value_text(values[0]),
                          .flags = sqlite3_value_int(values[1]),
                          .requests = 1,
                          .input = count_of(values[2]),
                          .cache_read = count_of(values[3]),
                          .cache_write = count_of(values[4]),
                          .cache_write_1h = sqlite3_value_int64(values[5]),
                          .output = count_of(values[6]),
                          .web_searches = sqlite3_value_int64(values[7]),
                          .nano_aiu = sqlite3_value_int64(values[8])};
    struct cost cost = prices_cost_or_logged(prices, &usage, (const char *)sqlite3_value_text(values[9]));
    if (cost.basis != COST_UNKNOWN)
        sqlite3_result_double(context, cost.usd);
}

static void disconnect(struct query *query)
{
    LIST_EACH (struct kept_statement *, kept, query->kept) {
        stmt_finish(&(*kept)->stmt, NULL);
        free(*kept);
    }
    LIST_RELEASE(query->kept);
    sqlite3_close_v2(query->db);
}

static bool connect_to_index(struct query *query, struct error *err)
{
    sqlite3 *db = index_db_open(query->settings->index_path, SQLITE_OPEN_READONLY, err);
    if (!db)
        return false;
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_limit(db, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_create_function(db, "usage_cost", 10, SQLITE_UTF8 | SQLITE_DETERMINISTIC, query, usage_cost_function, NULL,
                            NULL);
    sqlite3_progress_handler(db, STEPS_BETWEEN_CANCEL_CHECKS, is_cancelled, query);
    if (sqlite3_set_authorizer(db, authorize, query) != SQLITE_OK) {
        db_error(db, err);
        sqlite3_close(db);
        return false;
    }
    disconnect(query);
    query->db = db;
    query->fts_api = NULL;
    query->has_public_tables = false;
    return true;
}

struct query *query_open(const struct settings *settings, struct error *err)
{
    struct query *query = xcalloc(1, sizeof *query);
    query->settings = settings;
    if (connect_to_index(query, err))
        return query;
    free(query);
    return NULL;
}

void query_close(struct query *query)
{
    if (!query)
        return;
    if (query->search_cache.contents)
        query->search_cache.free(query->search_cache.contents);
    if (query->prices)
        prices_free(query->prices);
    disconnect(query);
    event_answers_release(&query->events.answers);
    free(query);
}

const struct settings *query_settings(const struct query *query)
{
    return query->settings;
}

void query_set_cancel(struct query *query, const atomic_bool *cancel)
{
    query->cancel = cancel;
}

const atomic_bool *query_cancel_flag(const struct query *query)
{
    return query->cancel;
}

static bool has_moved(const struct query *query)
{
    int moved = 0;
    return sqlite3_file_control(query->db, "main", SQLITE_FCNTL_HAS_MOVED, &moved) == SQLITE_OK && moved;
}

/* The index may have been deleted and built again while we had it open. */
static void follow_replacement(struct query *query)
{
    if (!query->holds && has_moved(query) && connect_to_index(query, NULL))
        query->has_followed = true;
}

bool query_index_is_gone(const struct query *query)
{
    return query->has_followed || has_moved(query);
}

void query_hold(struct query *query)
{
    follow_replacement(query);
    if (query->holds++)
        return;
    query->snapshot = query_kept_statement(query, "SELECT value FROM meta WHERE name = 'generation'");
    query->generation = stmt_next(query->snapshot) ? stmt_int(query->snapshot, 0) : -1;
}

void query_let_go(struct query *query)
{
    if (--query->holds == 0)
        stmt_reset(query->snapshot);
}

int64_t query_generation(struct query *query)
{
    query_hold(query);
    query_let_go(query);
    return query->generation;
}

struct stmt query_prepare(struct query *query, const char *sql)
{
    follow_replacement(query);
    return stmt_prepare_named(query->db, sql);
}

struct stmt *query_kept_statement(struct query *query, const char *sql)
{
    size_t at = 0;
    while (at < query->kept.count && query->kept.items[at]->sql != sql)
        at++;
    if (at == query->kept.count)
        LIST_ADD(query->kept, xcalloc(1, sizeof(struct kept_statement)));
    struct kept_statement *kept = query->kept.items[at];
    if (!kept->sql || kept->stmt.failure) {
        stmt_finish(&kept->stmt, NULL);
        *kept = (struct kept_statement){sql, stmt_prepare_named(query->db, sql)};
    }
    return &kept->stmt;
}

sqlite3 *query_connection(struct query *query)
{
    return query->db;
}

sqlite3 *query_public_connection(struct query *query, struct error *err)
{
    follow_replacement(query);
    event_answers_release(&query->events.answers);
    if (!query->has_public_tables) {
        sqlite3_set_authorizer(query->db, NULL, NULL);
        query->has_public_tables = events_table_register(query->db, &query->events, err) &&
                                   db_exec_named(query->db, PUBLIC_TABLES_SQL, err) &&
                                   db_exec(query->db, "PRAGMA query_only = ON", err);
        sqlite3_set_authorizer(query->db, authorize, query);
    }
    return query->has_public_tables ? query->db : NULL;
}

static void make_events_a_view(struct query *query)
{
    sqlite3_set_authorizer(query->db, NULL, NULL);
    db_exec(query->db, "PRAGMA query_only = OFF", NULL);
    db_exec(query->db, EVENTS_AS_VIEW, NULL);
    db_exec(query->db, "PRAGMA query_only = ON", NULL);
    sqlite3_set_authorizer(query->db, authorize, query);
}

int query_first_step(struct query *query, sqlite3_stmt *statement)
{
    query->events = (struct events_memory){.answers = query->events.answers, .may_give_up = true};
    int code = sqlite3_step(statement);
    query->events.may_give_up = false;
    if (!query->events.gave_up)
        return code;
    sqlite3_reset(statement);
    event_answers_release(&query->events.answers);
    make_events_a_view(query);
    return sqlite3_step(statement); /* SQLite prepares it again, under the authorizer */
}

int query_take_denials(struct query *query)
{
    int denials = query->denials;
    query->denials = 0;
    return denials;
}

const struct prices *query_prices(struct query *query, struct error *err)
{
    if (!query->prices)
        query->prices = prices_load(query->settings, err);
    return query->prices;
}

fts5_api *query_fts_api(struct query *query)
{
    if (!query->fts_api)
        query->fts_api = tokenizer_fts_api(query->db);
    return query->fts_api;
}

struct query_cache *query_search_cache(struct query *query)
{
    return &query->search_cache;
}
