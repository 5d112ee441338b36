#include "store/source/copilot_cli/copilot_fork.h"

#include "store/source/kit/copilot/copilot_events.h"
#include "store/util/jsonl.h"
#include "store/util/text.h"

#include <string.h>

enum {
    UUID_LENGTH = 36
};

/* What is kept from one read to the next. */
static const char STARTED[] = "started";       /* the time of session.start, until the next event was seen */
static const char NOTES_LEFT[] = "notes_left"; /* a fork of a fork has its parent's note too */

static const char *fork_note(const cJSON *event)
{
    bool is_note = json_is(event, "type", "session.info") && json_is(event, "data.infoType", "fork");
    return is_note ? text_after(json_text(event, "data.message"), "Forked from") : NULL;
}

static int count_notes_ahead(const char *log_path, int64_t started_ms)
{
    int notes = 0;
    struct jsonl *file = jsonl_open(log_path, (struct jsonl_place){0}, NULL);
    if (!file)
        return 0;
    struct map seen = {0}; /* the read will pass over a repeated event, and would wait for its note in vain */
    for (struct jsonl_record record; jsonl_next(file, &record);) {
        const char *id = json_text(record.value, "id");
        if (id && !map_add(&seen, hash_text(id)))
            continue;
        if (copilot_is_prompt(record.value) && json_time(record.value, "timestamp") > started_ms)
            break;
        notes += fork_note(record.value) != NULL;
    }
    map_release(&seen);
    jsonl_close(file, NULL);
    return notes;
}

/* The note quotes titles, which may hold anything, even an id, before each id in parentheses. */
static void name_parent(struct reading *reading, const char *note)
{
    struct session *session = recorder_session(reading->recorder);
    while ((note = text_after(strchr(note, '('), "("))) {
        size_t length = strspn(note, "0123456789abcdef-");
        char *id = length == UUID_LENGTH && note[length] == ')' ? xstrndup(note, length) : NULL;
        if (id && !text_equal(id, session->id))
            recorder_set(reading->recorder, &session->forked_from, id);
        free(id);
    }
}

bool copilot_is_inherited(struct reading *reading, const char *log_path, const cJSON *event, int64_t time_ms)
{
    int64_t started_ms = json_int(reading->state, STARTED, 0);
    if (started_ms) {
        reading_keep_text(reading, STARTED, NULL);
        /* Copies are older than the start of the log, so other logs are spared the look ahead. */
        if (time_ms < started_ms)
            reading_keep_number(reading, NOTES_LEFT, count_notes_ahead(log_path, started_ms));
    } else if (json_is(event, "type", "session.start") && !recorder_session(reading->recorder)->created_ms) {
        reading_keep_number(reading, STARTED, (double)time_ms);
    }
    int64_t notes_left = json_int(reading->state, NOTES_LEFT, 0);
    const char *note = fork_note(event);
    if (!note)
        return notes_left > 0;
    name_parent(reading, note);
    if (notes_left)
        reading_keep_number(reading, NOTES_LEFT, (double)(notes_left - 1));
    else if (reading->resumed)
        reading_start_over(reading);
    else
        recorder_rewind(reading->recorder, 0);
    return notes_left > 1;
}
