#include "store/exchange/sync_policy.h"

#include "store/journal/journal.h"
#include "store/util/json.h"
#include "store/util/text.h"

#define DELETED_KEY "sync.deleted"

enum reason {
    MAY_GO,
    HIDDEN,
    EXCLUDED,
    DELETED,
};

static const char *const REASON_NAMES[] = {NULL, "hidden", "excluded", "deleted"};
static const char *const EXCLUDING_SECTIONS[] = {"sync", "history", NULL};

static void set_reason(struct sync_policy *policy, const char *id, enum reason reason)
{
    map_put(&policy->reasons, hash_text(id), reason);
    policy->stamp = hash_mix(hash_mix(policy->stamp, hash_text(id)), reason);
}

static enum reason reason_of(const struct sync_policy *policy, const char *id)
{
    int64_t reason = MAY_GO;
    if (id)
        map_get(&policy->reasons, hash_text(id), &reason);
    return (enum reason)reason;
}

static bool load_deleted(struct sync_policy *policy, struct error *err)
{
    struct buf saved = {0};
    struct journal *journal = journal_open(policy->settings, err);
    if (!journal)
        return false;
    bool ok = journal_get(journal, DELETED_KEY, &saved, err);
    journal_close(journal);
    cJSON *id, *ids = json_parse(buf_text(&saved), NULL);
    cJSON_ArrayForEach (id, ids)
        if (cJSON_IsString(id))
            sync_policy_set_deleted(policy, id->valuestring, true);
    cJSON_Delete(ids);
    buf_release(&saved);
    return ok;
}

bool sync_policy_load(const struct settings *settings, struct sync_policy *out, struct error *err)
{
    *out = (struct sync_policy){.settings = settings};
    LIST_EACH (const struct config_entry, entry, settings->config)
        if (text_equal(entry->key, "exclude"))
            out->stamp = hash_mix(out->stamp, hash_text(entry->value));
    struct history journal = {0};
    bool ok = load_deleted(out, err) && journal_read_marks(settings, &journal, err);
    LIST_EACH (const struct mark, mark, journal.marks)
        if (mark->kind == MARK_HIDDEN)
            set_reason(out, mark->session_id, HIDDEN);
    history_release(&journal);
    return ok;
}

void sync_policy_set_deleted(struct sync_policy *policy, const char *id, bool deleted)
{
    if (reason_of(policy, id) != HIDDEN)
        set_reason(policy, id, deleted ? DELETED : MAY_GO);
    size_t place = 0;
    while (place < policy->deleted.count && !text_equal(policy->deleted.items[place], id))
        place++;
    if (deleted && place == policy->deleted.count)
        LIST_ADD(policy->deleted, arena_strdup(&policy->arena, id));
    else if (!deleted && place < policy->deleted.count)
        policy->deleted.items[place] = policy->deleted.items[--policy->deleted.count];
}

bool sync_policy_save(const struct sync_policy *policy, struct error *err)
{
    struct journal *journal = journal_open(policy->settings, err);
    if (!journal)
        return false;
    struct buf ids = {0};
    json_put_strings(&ids, NULL, &policy->deleted);
    bool ok = journal_put(journal, DELETED_KEY, ids.data, err);
    journal_close(journal);
    buf_release(&ids);
    return ok;
}

static bool is_excluded(const struct settings *settings, const struct session *session)
{
    for (const char *const *section = EXCLUDING_SECTIONS; *section; section++)
        if (config_matches(settings, *section, "exclude", session->repository, session->cwd) ||
            config_matches(settings, *section, "exclude", NULL, session->git_root))
            return true;
    return false;
}

const char *sync_policy_reason(struct sync_policy *policy, const struct session *session)
{
    enum reason reason = reason_of(policy, session->id);
    reason = reason ? reason : reason_of(policy, session->parent_id);
    reason = reason ? reason : is_excluded(policy->settings, session) ? EXCLUDED : MAY_GO;
    if (reason)
        map_put(&policy->reasons, hash_text(session->id), reason);
    return REASON_NAMES[reason];
}

void sync_policy_release(struct sync_policy *policy)
{
    LIST_RELEASE(policy->deleted);
    map_release(&policy->reasons);
    arena_release(&policy->arena);
}
