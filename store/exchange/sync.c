#include "store/exchange/sync.h"

#include "store/archive/archive_name.h"
#include "store/archive/keep.h"
#include "store/exchange/export.h"
#include "store/exchange/mask.h"
#include "store/exchange/sync_device.h"
#include "store/exchange/sync_manifest.h"
#include "store/exchange/sync_marks.h"
#include "store/exchange/sync_policy.h"
#include "store/query/sharing.h"
#include "store/record/fields.h"
#include "store/record/history_jsonl.h"
#include "store/record/session_file.h"
#include "store/util/jsonl.h"
#include "store/util/path.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

/* In the journal of a device that has synced, so that a journal without it is known to be a new one. */
#define JOINED_KEY "sync.joined"

enum {
    DEEPEST_NESTING = 8 /* of subagents */
};

static const char *const DOUBT_WORDS[] = {
    [DOUBT_REPOSITORY] = "its repository cannot be told",
    [DOUBT_GUESS] = "its repository is only a guess",
    [DOUBT_FOLDER] = "its folder cannot be told",
    [DOUBT_VISIT] = "it also worked in a folder whose repository cannot be told",
    [DOUBT_JOURNAL] = "a journal that was lost may have hidden it",
    [DOUBT_PARENT] = "the session that started it cannot be found",
};

/* A session that is or should be among this device's files. */
struct item {
    struct session session;
    const char *path;
    uint64_t stamp; /* of all that its file is made from */
    bool is_sent;
    bool is_orphan; /* the index does not have it: its log was deleted, or is only away for now */
    bool is_current;
    bool is_stray; /* a carrier's conflict copy of another file: only ever withdrawn */
};

struct run {
    struct query *query;
    const struct sync_request *request;
    struct sync_result *result;
    bool mask;
    struct sync_device device;
    struct sync_policy policy;
    struct sync_manifest manifest;
    struct stamped_sessions indexed;
    struct strings excluded; /* ids that the index leaves out */
    struct map known;        /* ids of the sessions that can be judged: those indexed, and those sent */
    LIST(struct item) items;
    struct map places; /* of the items, by id */
    struct map fates;  /* enum marks_fate, by id */
    const char *marks_path;
    struct sent_marks sent_marks;
};

static bool find_id(const struct run *run, const char *prefix, const char **out, struct error *err)
{
    struct strings ids = {0};
    LIST_EACH (const struct stamped_session, indexed, run->indexed)
        if (!indexed->session.device)
            LIST_ADD(ids, indexed->session.id);
    LIST_EACH (const char *, id, run->device.sent)
        LIST_ADD(ids, *id);
    LIST_EACH (const char *, id, run->policy.deleted.ids)
        LIST_ADD(ids, *id);
    LIST_SORT(ids, compare_strings);
    const char *other = NULL;
    *out = NULL;
    LIST_EACH (const char *, id, ids) {
        const char *rest = *out ? text_after(*id, *out) : NULL; /* a subagent's id goes on from its parent's */
        if (!*prefix || !text_starts_with(*id, prefix) || (rest && (!*rest || *rest == ':')))
            continue;
        *(*out ? &other : out) = *id;
    }
    LIST_RELEASE(ids);
    if (other && !text_equal(*out, prefix))
        return error_set(err, ERROR_USAGE, "'%s' could be %s or %s", prefix, *out, other);
    return *out || error_set(err, ERROR_MISSING,
                             "this device has no session '%s'; another device's is deleted on that device, or with all"
                             " of its sessions by --delete --device NAME",
                             prefix);
}

static bool apply_request(struct run *run, struct error *err)
{
    const struct sync_request *request = run->request;
    const struct strings *lists[] = {&request->delete_ids, &request->resend_ids, &request->release_ids};
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        LIST_EACH (const char *, prefix, *lists[list]) {
            const char *id;
            if (!find_id(run, *prefix, &id, err))
                return false;
            if (lists[list] == &request->release_ids)
                sync_policy_set_released(&run->policy, id);
            else
                sync_policy_set_deleted(&run->policy, id, lists[list] == &request->delete_ids);
        }
    return true;
}

static struct item new_item(struct run *run, const struct session *session, uint64_t stamp)
{
    struct item item = {.session = *session};
    item.path = arena_adopt(&run->result->arena, archive_path(run->device.sessions_folder, session->id));
    item.stamp = hash_mix(stamp, run->mask ? MASK_VERSION : 0);
    item.is_current = sync_manifest_confirm(&run->manifest, item.path, item.stamp);
    return item;
}

static uint64_t stamp_of(const struct run *run, const struct stamped_session *indexed)
{
    struct buf fields = {0};
    fields_write(SESSION_FIELDS, &indexed->session, &fields);
    uint64_t stamp = hash_bytes(fields.data, fields.length, indexed->stamp);
    buf_release(&fields);
    stamp = hash_mix(stamp, (uint64_t)indexed->session.turn_count);
    /* Sending may join lost turns to the file. Dropping them leaves the index just as it was then. */
    uint64_t dropped = archive_dropped_stamp(query_settings(run->query), indexed->session.id);
    return dropped ? hash_mix(stamp, dropped) : stamp;
}

/* From the file's first line. False if that cannot be read. */
static bool read_heading(const char *path, struct arena *arena, struct session *out)
{
    struct stat status;
    struct jsonl_record first;
    struct jsonl *file = sync_stat_file(path, &status, NULL) ? jsonl_open(path, (struct jsonl_place){0}, NULL) : NULL;
    bool found =
        file && jsonl_next(file, &first) && json_is(first.value, "type", "session") && json_text(first.value, "id");
    if (found)
        fields_read(SESSION_FIELDS, first.value, out, arena);
    if (file)
        jsonl_close(file, NULL);
    return found;
}

/* Only its file can tell whether the rules, if they changed, now keep it back. */
static void add_orphan(struct run *run, const char *id)
{
    struct item item = new_item(run, &(struct session){.id = arena_strdup(&run->result->arena, id)}, run->policy.stamp);
    if (!item.is_current && read_heading(item.path, &run->result->arena, &item.session)) {
        item.is_stray = !text_equal(item.session.id, id);
        item.session.device = NULL;
    }
    item.is_sent = item.is_orphan = true;
    LIST_ADD(run->items, item);
}

static void count_for_peer(struct sync_result *result, const struct session *session)
{
    size_t place = 0;
    while (place < result->peers.count && !text_equal(result->peers.items[place].device, session->device))
        place++;
    if (place == result->peers.count)
        LIST_ADD(result->peers, (struct sync_peer){session->device, 0});
    result->peers.items[place].sessions++;
}

/* Each pass carries a reason one level down, from parents to subagents. */
static void spread_reasons(struct run *run)
{
    for (size_t known = SIZE_MAX; known != run->policy.reasons.count;) {
        known = run->policy.reasons.count;
        LIST_EACH (const struct item, item, run->items)
            sync_policy_reason(&run->policy, &item->session);
    }
}

/* One that was sent and is not surely excluded is judged by its file, since a guess withdraws nothing. */
static void bar_subagents(struct run *run, const struct map *sent)
{
    LIST_EACH (const char *, id, run->excluded)
        if (!map_get(sent, hash_text(*id), NULL))
            sync_policy_bar_subagents(&run->policy, *id);
    spread_reasons(run);
    LIST_EACH (const struct item, item, run->items)
        if (map_get(&run->policy.reasons, hash_text(item->session.id), NULL) &&
            sync_policy_reason(&run->policy, &item->session))
            sync_policy_bar_subagents(&run->policy, item->session.id);
}

static void gather_items(struct run *run)
{
    struct map sent = {0};
    LIST_EACH (const char *, id, run->device.sent)
        map_add(&sent, hash_text(*id));
    LIST_EACH (const struct stamped_session, indexed, run->indexed) {
        uint64_t key = hash_text(indexed->session.id);
        map_add(&run->known, key);
        if (!indexed->session.device) {
            LIST_ADD(run->items, new_item(run, &indexed->session, stamp_of(run, indexed)));
            LIST_LAST(run->items)->is_sent = map_get(&sent, key, NULL);
            map_put(&run->places, key, (int64_t)run->items.count - 1);
            continue;
        }
        count_for_peer(run->result, &indexed->session);
        map_put(&run->fates, key, sync_policy_reason(&run->policy, &indexed->session) ? MARKS_LEAVE : MARKS_GO);
    }
    bar_subagents(run, &sent);
    size_t indexed_count = run->items.count;
    LIST_EACH (const char *, id, run->device.sent)
        if (!map_get(&run->places, hash_text(*id), NULL)) {
            add_orphan(run, *id);
            map_add(&run->known, hash_text(*id));
        }
    map_release(&sent);
    if (run->items.count > indexed_count)
        spread_reasons(run);
}

/* A subagent waits with its parent, and is released with it. It may have run elsewhere, so it also waits for a parent
 * that is not there to be judged. */
static enum doubt doubt_of(const struct run *run, const struct item *item)
{
    bool has_globs = run->policy.needs_repository || run->policy.needs_folder;
    enum doubt doubt = DOUBT_NONE;
    for (int level = 0; item && !item->is_orphan && level < DEEPEST_NESTING; level++) {
        if (sync_policy_is_released(&run->policy, item->session.id))
            return DOUBT_NONE;
        doubt = doubt ? doubt : sync_policy_doubt(&run->policy, &item->session, item->is_sent);
        uint64_t key = hash_text(item->session.parent_id);
        if (!doubt && has_globs && item->session.parent_id &&
            (level == DEEPEST_NESTING - 1 || !map_get(&run->known, key, NULL)))
            doubt = DOUBT_PARENT;
        int64_t parent;
        item = map_get(&run->places, key, &parent) ? &run->items.items[parent] : NULL;
    }
    return doubt;
}

static void release_all(struct run *run)
{
    LIST_EACH (const struct item, item, run->items)
        if (!sync_policy_reason(&run->policy, &item->session) && doubt_of(run, item))
            sync_policy_set_released(&run->policy, item->session.id);
}

static void withdraw(struct run *run, const struct item *item, const char *reason)
{
    struct error cause;
    if (run->request->dry_run || sync_device_remove(&run->device, item->path, &cause))
        LIST_ADD(run->result->changes,
                 (struct sync_change){item->session.id, item->session.title, item->session.repository, reason, 0, 0});
    else
        notices_add(&run->result->notices, "%s", cause.message);
}

/* False if the file does not hold the content afterwards, or with --dry-run would not. */
static bool put_file(struct run *run, const char *path, const struct buf *content, struct sync_change change)
{
    struct error cause;
    if (sync_device_holds(path, content)) {
        run->result->unchanged += change.session_id != NULL;
        return true;
    }
    /* A session's file that a power cut empties has the wrong size, and is sent again. */
    enum file_durability durability = change.session_id ? FILE_CACHED : FILE_SYNCED;
    if (!run->request->dry_run && !sync_device_write(&run->device, path, content, durability, &cause)) {
        notices_add(&run->result->notices, "%s", cause.message);
        return false;
    }
    change.bytes = (int64_t)content->length;
    LIST_ADD(run->result->changes, change);
    return true;
}

/* While its source cannot be read, what was sent is better than what the index has, which lacks the diffs.
 * `settled` is false if a later sync should try again. */
static bool load_item(struct run *run, const struct item *item, struct history *out, bool *settled)
{
    struct error shortfall = {0}, cause;
    struct history sent = {0};
    struct stat status;
    *out = (struct history){0};
    bool loaded = !item->is_orphan && export_load(run->query, item->session.id, out, &shortfall, &cause);
    if (!loaded && !item->is_orphan)
        notices_add(&run->result->notices, "%s", cause.message);
    *settled = item->is_orphan || (loaded && !shortfall.kind);
    if ((loaded && !shortfall.kind) || !sync_stat_file(item->path, &status, NULL) ||
        !history_file_load(item->path, item->session.id, &sent))
        return loaded;
    history_release(out);
    *out = sent;
    return true;
}

/* What only the file that was sent has must be safe before that is written over. */
static bool keep_sent(struct run *run, const struct item *item, struct history *next)
{
    struct error cause;
    unsigned kept;
    if (!item->is_sent || run->request->dry_run)
        return true;
    if (!archive_keep_file(query_settings(run->query), item->path, next, &kept, &cause)) {
        notices_add(&run->result->notices, "%s", cause.message);
        return false;
    }
    if (kept)
        LIST_ADD(run->result->kept,
                 arena_printf(&run->result->arena, "session %s %s", item->session.id, archive_kept_words(kept)));
    return true;
}

static bool send_item(struct run *run, const struct item *item)
{
    struct history history;
    struct buf content = {0};
    bool settled, ok = load_item(run, item, &history, &settled) && keep_sent(run, item, &history);
    if (ok) {
        history.session.device = run->device.setup.device;
        LIST_RELEASE(history.marks);
        LIST_RELEASE(history.claims);
        int64_t masked = run->mask ? (int64_t)mask_history(&history) : 0;
        history_write_whole_jsonl(&history, &content);
        ok = put_file(
            run, item->path, &content,
            (struct sync_change){item->session.id, item->session.title, item->session.repository, NULL, 0, masked});
    }
    if (ok && settled)
        sync_manifest_add(&run->manifest, item->path, item->stamp);
    buf_release(&content);
    history_release(&history);
    return ok;
}

/* The file cannot be written anew without sending what waits, so it goes whole, once the rest of it is safe. */
static bool withdraw_if_dropped(struct run *run, const struct item *item)
{
    const struct settings *settings = query_settings(run->query);
    struct history history = {0};
    struct stat status;
    bool settled, goes = archive_dropped_stamp(settings, item->session.id) &&
                         sync_stat_file(item->path, &status, NULL) && load_item(run, item, &history, &settled) &&
                         archive_file_has_dropped(settings, item->path, &history) && keep_sent(run, item, &history);
    if (goes)
        withdraw(run, item, "deleted");
    history_release(&history);
    return goes;
}

/* What was sent of it stays as it is, but for wider masking and what the user dropped. */
static void hold_back(struct run *run, const struct item *item, enum doubt doubt)
{
    bool stays = item->is_sent && !withdraw_if_dropped(run, item);
    if (stays)
        map_put(&run->fates, hash_text(item->session.id), MARKS_STAY);
    run->result->held_back++;
    LIST_ADD(run->result->doubts,
             (struct sync_doubt){item->session.id, item->session.title, item->session.cwd, DOUBT_WORDS[doubt]});
    if (!stays || run->request->delete_ids.count)
        return;
    struct item as_sent = new_item(run, &item->session, run->policy.stamp);
    int64_t unchanged = run->result->unchanged;
    as_sent.is_orphan = true;
    if (!as_sent.is_current)
        send_item(run, &as_sent);
    run->result->unchanged = unchanged;
}

static bool is_cancelled(const struct run *run)
{
    return run->request->cancel && atomic_load(run->request->cancel);
}

/* Withdrawals come first: they matter more, should the sync be cut short. */
static void update_sessions(struct run *run)
{
    LIST_EACH (const struct item, item, run->items) {
        const char *reason = sync_policy_reason(&run->policy, &item->session);
        if (reason && item->is_sent)
            withdraw(run, item, reason);
        run->result->held_back += reason && !item->is_sent;
    }
    LIST_EACH (const struct item, item, run->items) {
        if (item->is_stray || sync_policy_reason(&run->policy, &item->session))
            continue;
        enum doubt doubt = doubt_of(run, item);
        if (doubt) {
            hold_back(run, item, doubt);
            continue;
        }
        bool leave = item->is_current || run->request->delete_ids.count || is_cancelled(run);
        if ((!leave && send_item(run, item)) || item->is_sent)
            map_put(&run->fates, hash_text(item->session.id), item->is_orphan ? MARKS_GO_ADRIFT : MARKS_GO);
        run->result->unchanged += leave && item->is_sent;
        run->result->orphans += item->is_orphan;
    }
}

/* The index lacks a session of another device while its file is half-copied, and one that `[history]` excludes. Marks
 * on it stay while it is in the folder and may be. */
static enum marks_fate fate_of_unindexed(struct run *run, const struct strings *devices, const char *id)
{
    struct arena *arena = &run->result->arena;
    LIST_EACH (const char *, device, *devices) {
        const char *folder = arena_printf(arena, "%s/%s/" SYNC_SESSIONS_FOLDER, run->device.setup.target, *device);
        const char *path = arena_adopt(arena, archive_path(folder, id));
        if (text_equal(*device, run->device.setup.device) || !file_exists(path))
            continue;
        struct session session = {0};
        read_heading(path, arena, &session);
        session.id = id;
        session.device = *device;
        return sync_policy_reason(&run->policy, &session) ? MARKS_LEAVE : MARKS_STAY;
    }
    return MARKS_LEAVE;
}

static bool update_marks(struct run *run, struct error *err)
{
    struct strings devices = {0};
    folder_list(run->device.setup.target, &run->result->arena, &devices, NULL);
    LIST_EACH (const struct mark, mark, run->sent_marks.file.marks) {
        uint64_t key = hash_text(mark->session_id);
        if (!map_get(&run->fates, key, NULL) && !map_get(&run->places, key, NULL))
            map_put(&run->fates, key, fate_of_unindexed(run, &devices, mark->session_id));
    }
    LIST_RELEASE(devices);

    struct history agents = {0};
    struct buf content = {0};
    struct marks_update update = {&run->policy.marks, &agents, &run->fates, run->mask};
    bool ok = query_agents_marks(run->query, &agents, err);
    int64_t masked = ok ? (int64_t)sent_marks_update(&run->sent_marks, &update, &content) : 0;
    if (content.length)
        put_file(run, run->marks_path, &content, (struct sync_change){.masked = masked});
    buf_release(&content);
    history_release(&agents);
    return ok;
}

/* Of a journal that has not synced: whether this machine had another before, which went with all its backups. */
static bool follows_lost_journal(const struct run *run, size_t own_marks)
{
    if (!run->device.is_taken_over)
        return run->device.has_synced || (run->result->restored_marks && !own_marks);
    LIST_EACH (const struct item, item, run->items)
        if (item->is_sent && !item->is_orphan)
            return true;
    return false;
}

/* Nothing is sent or withdrawn until the journal has all that the folder knows it once had. */
static bool restore_journal(struct run *run, struct journal *journal, struct error *err)
{
    struct history *marks = &run->policy.marks;
    size_t own = marks->marks.count;
    struct buf joined = {0};
    struct history agents = {0};
    bool ok = query_agents_marks(run->query, &agents, err) &&
              sent_marks_find_lost(&run->sent_marks, journal, &agents, marks, err) &&
              journal_get(journal, JOINED_KEY, &joined, err);
    history_release(&agents);
    bool is_new = !joined.length;
    buf_release(&joined);
    run->result->restored_marks = (int64_t)(marks->marks.count - own);
    bool was_lost = is_new && follows_lost_journal(run, own);
    if (was_lost)
        run->policy.journal_lost_ms = time_now();
    if (!ok || run->request->dry_run || (!is_new && !run->result->restored_marks))
        return ok;
    if (!journal_begin(journal, err))
        return false;
    for (size_t i = own; ok && i < marks->marks.count; i++)
        ok = journal_add_mark(journal, &marks->marks.items[i], err);
    ok = ok && (!was_lost || journal_note_loss(journal, err)) && journal_put(journal, JOINED_KEY, "yes", err);
    ok = journal_end(journal, ok, err);
    LIST_RELEASE(marks->marks); /* a name that came back may have replaced another */
    return ok && journal_marks(journal, marks, err);
}

/* The folder may lack the parents that would link them to the session that the user hid. */
static bool note_hidden_subagents(struct run *run, struct error *err)
{
    struct strings ids = {0};
    bool ok = query_hidden_subagents(run->query, &run->result->arena, &ids, err);
    LIST_EACH (const char *, id, ids)
        sync_policy_set_hidden(&run->policy, *id);
    LIST_RELEASE(ids);
    return ok;
}

/* What was sent of a session does not tell of a folder that it entered since. */
static bool note_surely_excluded(struct run *run, struct error *err)
{
    struct strings ids = {0};
    bool ok = query_surely_excluded_sessions(run->query, &run->result->arena, &ids, err);
    LIST_EACH (const char *, id, ids)
        sync_policy_set_excluded(&run->policy, *id);
    LIST_RELEASE(ids);
    return ok;
}

/* All that needs the journal, which is closed, and so backed up, before the folder is touched. */
static bool plan(struct run *run, struct error *err)
{
    const struct settings *settings = query_settings(run->query);
    run->marks_path = arena_adopt(&run->device.arena, path_join(run->device.folder, SYNC_MARKS_FILE));
    struct journal *journal = journal_open(settings, err);
    bool ok = journal && sync_policy_load(settings, journal, &run->policy, err) && note_hidden_subagents(run, err) &&
              sent_marks_load(run->marks_path, &run->sent_marks, err) &&
              query_excluded_sessions(run->query, &run->result->arena, &run->excluded, err) &&
              query_stamped_sessions(run->query, &run->result->arena, &run->indexed, err) && apply_request(run, err) &&
              note_surely_excluded(run, err);
    if (ok) {
        sync_manifest_load(settings, &run->manifest);
        gather_items(run);
        ok = restore_journal(run, journal, err);
    }
    if (ok && run->request->release && !run->request->release_ids.count)
        release_all(run);
    ok = ok && (run->request->dry_run || sync_policy_save(&run->policy, journal, err));
    journal_close(journal);
    return ok;
}

bool sync_run(struct query *query, const struct sync_request *request, struct sync_result *result, struct error *err)
{
    const struct settings *settings = query_settings(query);
    struct run run = {.query = query, .request = request, .result = result};
    *result = (struct sync_result){0};
    run.mask = mask_is_on(settings);
    bool ok = sync_device_open(settings, &run.device, err) && plan(&run, err);
    if (ok) {
        if (!request->dry_run)
            sync_device_tidy(&run.device);
        update_sessions(&run);
        ok = update_marks(&run, err);
    }
    if (ok && !request->dry_run)
        sync_manifest_save(settings, &run.manifest);
    LIST_RELEASE(run.items);
    LIST_RELEASE(run.indexed);
    LIST_RELEASE(run.excluded);
    map_release(&run.known);
    map_release(&run.places);
    map_release(&run.fates);
    history_release(&run.sent_marks.file);
    sync_manifest_release(&run.manifest);
    sync_policy_release(&run.policy);
    sync_device_close(&run.device);
    return ok;
}

void sync_result_release(struct sync_result *result)
{
    LIST_RELEASE(result->changes);
    LIST_RELEASE(result->doubts);
    LIST_RELEASE(result->peers);
    LIST_RELEASE(result->kept);
    notices_release(&result->notices);
    arena_release(&result->arena);
}
