/* What Cursor's CLI keeps beside a chat: meta.json has its folder, and store.db its title. */
#include "store/source/cursor/cursor.h"

#include "store/source/kit/foreign_db.h"
#include "store/source/kit/side_file.h"
#include "store/util/text.h"

#include <ctype.h>

/* The table's one value is JSON, written in hexadecimal. */
static cJSON *parse_hex_json(const char *hex)
{
    struct buf json = {0};
    for (; hex && isxdigit((unsigned char)hex[0]) && isxdigit((unsigned char)hex[1]); hex += 2)
        buf_putc(&json, (char)strtol((char[]){hex[0], hex[1], '\0'}, NULL, 16));
    cJSON *value = json_parse(buf_text(&json), NULL);
    buf_release(&json);
    return value;
}

static bool load_description(sqlite3 *db, void *context, struct error *err)
{
    cJSON **description = context;
    struct stmt rows = foreign_db_select(db, "value", "meta", "");
    while (!*description && stmt_next(&rows))
        *description = parse_hex_json(stmt_text(&rows, 0));
    return stmt_finish(&rows, err);
}

static void read_store(struct cursor_log *log, const char *path)
{
    cJSON *description = NULL;
    struct error cause;
    if (foreign_db_read(path, NAMES("meta"), load_description, &description, &cause)) {
        const char *title = json_text(description, "name");
        if (!text_equal(title, "New Agent")) /* until it has named the chat */
            recorder_set(log->recorder, &recorder_session(log->recorder)->generated_title, title);
        recorder_time(log->recorder, json_time(description, "createdAt"));
    } else if (cause.kind == ERROR_BUSY) {
        reading_try_again(log->reading, path, &cause);
    } else {
        reading_problem(log->reading, path, 0, "%s", cause.message);
    }
    cJSON_Delete(description);
}

void cursor_read_metadata(struct cursor_log *log)
{
    struct session *session = recorder_session(log->recorder);
    cJSON *meta = side_file_json(log->reading, CURSOR_CHAT_META);
    recorder_set(log->recorder, &session->cwd, json_text(meta, "cwd"));
    recorder_set(log->recorder, &session->generated_title, json_text(meta, "title"));
    recorder_time(log->recorder, json_time(meta, "createdAtMs"));
    log->end_ms = json_time(meta, "updatedAtMs");
    cJSON_Delete(meta);
    const struct unit_file *store = unit_file(log->reading->unit, CURSOR_CHAT_STORE);
    if (store)
        read_store(log, store->path);
}
