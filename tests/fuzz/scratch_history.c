/* An input as an agent's files. */
#include "tests/fuzz/harness.h"

#include "store/util/db.h"
#include "store/util/map.h"
#include "store/util/text.h"

enum {
    INPUTS_PER_DEEP_CHECK = 32
};

bool fuzz_goes_deep(const uint8_t *data, size_t size)
{
    return hash_bytes(data, size, 0) % INPUTS_PER_DEEP_CHECK == 0;
}

static void bind_value(sqlite3_stmt *insert, int place, const cJSON *value)
{
    if (cJSON_IsString(value))
        sqlite3_bind_text(insert, place, value->valuestring, -1, SQLITE_STATIC);
    else if (cJSON_IsNumber(value) && (double)json_int(value, "", 0) == value->valuedouble)
        sqlite3_bind_int64(insert, place, json_int(value, "", 0));
    else if (cJSON_IsNumber(value))
        sqlite3_bind_double(insert, place, value->valuedouble);
    else if (cJSON_IsBool(value))
        sqlite3_bind_blob(insert, place, "\xff\0\x1b", 3, SQLITE_STATIC); /* what JSON cannot spell */
    else if (value && !cJSON_IsNull(value))
        sqlite3_bind_text(insert, place, cJSON_PrintUnformatted(value), -1, cJSON_free);
    else
        sqlite3_bind_null(insert, place);
}

/* The first row names the columns. A table that SQLite refuses is left out. */
static void add_table(sqlite3 *db, const char *name, const cJSON *rows)
{
    const cJSON *first = rows && cJSON_IsObject(rows->child) ? rows->child : NULL, *column, *row;
    char *columns = NULL, *places = NULL;
    cJSON_ArrayForEach (column, first) {
        columns = sqlite3_mprintf("%z%s\"%w\"", columns, columns ? "," : "", column->string);
        places = sqlite3_mprintf("%z%s?", places, places ? "," : "");
    }
    char *create = sqlite3_mprintf("CREATE TABLE \"%w\" (%z)", name, columns);
    char *fill = sqlite3_mprintf("INSERT INTO \"%w\" VALUES (%z)", name, places);
    sqlite3_stmt *insert = NULL;
    if (db_exec(db, create, NULL) && sqlite3_prepare_v2(db, fill, -1, &insert, NULL) == SQLITE_OK)
        cJSON_ArrayForEach (row, rows) {
            int place = 1;
            cJSON_ArrayForEach (column, first)
                bind_value(insert, place++, cJSON_GetObjectItemCaseSensitive(row, column->string));
            sqlite3_step(insert);
            sqlite3_reset(insert);
        }
    sqlite3_finalize(insert);
    sqlite3_free(create);
    sqlite3_free(fill);
}

static void write_database(const char *path, struct bytes tables)
{
    sqlite3 *db;
    assert_int_equal(sqlite3_open(":memory:", &db), SQLITE_OK);
    const char *rest = arena_strndup(test_arena(), tables.data, tables.length), *line;
    for (size_t length; text_next_line(&rest, &line, &length);) {
        cJSON *table = json_parse(arena_strndup(test_arena(), line, length), NULL);
        add_table(db, text_or(json_text(table, "table"), ""), json_array(table, "rows"));
        cJSON_Delete(table);
    }
    sqlite3_int64 size = 0;
    unsigned char *file = sqlite3_serialize(db, "main", &size, 0);
    write_bytes(path, file, file ? (size_t)size : 0);
    sqlite3_free(file);
    sqlite3_close(db);
}

int fuzz_agent_files(const char *const paths[], const uint8_t *data, size_t size)
{
    fuzz_enter_home();
    struct bytes rest = {(const char *)data, size}, log = {0};
    for (size_t i = 0; paths[i]; i++) {
        struct bytes part = fuzz_next_part(&rest);
        log = i ? log : part;
        if (part.length && text_ends_with(paths[i], ".db"))
            write_database(paths[i], part);
        else if (part.length)
            write_bytes(paths[i], part.data, part.length);
    }
    check_sources(test_settings());
    if (fuzz_goes_deep(data, size)) {
        /* The log grows between two refreshes. */
        write_bytes(paths[0], log.data, hash_bytes(data, size, 1) % (log.length + 1));
        refresh();
        write_bytes(paths[0], log.data, log.length);
        check_index_and_reports();
    }
    fuzz_leave_home();
    return 0;
}
