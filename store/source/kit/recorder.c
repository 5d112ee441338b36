/* The session, its turns, and the records that need no pairing. */
#include "store/source/kit/recorder_state.h"

#include "store/record/bounds.h"
#include "store/record/fields.h"
#include "store/record/git_names.h"
#include "store/record/handoff_mark.h"
#include "store/record/visited_folders.h"
#include "store/source/kit/commit_files.h"
#include "store/source/kit/refs.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

enum {
    BATCH_BYTES = 4 * 1024 * 1024,
    BATCH_RECORDS = 20000,
    LONGEST_FIELD = 4096,
    LONGEST_ERROR = 500
};
/* Seeds that keep the kinds of id apart in one set. */
enum {
    SEEN_RECORD = 1,
    SEEN_CLAIM,
    SEEN_USAGE,
    SEEN_CHANGED_FILE
};

struct session *recorder_session(struct recorder *recorder)
{
    return &recorder->session;
}

void recorder_set(struct recorder *recorder, const char **field, const char *value)
{
    struct session *session = &recorder->session;
    if (text_is_blank(value) || text_equal(*field, value))
        return;
    char *spelled = field == &session->cwd || field == &session->git_root ? path_resolve(NULL, value)
                    : field == &session->repository                       ? git_repository_of_remote(value)
                                                    : xstrndup(value, text_prefix_bytes(value, LONGEST_FIELD));
    if (spelled && !text_equal(*field, spelled))
        *field = arena_strdup(&recorder->arena, spelled);
    free(spelled);
}

void recorder_set_once(struct recorder *recorder, const char **field, const char *value)
{
    if (!*field)
        recorder_set(recorder, field, value);
}

void recorder_visit(struct recorder *recorder, const char *folder)
{
    struct session *session = &recorder->session;
    if (text_is_blank(folder) || text_equal(folder, session->cwd))
        return;
    char *spelled = path_resolve(text_or(session->last_cwd, session->cwd), folder);
    visited_folders_add(session, (struct visit){spelled, false}, &recorder->arena);
    free(spelled);
}

void recorder_work_in(struct recorder *recorder, const char *folder)
{
    recorder_set_once(recorder, &recorder->session.cwd, folder);
    recorder_visit(recorder, folder);
}

void recorder_move(struct recorder *recorder, const char *folder)
{
    struct session *session = &recorder->session;
    if (text_is_blank(folder) || text_equal(folder, text_or(session->last_cwd, session->cwd)))
        return;
    recorder_work_in(recorder, folder);
    char *spelled = path_resolve(NULL, folder);
    if (text_equal(spelled, session->cwd))
        session->last_cwd = NULL;
    else
        recorder_set(recorder, &session->last_cwd, spelled);
    free(spelled);
}

bool recorder_take_parent(struct recorder *recorder, const char *id)
{
    const char *colon = strchr(id, ':');
    if (!colon)
        return false;
    char *parent = xstrndup(id, (size_t)(colon - id));
    recorder_set(recorder, &recorder->session.parent_id, parent);
    free(parent);
    return true;
}

void recorder_time(struct recorder *recorder, int64_t time_ms)
{
    struct session *session = &recorder->session;
    if (time_ms <= 0)
        return;
    session->created_ms = session->created_ms ? MIN(session->created_ms, time_ms) : time_ms;
    session->updated_ms = MAX(session->updated_ms, time_ms);
}

int recorder_turn_count(const struct recorder *recorder)
{
    return (int)recorder->turn_starts.count;
}

int recorder_current_turn(const struct recorder *recorder)
{
    return recorder->turn_is_open ? recorder->turn.index : NO_TURN;
}

enum detail recorder_detail(const struct recorder *recorder)
{
    /* Adapters work out diffs only from DETAIL_EDITS up, and a listener wants them. */
    return recorder->bulk.hear ? MAX(recorder->detail, DETAIL_EDITS) : recorder->detail;
}

/* For the few records of one more turn, searching what a long log had seen is far quicker than making a map of it. */
static bool was_seen_earlier(struct recorder *recorder, uint64_t hash)
{
    enum {
        MOST_SEARCHES = 200
    };
    const struct buf *earlier = recorder->seen_earlier;
    if (earlier && recorder->searches++ == MOST_SEARCHES) {
        map_add_all(&recorder->seen, earlier->data, earlier->length);
        earlier = recorder->seen_earlier = NULL;
    }
    for (size_t at = 0; earlier && at + sizeof hash <= earlier->length; at += sizeof hash)
        if (memcmp(earlier->data + at, &hash, sizeof hash) == 0)
            return true;
    return false;
}

static bool is_new(struct recorder *recorder, uint64_t uid, uint64_t kind)
{
    uint64_t hash = hash_mix(kind, uid);
    if (was_seen_earlier(recorder, hash) || !map_add(&recorder->seen, hash))
        return false;
    LIST_ADD(recorder->newly_seen, (int64_t)hash);
    return true;
}

bool recorder_first_sight(struct recorder *recorder, const char *uid)
{
    return !uid || is_new(recorder, hash_text(uid), SEEN_RECORD);
}

bool recorder_claim(struct recorder *recorder, const char *uid, int64_t time_ms)
{
    if (!uid)
        return true;
    uint64_t hash = hash_text(uid);
    if (is_new(recorder, hash, SEEN_CLAIM))
        LIST_ADD(recorder->batch.claims, (struct claim){hash, time_ms});
    return !recorder->foreign || !map_get(recorder->foreign, hash, NULL);
}

void recorder_note_activity(struct recorder *recorder, int64_t time_ms)
{
    recorder_time(recorder, time_ms);
    recorder->turn.end_ms = MAX(recorder->turn.end_ms, time_ms);
    recorder->turn_changed = recorder->turn_is_open;
}

void recorder_offer_batch(struct recorder *recorder)
{
    const struct history *batch = &recorder->batch;
    if (recorder->on_full && (batch->arena.size + recorder->reply.length > BATCH_BYTES ||
                              batch->calls.count + batch->usage.count + batch->turns.count > BATCH_RECORDS))
        recorder->on_full(recorder->context);
}

void recorder_offer_bulk(struct recorder *recorder, const struct call *call, enum bulk_kind kind, const char *text)
{
    if (recorder->bulk.hear && text && *text)
        recorder->bulk.hear(recorder->bulk.context, call, kind, text);
}

static void offer_diff(struct recorder *recorder, int call, const char *diff)
{
    recorder_offer_bulk(recorder, &(struct call){.number = call, .offset = UNKNOWN}, BULK_CODE, diff);
}

static void store_turn(struct recorder *recorder)
{
    if (!recorder->turn_changed)
        return;
    struct turn turn = recorder->turn;
    turn.reply = recorder->reply.length ? arena_take(&recorder->batch.arena, &recorder->reply) : NULL;
    turn.error = arena_strdup(&recorder->batch.arena, turn.error);
    LIST_ADD(recorder->batch.turns, turn);
    recorder->turn.prompt = NULL;
    recorder->turn_changed = false;
}

void recorder_note_undone_turn(struct recorder *recorder, int64_t time_ms)
{
    if (time_ms)
        LIST_ADD(recorder->batch.rewinds, (struct rewind){time_ms, time_ms});
}

void recorder_rewind(struct recorder *recorder, int kept)
{
    kept = MAX(kept, 0);
    if (kept >= recorder_turn_count(recorder))
        return;
    store_turn(recorder);
    history_rewind(&recorder->batch, kept);
    for (size_t i = (size_t)kept; i < recorder->turn_starts.count; i++)
        recorder_note_undone_turn(recorder, recorder->turn_starts.items[i].time_ms);
    recorder->turn_starts.count = (size_t)kept;
    recorder->turn_is_open = false;
    for (size_t i = recorder->open_calls.count; i-- > 0;)
        if (recorder->open_calls.items[i].call.turn >= kept)
            recorder_drop_open_call(recorder, i);
    for (int i = 0; i < RECENT_USAGE; i++)
        if (recorder->recent_usage[i].turn >= kept)
            recorder->recent_usage[i].turn = NO_TURN;
}

void recorder_note_erased_turns(struct recorder *recorder, int64_t time_ms)
{
    int64_t last_ms = recorder->turn_starts.count ? LIST_LAST(recorder->turn_starts)->time_ms : 0;
    if (time_ms > last_ms)
        LIST_ADD(recorder->batch.rewinds, (struct rewind){last_ms + 1, time_ms});
}

/* A few commands, such as one that picks a model, may come before the brief. */
static void note_hand_off(struct recorder *recorder, const char *prompt)
{
    enum {
        LAST_TURN_OF_A_BRIEF = 2
    };
    struct session *session = recorder_session(recorder);
    char *origin = recorder->turn.index <= LAST_TURN_OF_A_BRIEF ? handoff_mark_origin(prompt) : NULL;
    if (origin && !text_equal(origin, session->id))
        recorder_set_once(recorder, &session->handed_off_from, origin);
    free(origin);
}

void recorder_rewind_to(struct recorder *recorder, const char *follows)
{
    uint64_t anchor = follows ? hash_text(follows) : 0;
    for (size_t i = 0; anchor && i < recorder->turn_starts.count; i++)
        if (recorder->turn_starts.items[i].follows == anchor)
            recorder_rewind(recorder, (int)i);
}

void recorder_prompt(struct recorder *recorder, int64_t time_ms, const char *text, const char *follows)
{
    uint64_t anchor = follows ? hash_text(follows) : 0;
    recorder_rewind_to(recorder, follows);
    store_turn(recorder);
    recorder_offer_batch(recorder);
    if (recorder_turn_count(recorder) == RECORD_NUMBER_LIMIT)
        return;
    recorder->turn = (struct turn){.index = recorder_turn_count(recorder),
                                   .time_ms = time_ms,
                                   .prompt = arena_strdup(&recorder->batch.arena, text_or(text, ""))};
    LIST_ADD(recorder->turn_starts, (struct turn_start){time_ms, anchor});
    recorder->reply_length = 0;
    recorder->turn_is_open = true;
    recorder_note_activity(recorder, time_ms);
    note_hand_off(recorder, text);
    refs_from_prompt(&recorder->batch, &recorder->turn);
}

void recorder_reply(struct recorder *recorder, int64_t time_ms, const char *text)
{
    if (!recorder->turn_starts.count && !text_is_blank(text) && recorder->lead_in.length < BATCH_BYTES)
        buf_join(&recorder->lead_in, "\n\n", text);
    if (text_is_blank(text) || !recorder->turn_is_open)
        return;
    recorder_offer_batch(recorder);
    size_t before = recorder->reply.length;
    buf_puts(&recorder->reply, recorder->reply_length ? "\n\n" : "");
    buf_puts(&recorder->reply, text);
    recorder->reply_length += (int64_t)(recorder->reply.length - before);
    recorder_outcome(recorder, time_ms, TURN_DONE, NULL);
}

void recorder_thought(struct recorder *recorder, const char *text)
{
    if (text_is_blank(text) || !recorder->turn_is_open || recorder->next_thought == RECORD_NUMBER_LIMIT)
        return;
    recorder_offer_batch(recorder);
    LIST_ADD(recorder->batch.thoughts,
             (struct thought){recorder->next_thought, recorder->turn.index, recorder->next_call, recorder->reply_length,
                              arena_strdup(&recorder->batch.arena, text)});
    recorder->next_thought++;
}

void recorder_outcome(struct recorder *recorder, int64_t time_ms, enum turn_outcome outcome, const char *error)
{
    if (outcome == TURN_ABORTED)
        recorder_interrupt_open_calls(recorder);
    recorder->turn.outcome = (int)outcome;
    recorder->turn.error =
        text_is_blank(error) ? NULL : arena_strndup(&recorder->arena, error, text_prefix_bytes(error, LONGEST_ERROR));
    recorder_note_activity(recorder, time_ms);
}

int recorder_turn_at(const struct recorder *recorder, int64_t time_ms)
{
    int turn = recorder_turn_count(recorder) - 1;
    while (turn >= 0 && time_ms && recorder->turn_starts.items[turn].time_ms > time_ms)
        turn--;
    return turn;
}

static int known_turn(const struct recorder *recorder, int turn)
{
    return turn >= 0 && turn < recorder_turn_count(recorder) ? turn : NO_TURN;
}

void recorder_add_touch(struct recorder *recorder, const struct touch *touch)
{
    uint64_t file = hash_text(touch->path);
    if (touch->kind != TOUCH_READ && is_new(recorder, file, SEEN_CHANGED_FILE))
        map_put(&recorder->first_changes, file, touch->call == NO_CALL ? recorder->next_call : touch->call);
    LIST_ADD(recorder->batch.touches, *touch);
}

static bool was_changed_by(void *context, const char *path, int call)
{
    struct recorder *recorder = context;
    uint64_t file = hash_text(path), hash = hash_mix(SEEN_CHANGED_FILE, file);
    int64_t first;
    if (map_get(&recorder->first_changes, file, &first))
        return first <= call;
    return was_seen_earlier(recorder, hash) || map_get(&recorder->seen, hash, NULL);
}

void recorder_touch(struct recorder *recorder, const struct touch *touch)
{
    if (text_is_blank(touch->path))
        return;
    struct arena *arena = &recorder->batch.arena;
    struct touch copy = *touch;
    copy.turn = known_turn(recorder, touch->turn);
    copy.call = NO_CALL;
    copy.path = arena_adopt(arena, path_resolve(recorder->session.cwd, touch->path));
    copy.tool = arena_strdup(arena, touch->tool);
    copy.diff = recorder->detail >= DETAIL_EDITS ? arena_strdup(arena, touch->diff) : NULL;
    recorder_add_touch(recorder, &copy);
    offer_diff(recorder, NO_CALL, touch->diff);
}

void recorder_ref(struct recorder *recorder, const struct ref *ref)
{
    struct ref copy = *ref;
    copy.turn = known_turn(recorder, ref->turn);
    history_add_ref(&recorder->batch, &copy);
}

void recorder_checkpoint(struct recorder *recorder, const struct checkpoint *checkpoint)
{
    if (recorder->next_checkpoint + 1 == CHECKPOINT_LIMIT)
        return;
    recorder_offer_batch(recorder);
    struct checkpoint copy = *checkpoint;
    copy.number = ++recorder->next_checkpoint;
    copy.turn = recorder_turn_at(recorder, copy.time_ms);
    fields_copy_text(CHECKPOINT_FIELDS, &copy, &recorder->batch.arena);
    LIST_ADD(recorder->batch.checkpoints, copy);
}

/* The earlier record of this request if the new one says more, as a streamed response's last line does. */
static struct recent_usage *superseded_usage(struct recorder *recorder, uint64_t uid, int64_t output)
{
    for (struct recent_usage *recent = recorder->recent_usage; recent < recorder->recent_usage + RECENT_USAGE; recent++)
        if (recent->uid == uid)
            return output > recent->output ? recent : NULL;
    return NULL;
}

void recorder_usage(struct recorder *recorder, const char *uid, const struct usage *usage)
{
    recorder_offer_batch(recorder);
    uint64_t hash = uid ? hash_text(uid) : 0;
    struct recent_usage *recent = NULL;
    bool repeated = uid && !is_new(recorder, hash, SEEN_USAGE);
    if (repeated) {
        recent = superseded_usage(recorder, hash, usage->output);
    } else if (recorder->next_usage < RECORD_NUMBER_LIMIT) {
        recent = &recorder->recent_usage[recorder->next_usage % RECENT_USAGE];
        *recent = (struct recent_usage){hash, recorder->next_usage++, recorder_turn_at(recorder, usage->time_ms), 0};
    }
    if (!recent)
        return;
    recent->output = usage->output;
    recorder_time(recorder, usage->time_ms);
    struct usage copy = *usage;
    bound_usage(&copy);
    copy.number = recent->number;
    copy.turn = recent->turn;
    copy.requests = copy.requests ? copy.requests : 1;
    copy.flags |= copy.requests > 1 ? USAGE_SUMMED : 0;
    copy.model = arena_strdup(&recorder->batch.arena, text_or(copy.model, NULL));
    for (size_t i = recorder->batch.usage.count; repeated && i-- > 0;)
        if (recorder->batch.usage.items[i].number == copy.number) {
            recorder->batch.usage.items[i] = copy;
            return;
        }
    LIST_ADD(recorder->batch.usage, copy);
}

void recorder_mark(struct recorder *recorder, const struct mark *mark)
{
    struct mark copy = *mark;
    copy.session_id = text_or(copy.session_id, recorder->session.id);
    copy.value = text_or(copy.value, "");
    fields_copy_text(MARK_FIELDS, &copy, &recorder->batch.arena);
    LIST_ADD(recorder->batch.marks, copy);
}

void recorder_adopt(struct recorder *recorder, struct history *whole)
{
    const char *id = recorder->session.id;
    arena_absorb(&whole->arena, &recorder->batch.arena); /* it holds the text of the problems so far */
    history_release(&recorder->batch);
    LIST_EACH (struct touch, touch, whole->touches) {
        offer_diff(recorder, touch->call, touch->diff);
        if (recorder->detail == DETAIL_INDEX)
            touch->diff = NULL;
    }
    recorder->batch = *whole;
    recorder->session = whole->session;
    fields_copy_text(SESSION_FIELDS, &recorder->session, &recorder->arena);
    recorder->session.id = id;
    *whole = (struct history){0};
}

static int by_call_number(const void *a, const void *b)
{
    return COMPARE(((const struct call *)a)->number, ((const struct call *)b)->number);
}

void recorder_take_batch(struct recorder *recorder, struct history *batch, struct numbers *seen)
{
    store_turn(recorder);
    recorder_store_open_calls(recorder);
    commit_files_expand(&recorder->batch, was_changed_by, recorder);
    LIST_SORT(recorder->batch.calls, by_call_number);
    *batch = recorder->batch;
    batch->session = recorder->session;
    fields_copy_text(SESSION_FIELDS, &batch->session, &batch->arena);
    *seen = recorder->newly_seen;
    recorder->batch = (struct history){0};
    recorder->newly_seen = (struct numbers){0};
}

void recorder_release(struct recorder *recorder)
{
    while (recorder->open_calls.count)
        recorder_drop_open_call(recorder, recorder->open_calls.count - 1);
    LIST_RELEASE(recorder->open_calls);
    LIST_RELEASE(recorder->turn_starts);
    LIST_RELEASE(recorder->newly_seen);
    history_release(&recorder->batch);
    buf_release(&recorder->reply);
    map_release(&recorder->seen);
    map_release(&recorder->first_changes);
    buf_release(&recorder->lead_in);
    arena_release(&recorder->arena);
}
