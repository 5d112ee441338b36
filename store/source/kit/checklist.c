#include "store/source/kit/checklist.h"

#include "store/source/kit/message.h"
#include "store/util/text.h"

static const char STEPS[] = "checklist";

enum {
    MOST_STEPS = 500,
    LONGEST_TITLE = 200,
    LONGEST_CHECKLIST = 4000 /* bytes: the index cuts a call's subject a little later */
};

static void set_text(cJSON *step, const char *key, const char *text)
{
    if (!text)
        return;
    char *line = text_line(text, LONGEST_TITLE);
    cJSON_DeleteItemFromObjectCaseSensitive(step, key);
    cJSON_AddStringToObject(step, key, line);
    free(line);
}

static cJSON *find_step(const cJSON *steps, const char *id)
{
    cJSON *step;
    cJSON_ArrayForEach (step, steps)
        if (json_is(step, "id", id))
            return step;
    return NULL;
}

void checklist_put(struct reading *reading, const char *id, const char *title, const char *status)
{
    if (!id)
        return;
    cJSON *steps = json_array(reading->state, STEPS);
    if (!steps)
        steps = cJSON_AddArrayToObject(reading->state, STEPS);
    cJSON *step = find_step(steps, id);
    if (!step) {
        if (cJSON_GetArraySize(steps) == MOST_STEPS)
            cJSON_DeleteItemFromArray(steps, 0);
        step = cJSON_CreateObject();
        cJSON_AddItemToArray(steps, step);
        cJSON_AddStringToObject(step, "id", id);
        set_text(step, "title", id);
    }
    set_text(step, "title", title);
    set_text(step, "status", status);
}

void checklist_clear(struct reading *reading)
{
    cJSON_DeleteItemFromObjectCaseSensitive(reading->state, STEPS);
}

const cJSON *checklist_steps(const struct reading *reading)
{
    return json_array(reading->state, STEPS);
}

void checklist_record(struct reading *reading, const char *call_id)
{
    struct buf whole = {0}, kept = {0};
    message_add_checklist(&whole, checklist_steps(reading), "title");
    /* Where it is too long, finished steps make room for those that are left. */
    size_t excess = whole.length - MIN(whole.length, LONGEST_CHECKLIST);
    const char *rest = whole.data, *line;
    for (size_t length; text_next_line(&rest, &line, &length);) {
        if (excess && text_starts_with(line, "[x]")) {
            excess -= MIN(excess, length + 1);
            continue;
        }
        buf_puts(&kept, kept.length ? "\n" : "");
        buf_add(&kept, line, length);
    }
    recorder_call_shows_plan(reading->recorder, call_id, buf_text(&kept));
    buf_release(&whole);
    buf_release(&kept);
}
