#include "store/source/kit/copilot/copilot_store.h"

#include "store/source/kit/copilot/copilot_tools.h"
#include "store/source/kit/copilot/copilot_usage.h"
#include "store/source/kit/copilot/copilot_words.h"
#include "store/source/kit/roster.h"
#include "store/util/text.h"

enum {
    TYPICAL_SESSION_BYTES = 4096
};

/* All but the first have a session_id. */
static const char *const TABLES[] = {
    "sessions", "turns", "checkpoints", "session_files", "session_refs", "assistant_usage_events", NULL};

static bool list_sessions(struct roster *roster, sqlite3 *db, struct error *err)
{
    if (!foreign_db_has_column(db, "sessions", "id"))
        return roster_without_sessions(roster, db, "sessions", err);
    const char *columns = "id, updated_at, created_at, cwd, repository, branch, host_type, summary, agent_name";
    bool ok = roster_add_rows(roster, foreign_db_select(db, columns, "sessions", ""), err);
    for (const char *const *table = TABLES + 1; ok && *table; table++)
        ok = roster_add_rows(roster, roster_newest_rows(db, *table, "*"), err);
    return ok;
}

bool copilot_store_list(struct discovery *discovery, struct container *container, struct error *err)
{
    return roster_of_database(discovery, container, TABLES, list_sessions, err);
}

void copilot_store_add(struct discovery *discovery, const struct container *store, const struct entry *entry, int role)
{
    struct unit_file file = {store->path, role, entry->stamp, TYPICAL_SESSION_BYTES, NULL};
    discovery_add(discovery, entry->key, &file, entry->time_ms);
}

struct load {
    const char *id;
    unsigned parts;
    struct history *out;
    struct map turn_by_stored_index;
};

static const char *text_at(struct load *load, const struct stmt *row, int column)
{
    return foreign_db_text(row, column, &load->out->arena);
}

static int turn_at(const struct load *load, const struct stmt *row, int column)
{
    int64_t turn = NO_TURN;
    if (!stmt_is_null(row, column))
        map_get(&load->turn_by_stored_index, hash_text(stmt_text(row, column)), &turn);
    return (int)turn;
}

static void take_session(struct load *load, const struct stmt *row)
{
    load->out->session = (struct session){
        .cwd = text_at(load, row, 1),
        .repository = text_at(load, row, 2),
        .branch = text_at(load, row, 3),
        .host_type = text_at(load, row, 4),
        .summary = text_at(load, row, 5),
        .agent_name = text_at(load, row, 6),
        .agent_description = text_at(load, row, 7),
        .created_ms = foreign_db_time(row, 8),
        .updated_ms = foreign_db_time(row, 9),
    };
}

/* VS Code's reindex writes a row for each reply; one without a typed prompt continues the turn before it. */
static void take_turn(struct load *load, const struct stmt *row)
{
    struct history *out = load->out;
    struct turn turn = {.prompt = text_at(load, row, 2), .reply = text_at(load, row, 3)};
    turn.time_ms = turn.end_ms = foreign_db_time(row, 4);
    bool continues = (text_is_blank(turn.prompt) || copilot_is_button(turn.prompt)) && out->turns.count;
    turn.index = (int)out->turns.count - continues;
    if (continues) {
        struct turn *last = LIST_LAST(out->turns);
        last->end_ms = MAX(last->end_ms, turn.end_ms);
        if (!text_is_blank(turn.reply))
            last->reply = last->reply ? arena_printf(&out->arena, "%s\n\n%s", last->reply, turn.reply) : turn.reply;
    } else {
        turn.reply = text_or(turn.reply, NULL);
        LIST_ADD(out->turns, turn);
    }
    map_put(&load->turn_by_stored_index, hash_text(stmt_text(row, 1)), turn.index);
}

static void take_file(struct load *load, const struct stmt *row)
{
    struct touch touch = {turn_at(load, row, 3), NO_CALL,     foreign_db_time(row, 4), text_at(load, row, 1),
                          text_at(load, row, 2), .diff = NULL};
    enum touch_kind kind;
    bool is_folder = text_equal(touch.tool, "list_dir") || text_equal(touch.tool, "create_directory");
    touch.kind = copilot_tool_touch(touch.tool, &kind) ? (int)kind : TOUCH_EDIT;
    if (!is_folder)
        LIST_ADD(load->out->touches, touch);
}

static void take_ref(struct load *load, const struct stmt *row)
{
    struct ref ref = {name_index(REF_TYPE_NAMES, stmt_text(row, 1)), text_at(load, row, 2),
                      .turn = turn_at(load, row, 3), .time_ms = foreign_db_time(row, 4)};
    ref.made = ref.type == REF_COMMIT;
    if (ref.type >= 0 && !text_is_blank(ref.value))
        LIST_ADD(load->out->refs, ref);
}

static void take_checkpoint(struct load *load, const struct stmt *row)
{
    struct checkpoint checkpoint = {.time_ms = foreign_db_time(row, 2), .title = text_at(load, row, 3)};
    for (int section = 0; section < SECTION_COUNT; section++)
        checkpoint.sections[section] = text_at(load, row, 4 + section);
    LIST_ADD(load->out->checkpoints, checkpoint);
}

static void take_usage(struct load *load, const struct stmt *row)
{
    struct usage usage = {
        .time_ms = foreign_db_time(row, 2),
        .model = text_at(load, row, 3),
        .input = stmt_int_or(row, 4, UNKNOWN),
        .output = stmt_int_or(row, 5, UNKNOWN),
        .cache_read = stmt_int_or(row, 6, UNKNOWN),
        .cache_write = stmt_int_or(row, 7, UNKNOWN),
        .flags = stmt_is_null(row, 8) ? 0 : USAGE_SUBAGENT,
    };
    copilot_usage_initiator(&usage, stmt_text(row, 9), stmt_is_null(row, 10) ? (double)UNKNOWN : stmt_double(row, 10));
    copilot_usage_charge(&usage, stmt_int_or(row, 11, UNKNOWN));
    cJSON *details =
        usage.flags & USAGE_COMPACTION && !stmt_is_null(row, 12) ? json_parse(stmt_text(row, 12), NULL) : NULL;
    copilot_usage_details(&usage, details);
    cJSON_Delete(details);
    LIST_ADD(load->out->usage, usage);
}

static const struct table {
    unsigned part;
    const char *name, *columns, *rest;
    void (*take)(struct load *load, const struct stmt *row);
} TABLES_TO_LOAD[] = {
    {0, "sessions",
     "id, cwd, repository, branch, host_type, summary, agent_name, agent_description, created_at, updated_at",
     "WHERE id = :id", take_session},
    {STORE_CONVERSATION, "turns", "session_id, turn_index, user_message, assistant_response, timestamp",
     "WHERE session_id = :id ORDER BY turn_index", take_turn},
    {STORE_CONVERSATION, "session_files", "session_id, file_path, tool_name, turn_index, first_seen_at",
     "WHERE session_id = :id ORDER BY first_seen_at, file_path", take_file},
    {STORE_CONVERSATION, "session_refs", "session_id, ref_type, ref_value, turn_index, created_at",
     "WHERE session_id = :id ORDER BY created_at, ref_value", take_ref},
    {STORE_CONVERSATION, "checkpoints",
     "session_id, checkpoint_number, created_at, title, overview, history, work_done, technical_details, "
     "important_files, next_steps",
     "WHERE session_id = :id ORDER BY checkpoint_number", take_checkpoint},
    {STORE_LEDGER, "assistant_usage_events",
     "session_id, id, created_at, model, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, "
     "agent_id, initiator, request_multiplier, total_nano_aiu, token_details_json",
     "WHERE session_id = :id ORDER BY id", take_usage},
};

static bool load_tables(sqlite3 *db, void *context, struct error *err)
{
    struct load *load = context;
    for (const struct table *table = TABLES_TO_LOAD; table < TABLES_TO_LOAD + COUNT_OF(TABLES_TO_LOAD); table++) {
        if (table->part && !(table->part & load->parts))
            continue;
        struct stmt rows = foreign_db_select(db, table->columns, table->name, table->rest);
        stmt_bind_text(&rows, ":id", load->id);
        while (stmt_next(&rows))
            table->take(load, &rows);
        if (!stmt_finish(&rows, err))
            return false;
    }
    return true;
}

bool copilot_store_load(const char *path, const char *id, unsigned parts, struct history *out, struct error *err)
{
    struct load load = {id, parts, out, {0}};
    bool ok = foreign_db_read(path, TABLES, load_tables, &load, err);
    map_release(&load.turn_by_stored_index);
    if (!ok)
        history_release(out);
    return ok;
}

void copilot_record_place(struct recorder *recorder, const struct session *place)
{
    struct session *session = recorder_session(recorder);
    recorder_set_once(recorder, &session->cwd, place->cwd);
    recorder_set_once(recorder, &session->git_root, place->git_root);
    recorder_set_once(recorder, &session->repository, place->repository);
    recorder_set_once(recorder, &session->branch, place->branch);
    recorder_set_once(recorder, &session->host_type, place->host_type);
}

static int turn_of_time(const struct recorder *recorder, int64_t time_ms)
{
    return time_ms ? recorder_turn_at(recorder, time_ms) : NO_TURN;
}

void copilot_store_record(struct recorder *recorder, const struct history *stored, size_t first)
{
    /* The store's turn numbers mean nothing among turns from another file. */
    bool merging = first || recorder_turn_count(recorder);
    for (size_t i = first; i < stored->turns.count; i++) {
        const struct turn *turn = &stored->turns.items[i];
        recorder_prompt(recorder, turn->time_ms, turn->prompt, NULL);
        recorder_reply(recorder, turn->end_ms, turn->reply);
    }
    LIST_EACH (const struct touch, each, stored->touches) {
        struct touch touch = *each;
        touch.turn = merging || touch.turn == NO_TURN ? turn_of_time(recorder, touch.time_ms) : touch.turn;
        if (copilot_first_touch(recorder, touch.path, (enum touch_kind)touch.kind))
            recorder_touch(recorder, &touch);
    }
    LIST_EACH (const struct ref, each, stored->refs) {
        struct ref ref = *each;
        ref.turn = merging || ref.turn == NO_TURN ? turn_of_time(recorder, ref.time_ms) : ref.turn;
        recorder_ref(recorder, &ref);
    }
    LIST_EACH (const struct checkpoint, checkpoint, stored->checkpoints)
        recorder_checkpoint(recorder, checkpoint);
}
