/* One row for each field of history.h. A stored one also needs its column in store/schema/schema.sql. */
#include "store/record/fields.h"

#define TYPE_OF(record, path)                                                                                          \
    _Generic(((struct record *)NULL)->path, const char *: FIELD_TEXT, int: FIELD_INT, int64_t: FIELD_LONG,             \
             double: FIELD_DOUBLE, bool: FIELD_BOOL)
#define AT(record, path) .member = #path, .offset = offsetof(struct record, path)

#define FIELD(record, path) AT(record, path), .name = #path, .type = TYPE_OF(record, path)
#define RENAMED(record, path, as) AT(record, path), .name = as, .type = TYPE_OF(record, path)
#define TIME(record, path, as) AT(record, path), .name = as, .type = FIELD_TIME
#define CHOICE(record, path, as, choices) AT(record, path), .name = as, .type = FIELD_NAME, .names = choices

enum {
    FILES = FIELD_IN_FILES,
    STORED = FIELD_INSERTED | FIELD_SELECTED,
    DERIVED = FIELD_SELECTED, /* the writer has its own way with it */
    PUBLIC = FIELD_PRINTED | FIELD_IN_VIEW
};

#define ROW_NUMBER "{row_number(id)}"

/* Scripts count on the order of the public ones: a new one goes last. */
const struct field SESSION_FIELDS[] = {
    {FIELD(session, id), .uses = FILES | STORED | PUBLIC},
    {FIELD(session, cwd), .uses = FILES | STORED | PUBLIC},
    {FIELD(session, repository), .uses = FILES | STORED | PUBLIC},
    {FIELD(session, branch), .uses = FILES | STORED | PUBLIC},
    {FIELD(session, host_type), .uses = FILES | STORED | PUBLIC},
    {FIELD(session, summary), .uses = FILES | STORED | PUBLIC},
    {FIELD(session, agent_name), .uses = FILES | STORED | PUBLIC},
    {FIELD(session, agent_description), .uses = FILES | STORED | PUBLIC},
    {TIME(session, created_ms, "created_at"), .uses = FILES | STORED | PUBLIC},
    {TIME(session, updated_ms, "updated_at"), .uses = FILES | STORED | PUBLIC},
    {FIELD(session, title), .uses = FILES | DERIVED | PUBLIC},
    {FIELD(session, source), .uses = FILES | STORED | PUBLIC},
    {FIELD(session, provider), .uses = FILES | STORED | PUBLIC},
    {FIELD(session, device), .uses = FILES | STORED | PUBLIC},
    {FIELD(session, parent_id), .uses = FILES | STORED | PUBLIC},
    {FIELD(session, forked_from), .uses = FILES | STORED | PUBLIC},
    {FIELD(session, archived), .uses = STORED | PUBLIC},
    {FIELD(session, starred), .uses = DERIVED | PUBLIC},
    {RENAMED(session, turn_count, "turns"), .uses = STORED | FIELD_PRINTED},
    {FIELD(session, key), .uses = DERIVED},
    {FIELD(session, git_root), .uses = FILES | STORED},
    {FIELD(session, last_cwd), .uses = FILES | STORED},
    {FIELD(session, visited_folders), .uses = FILES | STORED},
    {FIELD(session, client), .uses = FILES | STORED},
    {FIELD(session, model), .uses = FILES | STORED},
    {FIELD(session, name), .uses = FILES | STORED},
    {FIELD(session, generated_title), .uses = FILES | STORED},
    {FIELD(session, logged_costs), .uses = FILES | STORED},
    {FIELD(session, unlisted), .uses = FILES | STORED},
    {FIELD(session, repository_guessed), .uses = FILES | STORED},
    {FIELD(session, handed_off_from), .uses = FILES | STORED | PUBLIC},
    {0},
};

const struct field TURN_FIELDS[] = {
    {RENAMED(turn, index, "turn"), .uses = FILES | DERIVED, .absent = NO_TURN, .column = ROW_NUMBER},
    {TIME(turn, time_ms, "time"), .uses = FILES | STORED},
    {TIME(turn, end_ms, "ended_at"), .uses = FILES | STORED},
    {FIELD(turn, prompt), .uses = FILES | DERIVED},
    {FIELD(turn, reply), .uses = FILES | DERIVED},
    {CHOICE(turn, outcome, "outcome", TURN_OUTCOME_NAMES), .uses = FILES | STORED},
    {FIELD(turn, error), .uses = FILES | STORED},
    {0},
};

const struct field CALL_FIELDS[] = {
    {FIELD(call, number), .uses = FILES | DERIVED, .absent = NO_CALL, .column = ROW_NUMBER},
    {FIELD(call, turn), .uses = FILES | STORED, .absent = NO_TURN},
    {TIME(call, time_ms, "time"), .uses = FILES | STORED},
    {TIME(call, end_ms, "ended_at"), .uses = FILES | STORED},
    {FIELD(call, id), .uses = FILES | STORED, .column = "call_id"},
    {FIELD(call, name), .uses = FILES | STORED},
    {CHOICE(call, kind, "kind", CALL_KIND_NAMES), .uses = FILES | STORED},
    {FIELD(call, subject), .uses = FILES | STORED},
    {FIELD(call, arguments), .uses = FILES | STORED},
    {FIELD(call, agent), .uses = FILES | STORED},
    {FIELD(call, by_user), .uses = FILES | STORED},
    {CHOICE(call, status, "status", CALL_STATUS_NAMES), .uses = FILES | STORED},
    {FIELD(call, exit_code), .uses = FILES | STORED},
    {FIELD(call, output), .uses = FILES | STORED},
    {FIELD(call, output_size), .uses = FILES | STORED},
    {FIELD(call, answer), .uses = FILES | STORED},
    {FIELD(call, reply_offset), .uses = FILES | STORED},
    {FIELD(call, offset), .uses = STORED, .absent = UNKNOWN, .column = "start_offset"},
    {FIELD(call, end_offset), .uses = STORED, .absent = UNKNOWN},
    {0},
};

const struct field THOUGHT_FIELDS[] = {
    {FIELD(thought, number), .uses = FILES | DERIVED, .column = ROW_NUMBER},
    {FIELD(thought, turn), .uses = FILES | STORED, .absent = NO_TURN},
    {FIELD(thought, next_call), .uses = FILES | STORED},
    {FIELD(thought, reply_offset), .uses = FILES | STORED},
    {FIELD(thought, text), .uses = FILES | STORED},
    {0},
};

const struct field TOUCH_FIELDS[] = {
    {FIELD(touch, turn), .uses = FILES | STORED, .absent = NO_TURN},
    {FIELD(touch, call), .uses = FILES | STORED, .absent = NO_CALL},
    {TIME(touch, time_ms, "time"), .uses = FILES | STORED},
    {FIELD(touch, path), .uses = FILES | DERIVED, .column = "(SELECT path FROM file WHERE id = touch.file)"},
    {FIELD(touch, tool), .uses = FILES | STORED},
    {CHOICE(touch, kind, "kind", TOUCH_KIND_NAMES), .uses = FILES | STORED},
    {FIELD(touch, diff), .uses = FILES},
    {FIELD(touch, inferred), .uses = FILES | STORED},
    {0},
};

const struct field REF_FIELDS[] = {
    {CHOICE(ref, type, "kind", REF_TYPE_NAMES), .uses = FILES | STORED},
    {FIELD(ref, value), .uses = FILES | STORED},
    {FIELD(ref, url), .uses = FILES | STORED},
    {FIELD(ref, turn), .uses = FILES | STORED, .absent = NO_TURN},
    {TIME(ref, time_ms, "time"), .uses = FILES | STORED},
    {FIELD(ref, made), .uses = FILES | STORED},
    {FIELD(ref, title), .uses = FILES | STORED},
    {FIELD(ref, branch), .uses = FILES | STORED},
    {FIELD(ref, merged), .uses = FILES | STORED},
    {TIME(ref, merged_ms, "merged_at"), .uses = FILES | STORED},
    {0},
};

/* The index keeps each section as a row of its own, to be searched, with its text where the title would be. */
const struct field CHECKPOINT_FIELDS[] = {
    {FIELD(checkpoint, number), .uses = FILES | DERIVED, .column = ROW_NUMBER " / {ROWS_PER_CHECKPOINT}"},
    {FIELD(checkpoint, turn), .uses = FILES | STORED, .absent = NO_TURN},
    {TIME(checkpoint, time_ms, "time"), .uses = FILES | STORED},
    {FIELD(checkpoint, title), .uses = FILES | STORED, .column = "text"},
    {RENAMED(checkpoint, sections[SECTION_OVERVIEW], "overview"), .uses = FILES},
    {RENAMED(checkpoint, sections[SECTION_HISTORY], "history"), .uses = FILES},
    {RENAMED(checkpoint, sections[SECTION_WORK_DONE], "work_done"), .uses = FILES},
    {RENAMED(checkpoint, sections[SECTION_TECHNICAL_DETAILS], "technical_details"), .uses = FILES},
    {RENAMED(checkpoint, sections[SECTION_IMPORTANT_FILES], "important_files"), .uses = FILES},
    {RENAMED(checkpoint, sections[SECTION_NEXT_STEPS], "next_steps"), .uses = FILES},
    {0},
};

/* One that changes a price also goes into store/schema/spend_pack.c, from which cost reports read. */
const struct field USAGE_FIELDS[] = {
    {FIELD(usage, number), .uses = FILES | DERIVED, .absent = UNKNOWN, .column = ROW_NUMBER},
    {FIELD(usage, turn), .uses = FILES | STORED, .absent = NO_TURN},
    {TIME(usage, time_ms, "time"), .uses = FILES | STORED},
    {FIELD(usage, model), .uses = FILES | STORED},
    {FIELD(usage, requests), .uses = FILES | STORED, .absent = UNKNOWN},
    {RENAMED(usage, input, "input_tokens"), .uses = FILES | STORED, .absent = UNKNOWN},
    {RENAMED(usage, cache_read, "cache_read_tokens"), .uses = FILES | STORED, .absent = UNKNOWN},
    {RENAMED(usage, cache_write, "cache_write_tokens"), .uses = FILES | STORED, .absent = UNKNOWN},
    {RENAMED(usage, cache_write_1h, "cache_write_1h_tokens"), .uses = FILES | STORED},
    {RENAMED(usage, output, "output_tokens"), .uses = FILES | STORED, .absent = UNKNOWN},
    {FIELD(usage, web_searches), .uses = FILES | STORED},
    {FIELD(usage, nano_aiu), .uses = FILES | STORED},
    {FIELD(usage, premium_requests), .uses = FILES | STORED},
    {FIELD(usage, flags), .uses = FILES | STORED},
    {0},
};

const struct field MARK_FIELDS[] = {
    {FIELD(mark, session_id), .uses = FILES | STORED},
    {CHOICE(mark, kind, "kind", MARK_KIND_NAMES), .uses = FILES | STORED},
    {FIELD(mark, value), .uses = FILES | STORED},
    {FIELD(mark, detail), .uses = FILES | STORED},
    {TIME(mark, time_ms, "time"), .uses = FILES | STORED},
    {0},
};
