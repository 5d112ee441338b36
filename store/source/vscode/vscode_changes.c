/* chatSessions/<id>.jsonl: a snapshot of the chat object, and then changes to it. */
#include "store/source/vscode/vscode.h"

#include "store/util/text.h"

enum change_kind {
    CHANGE_SNAPSHOT,
    CHANGE_SET,
    CHANGE_PUSH,
    CHANGE_REMOVE,
};

enum {
    LONGEST_PATH = 32
};

struct replay {
    struct reading *reading;
    cJSON *chat, *undone;
};

static cJSON *child_at(const cJSON *parent, const cJSON *step)
{
    if (cJSON_IsString(step))
        return cJSON_IsObject(parent) ? cJSON_GetObjectItemCaseSensitive(parent, step->valuestring) : NULL;
    return cJSON_IsNumber(step) && cJSON_IsArray(parent) ? cJSON_GetArrayItem(parent, step->valueint) : NULL;
}

/* Takes `value` over. An array grows by one item at most, whatever the index says. Returns NULL if it has no place. */
static cJSON *put(cJSON *parent, const cJSON *step, cJSON *value)
{
    cJSON *old = child_at(parent, step);
    bool placed = false;
    if (cJSON_IsString(step) && cJSON_IsObject(parent)) {
        cJSON_Delete(cJSON_DetachItemViaPointer(parent, old));
        placed = cJSON_AddItemToObject(parent, step->valuestring, value);
    } else if (old) {
        placed = cJSON_ReplaceItemViaPointer(parent, old, value);
    } else if (cJSON_IsNumber(step) && cJSON_IsArray(parent) && step->valueint == cJSON_GetArraySize(parent)) {
        placed = cJSON_AddItemToArray(parent, value);
    }
    if (!placed)
        cJSON_Delete(value);
    return placed ? value : NULL;
}

/* What holds the path's last step. Making up what a lost line should have added keeps later indexes right. */
static cJSON *holder_of(cJSON *node, const cJSON **step)
{
    for (; node && (*step)->next; *step = (*step)->next) {
        cJSON *child = child_at(node, *step);
        node = child ? child
                     : put(node, *step, cJSON_IsNumber((*step)->next) ? cJSON_CreateArray() : cJSON_CreateObject());
    }
    return node;
}

static bool push(struct replay *replay, cJSON *holder, const cJSON *step, const cJSON *change)
{
    cJSON *array = child_at(holder, step);
    if (!cJSON_IsArray(array) && !(array = put(holder, step, cJSON_CreateArray())))
        return false;
    int64_t length = json_int(change, "i", UNKNOWN);
    cJSON *cut = length >= 0 && length < INT32_MAX ? cJSON_GetArrayItem(array, (int)length) : NULL;
    for (cJSON *next; cut; cut = next) {
        next = cut->next;
        cJSON_DetachItemViaPointer(array, cut);
        if (holder == replay->chat && text_equal(array->string, "requests"))
            cJSON_AddItemToArray(replay->undone, cut);
        else
            cJSON_Delete(cut);
    }
    const cJSON *item, *items = json_array(change, "v");
    cJSON_ArrayForEach (item, items)
        cJSON_AddItemToArray(array, cJSON_Duplicate(item, true));
    return true;
}

static bool apply(struct replay *replay, enum change_kind kind, const cJSON *change)
{
    const cJSON *path = json_array(change, "k"), *value = json_get(change, "v");
    if (kind == CHANGE_SNAPSHOT) {
        if (!cJSON_IsObject(value))
            return false;
        cJSON_Delete(replay->chat);
        replay->chat = cJSON_Duplicate(value, true);
        return true;
    }
    const cJSON *step = path && cJSON_GetArraySize(path) <= LONGEST_PATH ? path->child : NULL;
    cJSON *holder = step ? holder_of(replay->chat, &step) : NULL;
    if (!holder)
        return false;
    if (kind == CHANGE_PUSH)
        return push(replay, holder, step, change);
    return put(holder, step, kind == CHANGE_SET && value ? cJSON_Duplicate(value, true) : cJSON_CreateNull());
}

static void take_change(void *context, const cJSON *change)
{
    struct replay *replay = context;
    int64_t kind = json_int(change, "kind", UNKNOWN);
    if (kind < CHANGE_SNAPSHOT || kind > CHANGE_REMOVE)
        reading_unknown_type(replay->reading, "chat change");
    else if (!apply(replay, (enum change_kind)kind, change))
        reading_problem(replay->reading, NULL, 0, "it changes a part of the chat that is not there");
}

cJSON *vscode_replay_changes(struct reading *reading, const char *path, cJSON *undone, struct error *err)
{
    struct replay replay = {reading, cJSON_CreateObject(), undone};
    if (reading_file(reading, path, take_change, &replay, err))
        return replay.chat;
    cJSON_Delete(replay.chat);
    return NULL;
}
