/* What one read of a chat leaves for the next.
 *
 * VS Code saves a chat in mid-reply, and the transcript and the store run ahead of it. So a read sets a savepoint
 * before the last request that the user typed, and the next records all from there again. Without a savepoint, the next
 * read can take in only drafts, votes and titles. */
#include "store/source/vscode/vscode.h"

#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <inttypes.h>
#include <stdio.h>

static const char SETTLED[] = "settled";
static const char REQUESTS[] = "requests";
static const char ORIGIN_OFFSET[] = "origin_offset";
static const char ORIGIN_FIRST[] = "origin_first";
static const char KNOWN_UNTIL[] = "known_until";
static const char LAST_OPENING[] = "last_opening";
static const char UNDONE[] = "undone";
static const char RESTS_ON[] = "rests_on";

/* Of the store, what went into the session before the savepoint. Its summary may change, and is set again. */
static uint64_t hash_of_stored_place(const struct session *stored)
{
    const char *const texts[] = {stored->cwd,       stored->repository, stored->branch,
                                 stored->host_type, stored->agent_name, stored->agent_description};
    uint64_t hash = text_is_blank(stored->summary);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        hash = hash_mix(hash, hash_text(text_or(texts[i], "")));
    return hash;
}

static uint64_t hash_of_side_files(const struct unit *unit)
{
    uint64_t hash = 0;
    LIST_EACH (const struct unit_file, file, unit->files)
        if (file->role != VSCODE_CHAT_CHANGES)
            hash = hash_mix(hash, file->stamp);
    return hash;
}

/* What must be as it was for the next read to carry on. */
static struct short_text basis_of(const struct vscode_merge *merge, bool at_savepoint)
{
    struct short_text basis;
    snprintf(basis.text, sizeof basis.text, "%" PRIx64,
             at_savepoint ? hash_of_stored_place(&merge->stored->session) : hash_of_side_files(merge->reading->unit));
    return basis;
}

/* An undone request leaves only its prompt's opening, its times and what it spent. */
static cJSON *remains_of(const cJSON *node)
{
    static const char *const KEPT[] = {"requestId",        "timestamp",      "message",        "text",
                                       "modelState",       "completedAt",    "elapsedMs",      "result",
                                       "timings",          "totalElapsed",   "modelId",        "metadata",
                                       "resolvedModel",    "toolCallRounds", "promptTokens",   "outputTokens",
                                       "completionTokens", "usage",          "copilotCredits", NULL};
    cJSON *remains = cJSON_Duplicate(node, false);
    for (const cJSON *child = node->child; child; child = child->next)
        if (cJSON_IsArray(node))
            cJSON_AddItemToArray(remains, remains_of(child));
        else if (text_equal(child->string, "modelTotals"))
            cJSON_AddItemToObject(remains, child->string, cJSON_Duplicate(child, true));
        else if (text_is_one_of(child->string, KEPT))
            cJSON_AddItemToObject(remains, child->string, remains_of(child));
    return remains;
}

static void keep_numbers(const struct vscode_merge *merge, const struct vscode_chat *chat, int64_t settled)
{
    struct reading *reading = merge->reading;
    int64_t count = chat->settled + cJSON_GetArraySize(json_array(chat->object, "requests"));
    reading_keep_number(reading, SETTLED, (double)MIN(settled, count));
    reading_keep_number(reading, REQUESTS, (double)count);
    reading_keep_number(reading, KNOWN_UNTIL, (double)merge->known_until_ms);
}

void vscode_set_savepoint(const struct vscode_merge *merge, const struct vscode_chat *chat, int64_t request)
{
    struct reading *reading = merge->reading;
    if (request >= (int64_t)chat->origins.count || chat->origins.items[request].offset == UNKNOWN)
        return;
    keep_numbers(merge, chat, request);
    reading_keep_number(reading, ORIGIN_OFFSET, (double)chat->origins.items[request].offset);
    reading_keep_number(reading, ORIGIN_FIRST, (double)chat->origins.items[request].first);
    reading_keep_text(reading, LAST_OPENING, merge->last_opening);
    reading_keep_text(reading, RESTS_ON, basis_of(merge, true).text);
    cJSON_AddItemToObject(reading->state, UNDONE, remains_of(chat->undone));
    reading_set_savepoint(reading);
    cJSON_DeleteItemFromObjectCaseSensitive(reading->state, UNDONE);
}

void vscode_keep_progress(const struct vscode_merge *merge, const struct vscode_chat *chat)
{
    keep_numbers(merge, chat, INT64_MAX);
    reading_keep_text(merge->reading, RESTS_ON, basis_of(merge, false).text);
}

bool vscode_can_skip_sides(struct reading *reading)
{
    return reading->resumed && !reading->redoes &&
           json_is(reading->state, RESTS_ON, basis_of(&(struct vscode_merge){.reading = reading}, false).text);
}

bool vscode_recall_progress(struct vscode_merge *merge, struct vscode_chat *chat, struct vscode_progress *out)
{
    struct reading *reading = merge->reading;
    const cJSON *state = reading->state;
    merge->known_until_ms = json_int(state, KNOWN_UNTIL, 0);
    if (!json_is(state, RESTS_ON, basis_of(merge, reading->redoes).text))
        return false;
    chat->settled = json_int(state, SETTLED, 0);
    *out = (struct vscode_progress){.requests = json_int(state, REQUESTS, 0), .origin = {UNKNOWN, chat->settled}};
    if (!reading->redoes)
        return merge->known_until_ms != 0;
    out->origin = (struct vscode_origin){json_int(state, ORIGIN_OFFSET, 0), json_int(state, ORIGIN_FIRST, 0)};
    out->undone = cJSON_DetachItemFromObjectCaseSensitive(reading->state, UNDONE);
    xreplace(&merge->last_opening, json_text(state, LAST_OPENING));
    return true;
}
