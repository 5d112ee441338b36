#include "store/record/history_jsonl.h"

#include "store/record/fields.h"

#include <inttypes.h>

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

static void put_hash(struct buf *out, const char *key, uint64_t hash)
{
    json_put_raw(out, key, "\"");
    buf_printf(out, "%" PRIx64 "\"", hash);
}

/* It names the session again, in case the batch's first line is lost. It comes last, for session_file_provenance. */
static void write_provenance(const struct history *history, struct buf *out)
{
    const struct provenance *provenance = &history->provenance;
    if (!provenance->reader && !provenance->restored)
        return;
    begin_line(out, "provenance");
    json_put_text(out, "id", history->session.id);
    json_put_text(out, "source", history->session.source);
    json_put_int(out, "reader", provenance->reader);
    if (provenance->log.lines) {
        json_put_int(out, "log_lines", provenance->log.lines);
        put_hash(out, "log_hash", provenance->log.hash);
        put_hash(out, "files", provenance->roles);
        json_put_int(out, "side_lines", provenance->side_lines);
    }
    if (provenance->log.lines && provenance->earlier_part)
        put_hash(out, "earlier_part", provenance->earlier_part);
    if (provenance->restored)
        json_put_bool(out, "restored", true);
    end_line(out);
}

static void write_rewind(const struct rewind *rewind, struct buf *out)
{
    begin_line(out, "rewind");
    json_put_time(out, "from", rewind->from_ms);
    json_put_time(out, "to", rewind->to_ms);
    end_line(out);
}

static void write_marks_and_end(const struct history *history, struct buf *out)
{
    LIST_EACH (const struct mark, mark, history->marks)
        write_line(out, "mark", MARK_FIELDS, mark);
    write_provenance(history, out);
    begin_line(out, "end");
    end_line(out);
}

static void write_claims(const struct history *history, struct buf *out)
{
    begin_line(out, "claims");
    json_begin_array(out, "uids");
    LIST_EACH (const struct claim, claim, history->claims)
        put_hash(out, NULL, claim->uid);
    json_end_array(out);
    end_line(out);
}

static void write_session(const struct history *history, bool whole, struct buf *out)
{
    begin_line(out, "session");
    json_put_int(out, "daybook", HISTORY_FORMAT_VERSION);
    fields_write(SESSION_FIELDS, &history->session, out);
    if (whole)
        json_put_bool(out, "whole", true);
    else if (history->rewound)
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
    LIST_EACH (const struct rewind, rewind, history->rewinds)
        write_rewind(rewind, out);
    if (history->claims.count)
        write_claims(history, out);
    write_marks_and_end(history, out);
}

void history_write_jsonl(const struct history *history, struct buf *out)
{
    write_session(history, false, out);
}

void history_write_whole_jsonl(const struct history *history, struct buf *out)
{
    write_session(history, true, out);
}

void history_write_marks_jsonl(const struct history *history, struct buf *out)
{
    begin_line(out, "marks");
    json_put_int(out, "daybook", HISTORY_FORMAT_VERSION);
    end_line(out);
    write_marks_and_end(history, out);
}
