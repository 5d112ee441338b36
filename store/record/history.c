#include "store/record/history.h"

#include "store/record/namesake.h"
#include "store/util/text.h"

#include <string.h>

const char *const TURN_OUTCOME_NAMES[] = {"open", "done", "failed", "aborted", NULL};
const char *const CALL_KIND_NAMES[] = {"other", "shell", "read", "edit",  "search", "web",
                                       "agent", "plan",  "ask",  "skill", NULL};
const char *const CALL_STATUS_NAMES[] = {"pending", "ok", "failed", "denied", "interrupted", NULL};
const char *const TOUCH_KIND_NAMES[] = {"read", "edit", "create", "delete", NULL};
const char *const REF_TYPE_NAMES[] = {"commit", "pr", "issue", NULL};
const char *const MARK_KIND_NAMES[] = {"tag", "note", "name", "star", "hidden", "bound", "unbound", NULL};
const char *const SECTION_NAMES[] = {"overview",        "history",    "work_done", "technical_details",
                                     "important_files", "next_steps", NULL};

int name_index(const char *const names[], const char *name)
{
    for (int i = 0; name && names[i]; i++)
        if (strcmp(names[i], name) == 0)
            return i;
    return -1;
}

#define KEEP_BELOW(list, field, limit)                                                                                 \
    do {                                                                                                               \
        size_t staying = 0;                                                                                            \
        for (size_t i = 0; i < (list).count; i++)                                                                      \
            if ((list).items[i].field < (limit))                                                                       \
                (list).items[staying++] = (list).items[i];                                                             \
        (list).count = staying;                                                                                        \
    } while (0)

void history_rewind(struct history *history, int kept)
{
    KEEP_BELOW(history->turns, index, kept);
    KEEP_BELOW(history->calls, turn, kept);
    KEEP_BELOW(history->thoughts, turn, kept);
    KEEP_BELOW(history->touches, turn, kept);
    KEEP_BELOW(history->refs, turn, kept);
    ref_finder_release(&history->ref_finder);
    KEEP_BELOW(history->checkpoints, turn, kept);
    LIST_EACH (struct usage, usage, history->usage)
        usage->turn = usage->turn < kept ? usage->turn : NO_TURN;
    history->kept_turns = history->rewound ? MIN(history->kept_turns, kept) : kept;
    history->rewound = true;
}

bool ref_is_same(const struct ref *a, const struct ref *b)
{
    if (a->type != b->type)
        return false;
    if (a->type == REF_COMMIT)
        return text_starts_with(a->value, b->value) || text_starts_with(b->value, a->value);
    return text_equal(a->value, b->value) && (!a->url || !b->url || text_equal(a->url, b->url));
}

/* The place of the ref that it repeats, or else the count. The finder catches up with refs that were added past it. */
static size_t place_of_ref(struct history *history, const struct ref *ref)
{
    enum {
        FEW_REFS = 32
    };
    struct ref_finder *finder = &history->ref_finder;
    if (finder->count > history->refs.count)
        ref_finder_release(finder);
    if (history->refs.count < FEW_REFS) {
        size_t place = 0;
        while (place < history->refs.count && !ref_is_same(&history->refs.items[place], ref))
            place++;
        return place;
    }
    while (finder->count < history->refs.count)
        ref_finder_add(finder, &history->refs.items[finder->count]);
    return ref_finder_place(finder, ref);
}

void history_add_ref(struct history *history, const struct ref *ref)
{
    if (!text_or(ref->value, NULL))
        return;
    size_t place = place_of_ref(history, ref);
    if (place < history->refs.count) {
        struct ref *known = &history->refs.items[place];
        known->made |= ref->made;
        known->url = known->url ? known->url : arena_strdup(&history->arena, ref->url);
        known->title = known->title ? known->title : arena_strdup(&history->arena, ref->title);
        known->branch = known->branch ? known->branch : arena_strdup(&history->arena, ref->branch);
        known->merged_ms = known->merged ? known->merged_ms : ref->merged_ms;
        known->merged |= ref->merged;
        return;
    }
    struct ref copy = *ref;
    copy.value = arena_strdup(&history->arena, ref->value);
    copy.url = arena_strdup(&history->arena, ref->url);
    copy.title = arena_strdup(&history->arena, ref->title);
    copy.branch = arena_strdup(&history->arena, ref->branch);
    LIST_ADD(history->refs, copy);
}

/* Most of a subagent's ids are random from the start. One such as Explore-call_2b46c66c begins as its siblings do. */
static size_t telling_bytes(const char *agent)
{
    enum {
        OF_RANDOM = 8,
        AFTER_WORDS = 6
    };
    size_t words = 0;
    if (strspn(agent, "0123456789abcdef") < OF_RANDOM)
        for (size_t i = 0; agent[i]; i++)
            if (agent[i] == '-' || agent[i] == '_')
                words = i + 1;
    return words + text_prefix_bytes(agent + words, words ? AFTER_WORDS : OF_RANDOM);
}

const char *session_short_id(const char *id, struct arena *arena)
{
    enum {
        SHORT = 8,
        PAST_THE_TIME = 13,
        UUID_LENGTH = 36,
        ULID_LENGTH = 26
    };
    const char *own = client_id(id);
    if (own != id)
        return arena_printf(arena, "%.*s%s", (int)(own - id), id, session_short_id(own, arena));
    size_t length = strcspn(id, ":");
    /* These begin with the time, whose first 8 characters stay the same for a minute, or with a word. */
    bool starts_alike = (length == UUID_LENGTH && id[14] == '7') || length == ULID_LENGTH ||
                        text_starts_with(id, "ses_") || text_starts_with(id, "agent-");
    int kept = (int)MIN(text_prefix_bytes(id, starts_alike ? PAST_THE_TIME : SHORT), length);
    const char *colon = strrchr(id, ':');
    if (!colon)
        return arena_printf(arena, "%.*s", kept, id);
    return arena_printf(arena, "%.*s:%.*s", kept, id, (int)telling_bytes(colon + 1), colon + 1);
}

const char *session_local_folder(const struct session *session)
{
    return session->device || session->archived ? NULL : text_or(session->git_root, session->cwd);
}

void history_release(struct history *history)
{
    LIST_RELEASE(history->turns);
    LIST_RELEASE(history->calls);
    LIST_RELEASE(history->thoughts);
    LIST_RELEASE(history->touches);
    LIST_RELEASE(history->refs);
    ref_finder_release(&history->ref_finder);
    LIST_RELEASE(history->checkpoints);
    LIST_RELEASE(history->usage);
    LIST_RELEASE(history->marks);
    LIST_RELEASE(history->claims);
    LIST_RELEASE(history->rewinds);
    arena_release(&history->arena);
    *history = (struct history){0};
}
