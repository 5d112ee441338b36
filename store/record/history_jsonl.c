#include "store/record/history_jsonl.h"

#include "store/record/fields.h"
#include "store/util/text.h"

#include <inttypes.h>
#include <string.h>

static void begin_line(struct buf *out, const char *type)
{
    json_begin_object(out, NULL);
    json_put_text(out, "type", type);
}

static void end_line(struct buf *out)
{
    json_end_object(out);
    buf_putc(out, '\n');
}

static void write_line(struct buf *out, const char *type, const struct field *fields, const void *record)
{
    begin_line(out, type);
    fields_write(fields, record, out);
    end_line(out);
}

void mark_write_jsonl(const struct mark *mark, struct buf *out)
{
    write_line(out, "mark", MARK_FIELDS, mark);
}

static void write_claims(const struct history *history, struct buf *out)
{
    begin_line(out, "claims");
    json_begin_array(out, "uids");
    LIST_EACH (const struct claim, claim, history->claims) {
        json_put_raw(out, NULL, "\"");
        buf_printf(out, "%" PRIx64 "\"", claim->uid);
    }
    json_end_array(out);
    end_line(out);
}

void history_write_jsonl(const struct history *history, struct buf *out)
{
    begin_line(out, "session");
    json_put_int(out, "daybook", HISTORY_FORMAT_VERSION);
    fields_write(SESSION_FIELDS, &history->session, out);
    if (history->rewound)
        json_put_int(out, "kept_turns", history->kept_turns);
    end_line(out);
    LIST_EACH (const struct turn, turn, history->turns)
        write_line(out, "turn", TURN_FIELDS, turn);
    LIST_EACH (const struct call, call, history->calls)
        write_line(out, "call", CALL_FIELDS, call);
    LIST_EACH (const struct thought, thought, history->thoughts)
        write_line(out, "thought", THOUGHT_FIELDS, thought);
    LIST_EACH (const struct touch, touch, history->touches)
        write_line(out, "file", TOUCH_FIELDS, touch);
    LIST_EACH (const struct ref, ref, history->refs)
        write_line(out, "ref", REF_FIELDS, ref);
    LIST_EACH (const struct checkpoint, checkpoint, history->checkpoints)
        write_line(out, "checkpoint", CHECKPOINT_FIELDS, checkpoint);
    LIST_EACH (const struct usage, usage, history->usage)
        write_line(out, "usage", USAGE_FIELDS, usage);
    LIST_EACH (const struct mark, mark, history->marks)
        mark_write_jsonl(mark, out);
    if (history->claims.count)
        write_claims(history, out);
}

const char *history_line_session(const cJSON *line)
{
    return json_is(line, "type", "session") ? text_or(json_text(line, "id"), NULL) : NULL;
}

static bool read_session(struct history *history, const cJSON *line, struct error *err)
{
    int64_t version = json_int(line, "daybook", 0), kept = json_int(line, "kept_turns", -1);
    if (version > HISTORY_FORMAT_VERSION)
        return error_set(err, ERROR_LIMIT, "written by a newer daybook (format %" PRId64 ")", version);
    if (version < 1 || !history_line_session(line))
        return error_set(err, ERROR_CORRUPT, "not a session that daybook wrote");
    fields_read(SESSION_FIELDS, line, &history->session, &history->arena);
    if (kept >= 0 && kept < INT32_MAX)
        history_rewind(history, (int)kept);
    history->rewound = false;
    return true;
}

static bool read_turn(struct history *history, const cJSON *line)
{
    struct turn turn, *last = history->turns.count ? LIST_LAST(history->turns) : NULL;
    fields_read(TURN_FIELDS, line, &turn, &history->arena);
    if (turn.prompt && turn.index > (last ? last->index : NO_TURN) && turn.index < RECORD_NUMBER_LIMIT) {
        LIST_ADD(history->turns, turn);
        return true;
    }
    if (turn.prompt || !last || turn.index != last->index)
        return false;
    turn.prompt = last->prompt;
    turn.reply = turn.reply ? arena_printf(&history->arena, "%s%s", text_or(last->reply, ""), turn.reply) : last->reply;
    *last = turn;
    return true;
}

/* Numbers rise through a file, so one that does not is a later word on an earlier record. */
#define ADD_OR_REPLACE(list, record)                                                                                   \
    do {                                                                                                               \
        size_t low = 0, high = (list).count;                                                                           \
        while (low < high) {                                                                                           \
            size_t middle = (low + high) / 2;                                                                          \
            *((list).items[middle].number < (record).number ? &low : &high) =                                          \
                middle + ((list).items[middle].number < (record).number);                                              \
        }                                                                                                              \
        if (low == (list).count)                                                                                       \
            LIST_ADD(list, record);                                                                                    \
        else if ((list).items[low].number == (record).number)                                                          \
            (list).items[low] = (record);                                                                              \
    } while (0)

static bool is_number(int number)
{
    return number >= 0 && number < RECORD_NUMBER_LIMIT;
}

static bool read_call(struct history *history, const cJSON *line)
{
    struct call call = {.offset = UNKNOWN, .end_offset = UNKNOWN};
    fields_read(CALL_FIELDS, line, &call, &history->arena);
    if (is_number(call.number))
        ADD_OR_REPLACE(history->calls, call);
    return is_number(call.number);
}

static bool read_thought(struct history *history, const cJSON *line)
{
    struct thought thought;
    fields_read(THOUGHT_FIELDS, line, &thought, &history->arena);
    if (!is_number(thought.number) || !thought.text)
        return false;
    ADD_OR_REPLACE(history->thoughts, thought);
    return true;
}

static bool read_touch(struct history *history, const cJSON *line)
{
    struct touch touch;
    fields_read(TOUCH_FIELDS, line, &touch, &history->arena);
    if (touch.path)
        LIST_ADD(history->touches, touch);
    return touch.path != NULL;
}

static bool read_ref(struct history *history, const cJSON *line)
{
    struct ref ref;
    fields_read(REF_FIELDS, line, &ref, &history->arena);
    history_add_ref(history, &ref);
    return ref.value != NULL;
}

static bool read_checkpoint(struct history *history, const cJSON *line)
{
    struct checkpoint checkpoint;
    fields_read(CHECKPOINT_FIELDS, line, &checkpoint, &history->arena);
    if (checkpoint.number < 0 || checkpoint.number >= CHECKPOINT_LIMIT)
        return false;
    ADD_OR_REPLACE(history->checkpoints, checkpoint);
    return true;
}

static bool read_usage(struct history *history, const cJSON *line)
{
    struct usage usage;
    fields_read(USAGE_FIELDS, line, &usage, &history->arena);
    if (is_number(usage.number))
        ADD_OR_REPLACE(history->usage, usage);
    return is_number(usage.number);
}

static bool read_mark(struct history *history, const cJSON *line)
{
    struct mark mark;
    fields_read(MARK_FIELDS, line, &mark, &history->arena);
    mark.value = text_or(mark.value, "");
    bool usable = mark.session_id && name_index(MARK_KIND_NAMES, json_text(line, "kind")) >= 0;
    if (usable)
        LIST_ADD(history->marks, mark);
    return usable;
}

static bool read_claims(struct history *history, const cJSON *line)
{
    const cJSON *uid, *uids = json_array(line, "uids");
    cJSON_ArrayForEach (uid, uids)
        if (cJSON_IsString(uid))
            LIST_ADD(history->claims, (struct claim){strtoull(uid->valuestring, NULL, 16), 0});
    return true;
}

bool history_read_line(struct history *history, const cJSON *line, struct error *err)
{
    static const struct {
        const char *type;
        bool (*read)(struct history *history, const cJSON *line);
    } READERS[] = {
        {"turn", read_turn},   {"call", read_call}, {"thought", read_thought},
        {"file", read_touch},  {"ref", read_ref},   {"checkpoint", read_checkpoint},
        {"usage", read_usage}, {"mark", read_mark}, {"claims", read_claims},
    };
    const char *type = json_text(line, "type");
    if (text_equal(type, "session"))
        return read_session(history, line, err);
    for (size_t i = 0; i < COUNT_OF(READERS); i++)
        if (text_equal(type, READERS[i].type))
            return READERS[i].read(history, line) ||
                   error_set(err, ERROR_CORRUPT, "a %s that is incomplete or out of order", type);
    return true;
}
