#include "store/exchange/sync.h"

#include "store/archive/archive_name.h"
#include "store/exchange/export.h"
#include "store/exchange/mask.h"
#include "store/exchange/sync_device.h"
#include "store/exchange/sync_manifest.h"
#include "store/exchange/sync_policy.h"
#include "store/query/sharing.h"
#include "store/record/fields.h"
#include "store/record/history_jsonl.h"
#include "store/record/history_reader.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <errno.h>
#include <unistd.h>

enum {
    DEEPEST_NESTING = 8 /* of subagents */
};

/* A session that is or should be among this device's files. */
struct item {
    struct session session;
    const char *path;
    uint64_t stamp; /* of all that its file is made from */
    bool is_sent;
    bool is_orphan; /* the index does not have it: its log was deleted, or is only away for now */
    bool is_current;
};

struct run {
    struct query *query;
    const struct sync_setup *setup;
    const struct sync_request *request;
    struct sync_result *result;
    bool mask;
    struct sync_device device;
    struct sync_policy policy;
    struct sync_manifest manifest;
    struct stamped_sessions indexed;
    LIST(struct item) items;
    struct map shared; /* sessions whose marks may go */
};

static bool find_id(const struct run *run, const char *prefix, const char **out, struct error *err)
{
    struct strings ids = {0};
    LIST_EACH (const struct stamped_session, indexed, run->indexed)
        if (!indexed->session.device)
            LIST_ADD(ids, indexed->session.id);
    LIST_EACH (const char *, id, run->device.sent)
        LIST_ADD(ids, *id);
    LIST_EACH (const char *, id, run->policy.deleted)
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
    bool deleting = run->request->delete_ids.count;
    const struct strings *prefixes = deleting ? &run->request->delete_ids : &run->request->resend_ids;
    for (size_t i = 0; i < prefixes->count; i++) {
        const char *id;
        if (!find_id(run, prefixes->items[i], &id, err))
            return false;
        sync_policy_set_deleted(&run->policy, id, deleting);
    }
    return !prefixes->count || run->request->dry_run || sync_policy_save(&run->policy, err);
}

static struct item new_item(struct run *run, const struct session *session, uint64_t stamp)
{
    struct item item = {.session = *session};
    item.path = arena_adopt(&run->result->arena, archive_path(run->device.sessions_folder, session->id));
    item.stamp = hash_mix(stamp, run->mask ? MASK_VERSION : 0);
    item.is_current = sync_manifest_confirm(&run->manifest, item.path, item.stamp);
    return item;
}

static uint64_t stamp_of(const struct stamped_session *indexed)
{
    struct buf fields = {0};
    fields_write(SESSION_FIELDS, &indexed->session, &fields);
    uint64_t stamp = hash_bytes(fields.data, fields.length, indexed->stamp);
    buf_release(&fields);
    return hash_mix(stamp, (uint64_t)indexed->session.turn_count);
}

/* Only its file can tell whether the rules, if they changed, now keep it back. */
static void add_orphan(struct run *run, const char *id)
{
    struct item item = new_item(run, &(struct session){.id = arena_strdup(&run->result->arena, id)}, run->policy.stamp);
    struct history sent = {0};
    struct stat status;
    if (!item.is_current && sync_stat_file(item.path, &status, NULL) && history_file_load(item.path, id, &sent)) {
        item.session = sent.session;
        fields_copy_text(SESSION_FIELDS, &item.session, &run->result->arena);
    }
    item.is_sent = item.is_orphan = true;
    LIST_ADD(run->items, item);
    history_release(&sent);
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

static void gather_items(struct run *run)
{
    struct map sent = {0}, own = {0};
    LIST_EACH (const char *, id, run->device.sent)
        map_add(&sent, hash_text(*id));
    LIST_EACH (const struct stamped_session, indexed, run->indexed) {
        uint64_t key = hash_text(indexed->session.id);
        if (!indexed->session.device) {
            LIST_ADD(run->items, new_item(run, &indexed->session, stamp_of(indexed)));
            LIST_LAST(run->items)->is_sent = map_get(&sent, key, NULL);
            map_add(&own, key);
            continue;
        }
        count_for_peer(run->result, &indexed->session);
        if (!sync_policy_reason(&run->policy, &indexed->session))
            map_add(&run->shared, key);
    }
    LIST_EACH (const char *, id, run->device.sent)
        if (!map_get(&own, hash_text(*id), NULL))
            add_orphan(run, *id);
    map_release(&sent);
    map_release(&own);
    /* Each pass carries a reason one level down, from parents to subagents. */
    size_t known = SIZE_MAX;
    for (int level = 0; level < DEEPEST_NESTING && known != run->policy.reasons.count; level++) {
        known = run->policy.reasons.count;
        LIST_EACH (const struct item, item, run->items)
            sync_policy_reason(&run->policy, &item->session);
    }
}

static void withdraw(struct run *run, const struct item *item, const char *reason)
{
    struct error cause;
    if (run->request->dry_run || unlink(item->path) == 0 || errno == ENOENT) {
        LIST_ADD(run->result->changes,
                 (struct sync_change){item->session.id, item->session.title, item->session.repository, reason, 0, 0});
    } else {
        error_from_errno(&cause, "remove", item->path);
        notices_add(&run->result->notices, "%s", cause.message);
    }
}

/* False if the file does not hold the content afterwards, or with --dry-run would not. */
static bool put_file(struct run *run, const char *path, const struct buf *content, struct sync_change change)
{
    struct error cause;
    if (sync_device_holds(path, content)) {
        run->result->unchanged += change.session_id != NULL;
        return true;
    }
    if (!run->request->dry_run && !sync_device_write(&run->device, path, content, &cause)) {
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

static bool send_item(struct run *run, const struct item *item)
{
    struct history history;
    struct buf content = {0};
    bool settled, ok = load_item(run, item, &history, &settled);
    if (ok) {
        history.session.device = run->setup->device;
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
        if (sync_policy_reason(&run->policy, &item->session))
            continue;
        bool leave = item->is_current || run->request->delete_ids.count;
        if ((!leave && send_item(run, item)) || item->is_sent)
            map_add(&run->shared, hash_text(item->session.id));
        run->result->unchanged += leave && item->is_sent;
        run->result->orphans += item->is_orphan;
    }
}

static bool update_marks(struct run *run, struct error *err)
{
    struct history own = {0};
    bool ok = query_own_marks(run->query, &own, err);
    size_t going = 0;
    LIST_EACH (const struct mark, mark, own.marks)
        if (mark->kind != MARK_HIDDEN && map_get(&run->shared, hash_text(mark->session_id), NULL))
            own.marks.items[going++] = *mark;
    own.marks.count = going;
    const char *path = arena_adopt(&own.arena, path_join(run->device.folder, SYNC_MARKS_FILE));
    struct buf content = {0};
    if (ok && (going || access(path, F_OK) == 0)) {
        int64_t masked = run->mask ? (int64_t)mask_history(&own) : 0;
        history_write_marks_jsonl(&own, &content);
        put_file(run, path, &content, (struct sync_change){.masked = masked});
    }
    buf_release(&content);
    history_release(&own);
    return ok;
}

bool sync_run(struct query *query, const struct sync_setup *setup, const struct sync_request *request,
              struct sync_result *result, struct error *err)
{
    const struct settings *settings = query_settings(query);
    struct run run = {.query = query, .setup = setup, .request = request, .result = result};
    *result = (struct sync_result){0};
    run.mask = mask_is_on(settings);
    bool ok = sync_device_open(settings, setup, &run.device, err) && sync_policy_load(settings, &run.policy, err) &&
              query_stamped_sessions(query, &result->arena, &run.indexed, err) && apply_request(&run, err);
    if (ok) {
        sync_manifest_load(settings, &run.manifest);
        gather_items(&run);
        if (!request->dry_run)
            sync_device_tidy(&run.device);
        update_sessions(&run);
        ok = update_marks(&run, err);
    }
    if (ok && !request->dry_run)
        sync_manifest_save(settings, &run.manifest);
    LIST_RELEASE(run.items);
    LIST_RELEASE(run.indexed);
    map_release(&run.shared);
    sync_manifest_release(&run.manifest);
    sync_policy_release(&run.policy);
    sync_device_close(&run.device);
    return ok;
}

void sync_result_release(struct sync_result *result)
{
    LIST_RELEASE(result->changes);
    LIST_RELEASE(result->peers);
    notices_release(&result->notices);
    arena_release(&result->arena);
}
