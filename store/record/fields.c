#include "store/record/fields.h"

#include <limits.h>

#define FIELD(record, name, type, member, absent)                                                                      \
    {                                                                                                                  \
        name, offsetof(struct record, member), type, absent, NULL                                                      \
    }
#define TEXT(record, member) FIELD(record, #member, FIELD_TEXT, member, 0)
#define FLAG(record, member) FIELD(record, #member, FIELD_BOOL, member, 0)
#define INT(record, member, absent) FIELD(record, #member, FIELD_INT, member, absent)
#define LONG(record, member, absent) FIELD(record, #member, FIELD_LONG, member, absent)
#define TIME(record, name, member) FIELD(record, name, FIELD_TIME, member, 0)
#define NAME(record, name, member, names)                                                                              \
    {                                                                                                                  \
        name, offsetof(struct record, member), FIELD_NAME, 0, names                                                    \
    }

const struct field SESSION_FIELDS[] = {
    TEXT(session, id),
    TEXT(session, source),
    TEXT(session, agent_name),
    TEXT(session, agent_description),
    TEXT(session, provider),
    TEXT(session, device),
    TEXT(session, parent_id),
    TEXT(session, forked_from),
    TEXT(session, cwd),
    TEXT(session, git_root),
    TEXT(session, repository),
    TEXT(session, branch),
    TEXT(session, host_type),
    TEXT(session, name),
    TEXT(session, generated_title),
    TEXT(session, summary),
    TEXT(session, title),
    TIME(session, "created_at", created_ms),
    TIME(session, "updated_at", updated_ms),
    FLAG(session, unlisted),
    {0},
};

const struct field TURN_FIELDS[] = {
    FIELD(turn, "turn", FIELD_INT, index, NO_TURN),
    TIME(turn, "time", time_ms),
    TIME(turn, "ended_at", end_ms),
    TEXT(turn, prompt),
    TEXT(turn, reply),
    NAME(turn, "outcome", outcome, TURN_OUTCOME_NAMES),
    TEXT(turn, error),
    {0},
};

const struct field CALL_FIELDS[] = {
    INT(call, number, NO_CALL),
    INT(call, turn, NO_TURN),
    TIME(call, "time", time_ms),
    TIME(call, "ended_at", end_ms),
    TEXT(call, id),
    TEXT(call, name),
    NAME(call, "kind", kind, CALL_KIND_NAMES),
    TEXT(call, subject),
    TEXT(call, arguments),
    TEXT(call, agent),
    FLAG(call, by_user),
    NAME(call, "status", status, CALL_STATUS_NAMES),
    INT(call, exit_code, 0),
    TEXT(call, output),
    LONG(call, output_size, 0),
    LONG(call, reply_offset, 0),
    {0},
};

const struct field THOUGHT_FIELDS[] = {
    INT(thought, number, 0),        INT(thought, turn, NO_TURN), INT(thought, next_call, 0),
    LONG(thought, reply_offset, 0), TEXT(thought, text),         {0},
};

const struct field TOUCH_FIELDS[] = {
    INT(touch, turn, NO_TURN),
    INT(touch, call, NO_CALL),
    TIME(touch, "time", time_ms),
    TEXT(touch, path),
    TEXT(touch, tool),
    NAME(touch, "kind", kind, TOUCH_KIND_NAMES),
    TEXT(touch, diff),
    {0},
};

const struct field REF_FIELDS[] = {
    NAME(ref, "kind", type, REF_TYPE_NAMES),
    TEXT(ref, value),
    TEXT(ref, url),
    INT(ref, turn, NO_TURN),
    TIME(ref, "time", time_ms),
    FLAG(ref, made),
    {0},
};

const struct field CHECKPOINT_FIELDS[] = {
    INT(checkpoint, number, 0),
    INT(checkpoint, turn, NO_TURN),
    TIME(checkpoint, "time", time_ms),
    TEXT(checkpoint, title),
    FIELD(checkpoint, "overview", FIELD_TEXT, sections[SECTION_OVERVIEW], 0),
    FIELD(checkpoint, "history", FIELD_TEXT, sections[SECTION_HISTORY], 0),
    FIELD(checkpoint, "work_done", FIELD_TEXT, sections[SECTION_WORK_DONE], 0),
    FIELD(checkpoint, "technical_details", FIELD_TEXT, sections[SECTION_TECHNICAL_DETAILS], 0),
    FIELD(checkpoint, "important_files", FIELD_TEXT, sections[SECTION_IMPORTANT_FILES], 0),
    FIELD(checkpoint, "next_steps", FIELD_TEXT, sections[SECTION_NEXT_STEPS], 0),
    {0},
};

const struct field USAGE_FIELDS[] = {
    INT(usage, number, UNKNOWN),
    INT(usage, turn, NO_TURN),
    TIME(usage, "time", time_ms),
    TEXT(usage, model),
    LONG(usage, requests, UNKNOWN),
    FIELD(usage, "input_tokens", FIELD_LONG, input, UNKNOWN),
    FIELD(usage, "cache_read_tokens", FIELD_LONG, cache_read, UNKNOWN),
    FIELD(usage, "cache_write_tokens", FIELD_LONG, cache_write, UNKNOWN),
    FIELD(usage, "cache_write_1h_tokens", FIELD_LONG, cache_write_1h, 0),
    FIELD(usage, "output_tokens", FIELD_LONG, output, UNKNOWN),
    LONG(usage, web_searches, 0),
    LONG(usage, nano_aiu, 0),
    FIELD(usage, "premium_requests", FIELD_DOUBLE, premium_requests, 0),
    INT(usage, flags, 0),
    {0},
};

const struct field MARK_FIELDS[] = {
    TEXT(mark, session_id),      NAME(mark, "kind", kind, MARK_KIND_NAMES),
    TEXT(mark, value),           TEXT(mark, detail),
    TIME(mark, "time", time_ms), {0},
};

const char **field_text(const struct field *field, void *record)
{
    return (const char **)(void *)((char *)record + field->offset);
}

void fields_copy_text(const struct field *fields, void *record, struct arena *arena)
{
    for (; fields->name; fields++)
        if (fields->type == FIELD_TEXT)
            *field_text(fields, record) = arena_strdup(arena, *field_text(fields, record));
}

void fields_write(const struct field *fields, const void *record, struct buf *out)
{
    for (const struct field *field = fields; field->name; field++) {
        const void *value = (const char *)record + field->offset;
        if (field->type == FIELD_TEXT && *(const char *const *)value)
            json_put_text(out, field->name, *(const char *const *)value);
        else if (field->type == FIELD_INT && *(const int *)value != field->absent)
            json_put_int(out, field->name, *(const int *)value);
        else if (field->type == FIELD_LONG && *(const int64_t *)value != field->absent)
            json_put_int(out, field->name, *(const int64_t *)value);
        else if (field->type == FIELD_DOUBLE && *(const double *)value != 0)
            json_put_number(out, field->name, *(const double *)value);
        else if (field->type == FIELD_BOOL && *(const bool *)value)
            json_put_bool(out, field->name, true);
        else if (field->type == FIELD_TIME && *(const int64_t *)value)
            json_put_time(out, field->name, *(const int64_t *)value);
        else if (field->type == FIELD_NAME)
            json_put_text(out, field->name, field->names[*(const int *)value]);
    }
}

static int read_int(const cJSON *member, int absent)
{
    int64_t number = json_int(member, "", absent);
    return number > INT_MIN && number < INT_MAX ? (int)number : absent;
}

void fields_read(const struct field *fields, const cJSON *object, void *record, struct arena *arena)
{
    for (const struct field *field = fields; field->name; field++) {
        void *value = (char *)record + field->offset;
        const cJSON *member = json_get(object, field->name);
        switch (field->type) {
        case FIELD_TEXT:
            *(const char **)value = arena_strdup(arena, json_text(member, ""));
            break;
        case FIELD_INT:
            *(int *)value = read_int(member, field->absent);
            break;
        case FIELD_LONG:
            *(int64_t *)value = json_int(member, "", field->absent);
            break;
        case FIELD_DOUBLE:
            *(double *)value = json_number(member, "", 0);
            break;
        case FIELD_BOOL:
            *(bool *)value = json_true(member, "");
            break;
        case FIELD_TIME:
            *(int64_t *)value = json_time(member, "");
            break;
        case FIELD_NAME:
            *(int *)value = MAX(name_index(field->names, json_text(member, "")), 0);
            break;
        }
    }
}
