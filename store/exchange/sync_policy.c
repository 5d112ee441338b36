#include "store/exchange/sync_policy.h"

#include "store/record/visited_folders.h"
#include "store/util/json.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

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

static void list_set(struct id_list *list, const char *id, bool wanted, struct arena *arena)
{
    int64_t place = UNKNOWN;
    map_get(&list->places, hash_text(id), &place);
    if (wanted == (place != UNKNOWN))
        return;
    list->changed = true;
    if (wanted) {
        map_put(&list->places, hash_text(id), (int64_t)list->ids.count);
        LIST_ADD(list->ids, arena_strdup(arena, id));
        return;
    }
    list->ids.items[place] = list->ids.items[--list->ids.count];
    map_put(&list->places, hash_text(list->ids.items[place]), place);
    map_put(&list->places, hash_text(id), UNKNOWN);
}

static bool list_load(struct journal *journal, struct id_list *list, struct arena *arena, struct error *err)
{
    struct buf saved = {0};
    bool ok = journal_get(journal, list->key, &saved, err);
    cJSON *id, *ids = json_parse(buf_text(&saved), NULL);
    cJSON_ArrayForEach (id, ids)
        if (cJSON_IsString(id))
            list_set(list, id->valuestring, true, arena);
    list->changed = false;
    cJSON_Delete(ids);
    buf_release(&saved);
    return ok;
}

static bool list_save(struct journal *journal, const struct id_list *list, struct error *err)
{
    struct buf ids = {0};
    json_put_strings(&ids, NULL, &list->ids);
    bool ok = !list->changed || journal_put(journal, list->key, ids.data, err);
    buf_release(&ids);
    return ok;
}

static void list_release(struct id_list *list)
{
    LIST_RELEASE(list->ids);
    map_release(&list->places);
}

/* A glob that starts as a path does can match no repository, and one that starts with a name no folder. */
static void load_globs(struct sync_policy *policy)
{
    struct strings globs = {0};
    for (const char *const *section = EXCLUDING_SECTIONS; *section; section++)
        config_list(policy->settings, *section, "exclude", &policy->arena, &globs);
    LIST_EACH (const char *, written, globs) {
        const char *glob = settings_expand(policy->settings, *written, &policy->arena);
        policy->needs_repository |= !path_is_absolute(glob);
        policy->needs_folder |= path_is_absolute(glob) || strchr("*?[", *glob);
        policy->stamp = hash_mix(policy->stamp, hash_text(glob));
    }
    if (globs.count)
        folder_memory_load(policy->settings, &policy->folders);
    policy->stamp = hash_mix(policy->stamp, policy->folders.stamp);
    LIST_RELEASE(globs);
}

bool sync_policy_load(const struct settings *settings, struct journal *journal, struct sync_policy *out,
                      struct error *err)
{
    *out = (struct sync_policy){.settings = settings, .deleted.key = "sync.deleted", .released.key = "sync.released"};
    load_globs(out);
    bool ok = list_load(journal, &out->deleted, &out->arena, err) &&
              list_load(journal, &out->released, &out->arena, err) &&
              journal_lost_at(journal, &out->journal_lost_ms, err) && journal_marks(journal, &out->marks, err);
    LIST_EACH (const char *, id, out->deleted.ids)
        set_reason(out, *id, DELETED);
    LIST_EACH (const struct mark, mark, out->marks.marks)
        if (mark->kind == MARK_HIDDEN)
            set_reason(out, mark->session_id, HIDDEN);
    return ok;
}

void sync_policy_release(struct sync_policy *policy)
{
    history_release(&policy->marks);
    list_release(&policy->deleted);
    list_release(&policy->released);
    folder_memory_release(&policy->folders);
    map_release(&policy->reasons);
    map_release(&policy->barred_parents);
    arena_release(&policy->arena);
}

void sync_policy_set_deleted(struct sync_policy *policy, const char *id, bool deleted)
{
    enum reason reason = reason_of(policy, id);
    if (reason == MAY_GO || reason == DELETED)
        set_reason(policy, id, deleted ? DELETED : MAY_GO);
    list_set(&policy->deleted, id, deleted, &policy->arena);
}

void sync_policy_set_hidden(struct sync_policy *policy, const char *id)
{
    set_reason(policy, id, HIDDEN);
}

void sync_policy_set_excluded(struct sync_policy *policy, const char *id)
{
    if (!reason_of(policy, id))
        set_reason(policy, id, EXCLUDED);
}

void sync_policy_bar_subagents(struct sync_policy *policy, const char *parent_id)
{
    if (map_add(&policy->barred_parents, hash_text(parent_id)))
        policy->stamp += hash_text(parent_id); /* in any order */
}

void sync_policy_set_released(struct sync_policy *policy, const char *id)
{
    list_set(&policy->released, id, true, &policy->arena);
}

bool sync_policy_save(const struct sync_policy *policy, struct journal *journal, struct error *err)
{
    return list_save(journal, &policy->deleted, err) && list_save(journal, &policy->released, err);
}

static bool is_excluded(const struct sync_policy *policy, const struct session *session)
{
    /* Another device's folders are not this one's. */
    const struct folder_memory nothing = {0}, *folders = session->device ? &nothing : &policy->folders;
    for (const char *const *section = EXCLUDING_SECTIONS; *section; section++)
        if (folder_memory_excludes(folders, policy->settings, *section, session))
            return true;
    return false;
}

const char *sync_policy_reason(struct sync_policy *policy, const struct session *session)
{
    enum reason reason = reason_of(policy, session->id);
    if (!reason)
        reason = reason_of(policy, session->parent_id);
    bool is_barred = session->parent_id && map_get(&policy->barred_parents, hash_text(session->parent_id), NULL);
    if (!reason && (is_barred || is_excluded(policy, session)))
        reason = EXCLUDED;
    if (reason)
        map_put(&policy->reasons, hash_text(session->id), reason);
    return REASON_NAMES[reason];
}

/* A name that was only added to, to tell it from a namesake's, is still git's. Any other guess puts git's in doubt. */
static bool is_repository_told(const struct sync_policy *policy, const struct session *session)
{
    if (session->repository && !session->repository_guessed)
        return true;
    const struct folder_fact *fact = folder_memory_recall(&policy->folders, text_or(session->cwd, session->git_root));
    if (!fact || !session->repository)
        return fact != NULL;
    const char *rest = fact->repository ? text_after(session->repository, fact->repository) : NULL;
    return rest && (!*rest || text_starts_with(rest, " ("));
}

static bool visited_unknown_folder(const struct sync_policy *policy, const struct session *session)
{
    struct arena arena = {0};
    struct visits visits = folder_memory_visits(&policy->folders, session, &arena);
    bool is_unknown = visits.incomplete;
    LIST_EACH (const struct visit, visit, visits)
        is_unknown =
            is_unknown || (policy->needs_repository && !folder_memory_recall(&policy->folders, visit->folder) &&
                           !folder_is_in_own_checkout(session, visit->folder));
    LIST_RELEASE(visits);
    arena_release(&arena);
    return is_unknown;
}

enum doubt sync_policy_doubt(const struct sync_policy *policy, const struct session *session, bool is_sent)
{
    const char *folder = text_or(session->cwd, session->git_root);
    if (policy->needs_repository && !is_repository_told(policy, session))
        return session->repository ? DOUBT_GUESS : DOUBT_REPOSITORY;
    if ((policy->needs_repository || policy->needs_folder) && visited_unknown_folder(policy, session))
        return DOUBT_VISIT;
    if (policy->needs_folder && !folder)
        return DOUBT_FOLDER;
    if (!is_sent && policy->journal_lost_ms && session->created_ms <= policy->journal_lost_ms)
        return DOUBT_JOURNAL;
    return DOUBT_NONE;
}

bool sync_policy_is_released(const struct sync_policy *policy, const char *id)
{
    return map_get(&policy->released.places, hash_text(id), NULL);
}
