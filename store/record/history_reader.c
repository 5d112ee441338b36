#include "store/record/history_reader.h"

#include "store/record/bounds.h"
#include "store/record/fields.h"
#include "store/record/git_names.h"
#include "store/record/history_jsonl.h"
#include "store/util/map.h"
#include "store/util/text.h"

#include <inttypes.h>
#include <string.h>

static bool opens_batch(const cJSON *line)
{
    return json_is(line, "type", "session") || json_is(line, "type", "marks");
}

bool history_reader_is_done(const struct history_reader *reader, const cJSON *line)
{
    const char *id = reader->history.session.id;
    if (reader->expected_id)
        return id && json_is(line, "type", "session") && json_true(line, "whole");
    return opens_batch(line) && (id || reader->in_batch) &&
           (!id || !json_is(line, "id", id) || json_true(line, "whole"));
}

static void close_reply(struct history_reader *reader)
{
    if (reader->reply.length)
        LIST_LAST(reader->history.turns)->reply = arena_take(&reader->history.arena, &reader->reply);
}

static bool read_opening(struct history_reader *reader, const cJSON *line, struct error *err)
{
    int64_t version = json_int(line, "daybook", 0), kept = json_int(line, "kept_turns", -1);
    bool of_session = json_is(line, "type", "session");
    reader->in_batch = false;
    reader->skipping = !reader->expected_id || version > HISTORY_FORMAT_VERSION;
    if (version > HISTORY_FORMAT_VERSION)
        return error_set(err, ERROR_LIMIT, "written by a newer daybook (format %" PRId64 ")", version);
    if (version < 1 ||
        (of_session && (text_is_blank(json_text(line, "id")) || text_is_blank(json_text(line, "source")))))
        return error_set(err, ERROR_CORRUPT, "not a session that daybook wrote");
    reader->in_batch = true;
    reader->skipping = reader->lost_opening = false;
    reader->history.provenance.log = (struct log_digest){0}; /* until this batch's own is read */
    if (of_session)
        fields_read(SESSION_FIELDS, line, &reader->history.session, &reader->history.arena);
    if (kept >= 0 && kept < RECORD_NUMBER_LIMIT) {
        close_reply(reader);
        history_rewind(&reader->history, (int)kept);
        reader->history.rewound = false;
    }
    if (!reader->expected_id)
        return true;
    bool is_expected = json_is(line, "id", reader->expected_id);
    *(is_expected ? &reader->named_expected : &reader->named_other) = true;
    reader->history.session.id = arena_strdup(&reader->history.arena, reader->expected_id);
    return is_expected || error_set(err, ERROR_CORRUPT, "names another session than the file's name does");
}

static void open_without_its_line(struct history_reader *reader)
{
    reader->in_batch = reader->lost_opening = true;
    reader->history.provenance.log = (struct log_digest){0};
    reader->history.session.id = arena_strdup(&reader->history.arena, reader->expected_id);
}

static bool is_number(int number)
{
    return number >= 0 && number < RECORD_NUMBER_LIMIT;
}

/* A turn that does not follow the last one tells of a rewind, where the line that said so is lost, or else that the
 * last one's number is damaged, where it leaves room before this. */
static void make_room_for_turn(struct history_reader *reader, int index)
{
    struct history *history = &reader->history;
    size_t count = history->turns.count;
    if (!count || index > LIST_LAST(history->turns)->index)
        return;
    int before_last = count > 1 ? history->turns.items[count - 2].index : NO_TURN;
    if (reader->lost_opening) {
        close_reply(reader);
        history_rewind(history, index);
        history->rewound = false;
    } else if (index - 1 > before_last) {
        LIST_LAST(history->turns)->index = index - 1;
    }
}

static bool read_turn(struct history_reader *reader, const cJSON *line)
{
    struct history *history = &reader->history;
    struct turn turn;
    fields_read(TURN_FIELDS, line, &turn, &history->arena);
    if (reader->expected_id && turn.prompt && is_number(turn.index))
        make_room_for_turn(reader, turn.index);
    reader->lost_opening = false;
    struct turn *last = history->turns.count ? LIST_LAST(history->turns) : NULL;
    if (turn.prompt && is_number(turn.index) && (!last || turn.index > last->index)) {
        close_reply(reader);
        LIST_ADD(history->turns, turn);
        return true;
    }
    if (turn.prompt || !last || turn.index != last->index)
        return false;
    buf_puts(&reader->reply, reader->reply.length ? NULL : last->reply);
    buf_puts(&reader->reply, turn.reply);
    turn.prompt = last->prompt;
    turn.reply = last->reply;
    *last = turn;
    return true;
}

/* Every record that has a number starts with it. */
static int by_number(const void *a, const void *b)
{
    return COMPARE(*(const int *)a, *(const int *)b);
}

/* Numbers rise through a file, so one that does not is a later word on an earlier record. */
#define ADD_OR_REPLACE(list, record)                                                                                   \
    do {                                                                                                               \
        if (!(list).count || LIST_LAST(list)->number < (record).number) {                                              \
            LIST_ADD(list, record);                                                                                    \
            break;                                                                                                     \
        }                                                                                                              \
        void *earlier = bsearch(&(record), (list).items, (list).count, sizeof(record), by_number);                     \
        if (earlier)                                                                                                   \
            memcpy(earlier, &(record), sizeof(record));                                                                \
    } while (0)

/* One malformed value would fail every query that looks into its column. */
static const char *valid_json(const char *text, bool only_object, struct arena *arena)
{
    cJSON *value = text ? json_parse(text, NULL) : NULL;
    struct buf json = {0};
    if (only_object ? cJSON_IsObject(value) : value != NULL)
        json_put_value(&json, NULL, value, SIZE_MAX);
    else if (text && !only_object)
        json_put_text(&json, NULL, text);
    cJSON_Delete(value);
    const char *valid = json.data && text_equal(json.data, text) ? text : arena_strdup(arena, json.data);
    buf_release(&json);
    return valid;
}

static bool read_call(struct history_reader *reader, const cJSON *line)
{
    struct call call = {.offset = UNKNOWN, .end_offset = UNKNOWN};
    fields_read(CALL_FIELDS, line, &call, &reader->history.arena);
    if (!is_number(call.number))
        return false;
    call.arguments = valid_json(call.arguments, false, &reader->history.arena);
    call.output_size = bounded_count(call.output_size, 0);
    call.reply_offset = bounded_count(call.reply_offset, 0);
    ADD_OR_REPLACE(reader->history.calls, call);
    return true;
}

static bool read_thought(struct history_reader *reader, const cJSON *line)
{
    struct thought thought;
    fields_read(THOUGHT_FIELDS, line, &thought, &reader->history.arena);
    if (!is_number(thought.number) || !thought.text)
        return false;
    thought.reply_offset = bounded_count(thought.reply_offset, 0);
    ADD_OR_REPLACE(reader->history.thoughts, thought);
    return true;
}

static bool read_touch(struct history_reader *reader, const cJSON *line)
{
    struct touch touch;
    fields_read(TOUCH_FIELDS, line, &touch, &reader->history.arena);
    if (text_is_blank(touch.path) || reader->history.touches.count == RECORD_NUMBER_LIMIT)
        return false;
    touch.call = is_number(touch.call) ? touch.call : NO_CALL;
    LIST_ADD(reader->history.touches, touch);
    return true;
}

static bool read_ref(struct history_reader *reader, const cJSON *line)
{
    struct ref ref;
    fields_read(REF_FIELDS, line, &ref, &reader->history.arena);
    if (text_is_blank(ref.value) || reader->history.refs.count == RECORD_NUMBER_LIMIT)
        return false;
    history_add_ref(&reader->history, &ref);
    return true;
}

static bool read_checkpoint(struct history_reader *reader, const cJSON *line)
{
    struct checkpoint checkpoint;
    fields_read(CHECKPOINT_FIELDS, line, &checkpoint, &reader->history.arena);
    if (checkpoint.number < 0 || checkpoint.number >= CHECKPOINT_LIMIT)
        return false;
    ADD_OR_REPLACE(reader->history.checkpoints, checkpoint);
    return true;
}

static bool read_usage(struct history_reader *reader, const cJSON *line)
{
    struct usage usage;
    fields_read(USAGE_FIELDS, line, &usage, &reader->history.arena);
    if (!is_number(usage.number) || !bound_usage(&usage))
        return false;
    ADD_OR_REPLACE(reader->history.usage, usage);
    return true;
}

/* No file may hide a session, since hiding deletes its copy in the archive. */
static bool read_mark(struct history_reader *reader, const cJSON *line)
{
    struct mark mark;
    fields_read(MARK_FIELDS, line, &mark, &reader->history.arena);
    if (name_index(MARK_KIND_NAMES, json_text(line, "kind")) < 0 || mark.kind == MARK_HIDDEN)
        return true;
    mark.value = mark.kind == MARK_STAR ? "" : text_or(mark.value, "");
    mark.detail = valid_json(mark.detail, true, &reader->history.arena);
    bool on_commit = mark.kind == MARK_BOUND || mark.kind == MARK_UNBOUND;
    if (text_is_blank(mark.session_id) || (on_commit && !git_is_commit_hash(mark.value)) ||
        (mark.kind != MARK_STAR && text_is_blank(mark.value)))
        return false;
    LIST_ADD(reader->history.marks, mark);
    return true;
}

static bool read_claims(struct history_reader *reader, const cJSON *line)
{
    const cJSON *uid, *uids = json_array(line, "uids");
    cJSON_ArrayForEach (uid, uids)
        if (cJSON_IsString(uid))
            LIST_ADD(reader->history.claims, (struct claim){strtoull(uid->valuestring, NULL, 16), 0});
    return true;
}

static bool read_rewind(struct history_reader *reader, const cJSON *line)
{
    struct rewind rewind = {json_time(line, "from"), json_time(line, "to")};
    if (rewind.from_ms)
        LIST_ADD(reader->history.rewinds, rewind);
    return rewind.from_ms;
}

static uint64_t read_hash(const cJSON *line, const char *key)
{
    return strtoull(text_or(json_text(line, key), "0"), NULL, 16);
}

struct provenance history_read_provenance(const cJSON *line)
{
    return (struct provenance){.reader = json_int(line, "reader", 0),
                               .log = {json_int(line, "log_lines", 0), read_hash(line, "log_hash")},
                               .roles = read_hash(line, "files"),
                               .side_lines = json_int(line, "side_lines", 0),
                               .earlier_part = read_hash(line, "earlier_part"),
                               .restored = json_true(line, "restored")};
}

static bool read_provenance(struct history_reader *reader, const cJSON *line)
{
    struct history *history = &reader->history;
    history->provenance = history_read_provenance(line);
    reader->named_expected |= reader->expected_id && json_is(line, "id", reader->expected_id);
    if (history->session.id && !history->session.source)
        history->session.source = arena_strdup(&history->arena, text_or(json_text(line, "source"), NULL));
    return true;
}

static bool read_end(struct history_reader *reader, const cJSON *line)
{
    (void)line;
    reader->in_batch = false;
    return true;
}

bool history_read_line(struct history_reader *reader, const cJSON *line, struct error *err)
{
    static const struct {
        const char *type;
        bool (*read)(struct history_reader *reader, const cJSON *line);
    } READERS[] = {
        {"call", read_call},
        {"usage", read_usage},
        {"turn", read_turn},
        {"thought", read_thought},
        {"file", read_touch},
        {"ref", read_ref},
        {"checkpoint", read_checkpoint},
        {"mark", read_mark},
        {"claims", read_claims},
        {"rewind", read_rewind},
        {"provenance", read_provenance},
        {"end", read_end},
    };
    if (opens_batch(line))
        return read_opening(reader, line, err);
    if (reader->skipping)
        return true;
    bool is_adrift = !reader->in_batch;
    if (is_adrift && !reader->expected_id) {
        reader->skipping = true;
        return error_set(err, ERROR_CORRUPT, "no session line comes before this, so it is skipped up to the next");
    }
    const char *type = json_text(line, "type");
    for (size_t i = 0; i < COUNT_OF(READERS); i++) {
        if (!text_equal(type, READERS[i].type))
            continue;
        if (is_adrift)
            open_without_its_line(reader);
        if (!READERS[i].read(reader, line))
            return error_set(err, ERROR_CORRUPT, "a %s that is incomplete, absurd or out of order", type);
        return !is_adrift || error_set(err, ERROR_CORRUPT, "the session line before this is lost");
    }
    return true;
}

static void renumber(const struct map *turns, int *turn)
{
    int64_t dense = NO_TURN;
    if (*turn >= 0)
        map_get(turns, (uint64_t)*turn, &dense);
    *turn = (int)dense;
}

/* A lost line leaves a gap among the turns, and records that point into it. */
static void close_gaps(struct history *history)
{
    struct map turns = {0};
    LIST_EACH (struct turn, turn, history->turns) {
        map_put(&turns, (uint64_t)turn->index, turn - history->turns.items);
        renumber(&turns, &turn->index);
    }
    LIST_EACH (struct call, call, history->calls)
        renumber(&turns, &call->turn);
    LIST_EACH (struct thought, thought, history->thoughts)
        renumber(&turns, &thought->turn);
    LIST_EACH (struct touch, touch, history->touches)
        renumber(&turns, &touch->turn);
    LIST_EACH (struct ref, ref, history->refs)
        renumber(&turns, &ref->turn);
    LIST_EACH (struct checkpoint, checkpoint, history->checkpoints)
        renumber(&turns, &checkpoint->turn);
    LIST_EACH (struct usage, usage, history->usage)
        renumber(&turns, &usage->turn);
    map_release(&turns);
}

/* For a session whose own line is lost. */
static void tell_session_from_turns(struct history *history)
{
    struct session *session = &history->session;
    session->source = text_or(session->source, "unknown");
    if (session->updated_ms)
        return;
    LIST_EACH (const struct turn, turn, history->turns) {
        session->created_ms = session->created_ms ? session->created_ms : turn->time_ms;
        session->updated_ms = MAX(session->updated_ms, MAX(turn->time_ms, turn->end_ms));
    }
}

void history_reader_finish(struct history_reader *reader)
{
    struct session *session = &reader->history.session;
    close_reply(reader);
    buf_release(&reader->reply);
    close_gaps(&reader->history);
    if (reader->expected_id && session->id)
        tell_session_from_turns(&reader->history);
    session->turn_count = (int)reader->history.turns.count;
    if (text_is_blank(session->parent_id) || text_equal(session->parent_id, session->id))
        session->parent_id = NULL;
}

bool history_reader_is_foreign(const struct history_reader *reader)
{
    return reader->named_other && !reader->named_expected;
}
