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
    int64_t recorded; /* requests, by earlier reads. Nulls hold their places */
};

/* What is kept from one read to the next. */
static const char RECORDED[] = "recorded";
static const char KNOWN_UNTIL[] = "known_until";
static const char IS_ALONE[] = "is_alone";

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

static bool changes_recorded_request(const struct replay *replay, enum change_kind kind, const cJSON *change)
{
    static const char *const UNRECORDED[] = {"followups", "vote", "voteDownReason", NULL};
    const cJSON *number = json_array(change, "k")->child->next;
    if (!number)
        return kind != CHANGE_PUSH || json_int(change, "i", replay->recorded) < replay->recorded;
    return json_int(number, "", 0) < replay->recorded && !text_is_one_of(json_text(number->next, ""), UNRECORDED);
}

/* Records can only be added to, so such a change takes a read from the start. */
static bool changes_what_was_recorded(const struct replay *replay, enum change_kind kind, const cJSON *change)
{
    const char *member = json_text(cJSON_GetArrayItem(json_array(change, "k"), 0), "");
    if (kind == CHANGE_SNAPSHOT || text_is_one_of(member, NAMES("workingDirectory", "repoData", "creationDate")))
        return true;
    if (text_equal(member, "customTitle"))
        return kind != CHANGE_SET || text_is_blank(json_text(change, "v"));
    return text_equal(member, "requests") && changes_recorded_request(replay, kind, change);
}

static bool is_of_stand_in(const struct replay *replay, const cJSON *change)
{
    const cJSON *path = json_array(change, "k");
    return json_is(cJSON_GetArrayItem(path, 0), "", "requests") &&
           json_int(cJSON_GetArrayItem(path, 1), "", replay->recorded) < replay->recorded;
}

static void take_change(void *context, const cJSON *change)
{
    struct replay *replay = context;
    int64_t kind = json_int(change, "kind", UNKNOWN);
    if (kind < CHANGE_SNAPSHOT || kind > CHANGE_REMOVE)
        reading_unknown_type(replay->reading, "chat change");
    else if (replay->recorded && changes_what_was_recorded(replay, (enum change_kind)kind, change))
        reading_start_over(replay->reading);
    else if (!(replay->recorded && is_of_stand_in(replay, change)) && !apply(replay, (enum change_kind)kind, change))
        reading_problem(replay->reading, NULL, 0, "it changes a part of the chat that is not there");
}

/* Another file may have told of a new request already, and one that is no later than the rest was undone and redone. */
static bool may_follow(const struct reading *reading, const cJSON *requests)
{
    const cJSON *request;
    cJSON_ArrayForEach (request, requests)
        if (!json_int(reading->state, IS_ALONE, 0) ||
            json_time(request, "timestamp") <= json_int(reading->state, KNOWN_UNTIL, 0))
            return false;
    return true;
}

static bool replay_growth(struct replay *replay, const char *path, struct error *err)
{
    struct reading *reading = replay->reading;
    replay->recorded = json_int(reading->state, RECORDED, 0);
    if (!replay->recorded || !json_int(reading->state, KNOWN_UNTIL, 0))
        return reading_start_over(reading);
    cJSON *requests = cJSON_AddArrayToObject(replay->chat, "requests");
    for (int64_t i = 0; i < replay->recorded; i++)
        cJSON_AddItemToArray(requests, cJSON_CreateNull());
    if (!reading_log(reading, path, take_change, replay, err))
        return false;
    for (int64_t i = 0; i < replay->recorded; i++)
        cJSON_DeleteItemFromArray(requests, 0);
    return (may_follow(reading, requests) && may_follow(reading, replay->undone)) || reading_start_over(reading);
}

cJSON *vscode_replay_changes(struct reading *reading, const char *path, cJSON *undone, struct error *err)
{
    struct replay replay = {reading, cJSON_CreateObject(), undone, 0};
    if (reading->resumed ? replay_growth(&replay, path, err) : reading_log(reading, path, take_change, &replay, err))
        return replay.chat;
    cJSON_Delete(replay.chat);
    return NULL;
}

void vscode_keep_progress(const struct vscode_merge *merge, const cJSON *chat, bool is_alone)
{
    struct reading *reading = merge->reading;
    int64_t recorded = json_int(reading->state, RECORDED, 0) + cJSON_GetArraySize(json_array(chat, "requests"));
    int64_t known_until_ms = MAX(json_int(reading->state, KNOWN_UNTIL, 0), merge->known_until_ms);
    reading_keep_number(reading, RECORDED, (double)recorded);
    reading_keep_number(reading, KNOWN_UNTIL, (double)known_until_ms);
    reading_keep_number(reading, IS_ALONE, is_alone);
}
