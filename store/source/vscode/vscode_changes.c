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
    struct vscode_chat *chat; /* until the end, nulls hold the places of its settled requests */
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

static void note_origins(struct replay *replay, const cJSON *requests, int added)
{
    struct vscode_chat *chat = replay->chat;
    size_t first = (size_t)cJSON_GetArraySize(requests);
    chat->origins.count = MIN(chat->origins.count, first);
    while (chat->origins.count < first)
        LIST_ADD(chat->origins, (struct vscode_origin){UNKNOWN, 0});
    for (int i = 0; i < added; i++)
        LIST_ADD(chat->origins, (struct vscode_origin){reading_offset(replay->reading), (int64_t)first});
}

static bool push(struct replay *replay, cJSON *holder, const cJSON *step, const cJSON *change)
{
    cJSON *array = child_at(holder, step);
    if (!cJSON_IsArray(array) && !(array = put(holder, step, cJSON_CreateArray())))
        return false;
    bool of_requests = holder == replay->chat->object && text_equal(array->string, "requests");
    int64_t length = json_int(change, "i", UNKNOWN);
    cJSON *cut = length >= 0 && length < INT32_MAX ? cJSON_GetArrayItem(array, (int)length) : NULL;
    for (cJSON *next; cut; cut = next) {
        next = cut->next;
        cJSON_DetachItemViaPointer(array, cut);
        if (of_requests)
            cJSON_AddItemToArray(replay->chat->undone, cut);
        else
            cJSON_Delete(cut);
    }
    const cJSON *item, *items = json_array(change, "v");
    if (of_requests)
        note_origins(replay, array, cJSON_GetArraySize(items));
    cJSON_ArrayForEach (item, items)
        cJSON_AddItemToArray(array, cJSON_Duplicate(item, true));
    return true;
}

static bool is_of_requests(const cJSON *change)
{
    return json_is(cJSON_GetArrayItem(json_array(change, "k"), 0), "", "requests");
}

static bool apply(struct replay *replay, enum change_kind kind, const cJSON *change)
{
    const cJSON *path = json_array(change, "k"), *value = json_get(change, "v");
    if (kind == CHANGE_SNAPSHOT) {
        if (!cJSON_IsObject(value))
            return false;
        cJSON_Delete(replay->chat->object);
        replay->chat->object = cJSON_Duplicate(value, true);
        replay->chat->origins.count = 0;
        return true;
    }
    if (kind != CHANGE_PUSH && is_of_requests(change) && !path->child->next)
        replay->chat->origins.count = 0;
    const cJSON *step = path && cJSON_GetArraySize(path) <= LONGEST_PATH ? path->child : NULL;
    cJSON *holder = step ? holder_of(replay->chat->object, &step) : NULL;
    if (!holder)
        return false;
    if (kind == CHANGE_PUSH)
        return push(replay, holder, step, change);
    return put(holder, step, kind == CHANGE_SET && value ? cJSON_Duplicate(value, true) : cJSON_CreateNull());
}

static bool changes_settled_request(const struct replay *replay, enum change_kind kind, const cJSON *change)
{
    static const char *const UNRECORDED[] = {"followups",
                                             "vote",
                                             "voteDownReason",
                                             "editedFileEvents",
                                             "contentReferences",
                                             "codeCitations",
                                             "timeSpentWaiting",
                                             "responseMarkdownInfo",
                                             NULL};
    int64_t settled = replay->chat->settled;
    const cJSON *number = json_array(change, "k")->child->next;
    if (!number)
        return kind != CHANGE_PUSH || !replay->reading->redoes || json_int(change, "i", settled) < settled;
    const char *member = json_text(number->next, "");
    if (replay->reading->redoes && json_int(number, "", 0) >= settled)
        return !member || text_is_one_of(member, NAMES("requestId", "timestamp")); /* which makes it another request */
    return json_int(number, "", 0) >= settled || !text_is_one_of(member, UNRECORDED);
}

/* Such a change takes a read from the start. */
static bool changes_what_is_settled(const struct replay *replay, enum change_kind kind, const cJSON *change)
{
    const char *member = json_text(cJSON_GetArrayItem(json_array(change, "k"), 0), "");
    if (kind == CHANGE_SNAPSHOT || text_is_one_of(member, NAMES("workingDirectory", "repoData", "creationDate")))
        return true;
    if (text_equal(member, "customTitle"))
        return kind != CHANGE_SET || text_is_blank(json_text(change, "v"));
    return is_of_requests(change) && changes_settled_request(replay, kind, change);
}

static bool is_of_stand_in(const struct replay *replay, const cJSON *change)
{
    int64_t settled = replay->chat->settled;
    return replay->reading->resumed && is_of_requests(change) &&
           json_int(cJSON_GetArrayItem(json_array(change, "k"), 1), "", settled) < settled;
}

static void take_change(void *context, const cJSON *change)
{
    struct replay *replay = context;
    int64_t kind = json_int(change, "kind", UNKNOWN);
    if (kind < CHANGE_SNAPSHOT || kind > CHANGE_REMOVE)
        reading_unknown_type(replay->reading, "chat change");
    else if (replay->reading->resumed && changes_what_is_settled(replay, (enum change_kind)kind, change))
        reading_start_over(replay->reading);
    else if (!is_of_stand_in(replay, change) && !apply(replay, (enum change_kind)kind, change))
        reading_problem(replay->reading, NULL, 0, "it changes a part of the chat that is not there");
}

static void take_change_again(void *context, const cJSON *change)
{
    int64_t kind = json_int(change, "kind", UNKNOWN);
    if (kind > CHANGE_SNAPSHOT && kind <= CHANGE_REMOVE && is_of_requests(change) && !is_of_stand_in(context, change))
        apply(context, (enum change_kind)kind, change);
}

static uint64_t identity_of(const cJSON *request)
{
    return hash_mix(hash_text(text_or(json_text(request, "requestId"), "")), (uint64_t)json_time(request, "timestamp"));
}

/* A request is also cut off and written anew as it fills up. That undoes nothing. */
static void forget_earlier_versions(struct vscode_chat *chat)
{
    struct map standing = {0};
    const cJSON *request, *requests = json_array(chat->object, "requests");
    cJSON_ArrayForEach (request, requests)
        map_add(&standing, identity_of(request));
    for (cJSON *cut = chat->undone->child, *next; cut; cut = next) {
        next = cut->next;
        if (map_get(&standing, identity_of(cut), NULL))
            cJSON_Delete(cJSON_DetachItemViaPointer(chat->undone, cut));
    }
    map_release(&standing);
}

static bool has_redone_request(const cJSON *requests, const cJSON *undone)
{
    struct map times = {0};
    const cJSON *request;
    bool found = false;
    cJSON_ArrayForEach (request, undone)
        map_add(&times, (uint64_t)json_time(request, "timestamp"));
    cJSON_ArrayForEach (request, requests)
        found |= map_get(&times, (uint64_t)json_time(request, "timestamp"), NULL);
    map_release(&times);
    return found;
}

/* The requests that are not settled are built up again from the line that added the first of them. The archive must
 * hear of a request that is undone or redone, and that takes a read from the start. */
static bool replay_growth(struct replay *replay, const char *path, struct vscode_progress *progress, struct error *err)
{
    struct reading *reading = replay->reading;
    struct vscode_chat *chat = replay->chat;
    cJSON *requests = cJSON_AddArrayToObject(chat->object, "requests");
    for (int64_t i = 0; i < progress->origin.first; i++)
        cJSON_AddItemToArray(requests, cJSON_CreateNull());
    if (reading->redoes && !reading_log_again(reading, path, progress->origin.offset, take_change_again, replay, err))
        return false;
    requests = json_array(chat->object, "requests");
    if (cJSON_GetArraySize(requests) != progress->requests)
        return reading_start_over(reading);
    if (!reading_log(reading, path, take_change, replay, err))
        return false;
    for (int64_t i = 0; i < chat->settled; i++)
        cJSON_DeleteItemFromArray(requests, 0);
    forget_earlier_versions(chat);
    if (chat->undone->child || has_redone_request(requests, progress->undone))
        return reading_start_over(reading);
    while (progress->undone && progress->undone->child)
        cJSON_AddItemToArray(chat->undone, cJSON_DetachItemFromArray(progress->undone, 0));
    return true;
}

bool vscode_replay_changes(struct vscode_merge *merge, const char *path, struct vscode_chat *chat, struct error *err)
{
    struct replay replay = {merge->reading, chat};
    chat->object = cJSON_CreateObject();
    if (!merge->reading->resumed) {
        bool ok = reading_log(merge->reading, path, take_change, &replay, err);
        forget_earlier_versions(chat);
        return ok;
    }
    struct vscode_progress progress;
    if (!vscode_recall_progress(merge, chat, &progress))
        return reading_start_over(merge->reading);
    bool ok = replay_growth(&replay, path, &progress, err);
    cJSON_Delete(progress.undone);
    return ok;
}
