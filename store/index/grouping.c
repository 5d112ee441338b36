/* A session whose repository nobody told takes, in this order:
 *   1. what a log or git said of its folder, or of the nearest above it;
 *   2. the name of the outermost folder, its own or above, in which some session named a branch;
 *   3. for a worktree whose path has only a name, the one repository of that name.
 * Then namesakes are told apart, and spellings that differ in case are made one. */
#include "store/index/grouping.h"

#include "store/record/worktrees.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>
#include <strings.h>

/* That a folder was in a repository, and between which times that was said. */
struct testimony {
    const char *repository, *checkout;
    bool excluded;
    int64_t first_ms, last_ms;
    int64_t next; /* the place of another about the same folder, or UNKNOWN */
};

struct grouping {
    const struct grouping_input *input;
    struct arena *arena;
    LIST(struct testimony) testimonies;
    struct map first_by_folder;
    struct map outside_git; /* folders */
    struct map had_branch;  /* folders */
};

static uint64_t folded_hash(const char *text)
{
    struct buf folded = {0};
    text_add_folded(&folded, text, strlen(text));
    uint64_t hash = hash_text(folded.data);
    buf_release(&folded);
    return hash;
}

/* One path means another folder on another device. */
static uint64_t key_of(const char *device, const char *folder)
{
    return hash_mix(hash_text(device), path_is_windows(folder) ? folded_hash(folder) : hash_text(folder));
}

static bool has_owner(const char *repository)
{
    return repository && strchr(repository, '/');
}

static bool is_told(const struct session *session)
{
    return session->repository && !session->repository_guessed;
}

static const char *folder_of(const struct session *session)
{
    return text_or(session->cwd, session->git_root);
}

/* NULL above the top. */
static const char *parent_of(const char *folder, struct arena *arena)
{
    size_t length = (size_t)(path_name(folder) - folder);
    return length > 1 ? arena_strndup(arena, folder, length - 1) : NULL;
}

bool folder_may_hold_project(const char *folder, const char *home)
{
    if (!folder || path_below(folder, home))
        return false;
    const char *rest = path_is_windows(folder) ? folder + strlen("C:") : folder;
    if (!rest[0] || !rest[1] || text_is_one_of(rest, NAMES("/tmp", "/private/tmp", "/root")))
        return false;
    for (const char *const *homes = NAMES("/home", "/Users", "\\Users"); *homes; homes++) {
        const char *user = text_after(rest, *homes);
        if (user && (!*user || (*user == **homes && !strchr(user + 1, **homes))))
            return false;
    }
    return true;
}

const char *repository_named_after(const char *folder, struct arena *arena)
{
    const char *name = text_or(path_name(folder), folder);
    struct buf spelt = {0};
    if (path_is_windows(folder))
        text_add_folded(&spelt, name, strlen(name));
    else
        buf_puts(&spelt, name);
    return arena_take(arena, &spelt);
}

/* The top of the session's worktree where that is known, and the main checkout of which it is one, or NULL. */
struct bounds {
    const char *top, *main;
    const char *name; /* where the path tells only that */
};

static struct bounds bounds_of(const struct session *session, struct arena *arena)
{
    const char *path = text_or(session->git_root, session->cwd);
    struct bounds bounds = {.top = session->git_root};
    struct worktree worktree;
    if (!worktree_of_path(path, session->branch, &worktree))
        return bounds;
    if (session->git_root && path[worktree.root_length])
        return bounds; /* a repository of its own, inside the worktree */
    bounds.top = text_or(bounds.top, arena_strndup(arena, path, worktree.root_length));
    if (worktree.main_length)
        bounds.main = arena_strndup(arena, path, worktree.main_length);
    else
        bounds.name = arena_strndup(arena, worktree.name, worktree.name_length);
    return bounds;
}

static const char *likeliest_checkout(const struct session *session, const struct bounds *bounds)
{
    return text_or(bounds->main, text_or(bounds->top, session->cwd));
}

uint64_t grouping_folder_key(const struct session *session)
{
    struct arena arena = {0};
    struct bounds bounds = bounds_of(session, &arena);
    uint64_t key = key_of(session->device, text_or(likeliest_checkout(session, &bounds), ""));
    arena_release(&arena);
    return key;
}

/* ---- What was said. ---- */

static void testify_at(struct grouping *grouping, uint64_t key, struct testimony said)
{
    int64_t *first = map_at(&grouping->first_by_folder, key, UNKNOWN);
    for (int64_t at = *first; at != UNKNOWN; at = grouping->testimonies.items[at].next) {
        struct testimony *known = &grouping->testimonies.items[at];
        if (text_equal(known->repository, said.repository) && text_equal(known->checkout, said.checkout)) {
            known->first_ms = MIN(known->first_ms, said.first_ms);
            known->last_ms = MAX(known->last_ms, said.last_ms);
            return;
        }
    }
    said.next = *first;
    *first = (int64_t)grouping->testimonies.count;
    LIST_ADD(grouping->testimonies, said);
}

static void testify(struct grouping *grouping, const char *device, const char *folder, struct testimony said)
{
    if (folder)
        testify_at(grouping, key_of(device, folder), said);
}

static void hear_memory(struct grouping *grouping)
{
    LIST_EACH (const struct folder_fact, fact, grouping->input->memory->facts) {
        struct testimony said = {fact->repository, folder_fact_checkout(fact), false, fact->seen_ms,
                                 .last_ms = fact->seen_ms};
        if (!fact->repository) {
            map_add(&grouping->outside_git, key_of(NULL, fact->path));
            continue;
        }
        testify(grouping, NULL, fact->path, said);
        testify(grouping, NULL, fact->root, said);
        testify(grouping, NULL, fact->main, said);
    }
    LIST_EACH (const int64_t, key, *grouping->input->excluded_folders)
        testify_at(grouping, (uint64_t)*key, (struct testimony){.excluded = true});
}

/* Where a log gives a remote but not the top folder, one above that is named like the repository will be it. */
static const char *namesake_above(const struct grouping *grouping, const struct session *session)
{
    const char *name = path_name(session->repository);
    for (const char *folder = session->cwd; folder_may_hold_project(folder, grouping->input->home);
         folder = parent_of(folder, grouping->arena))
        if (strcasecmp(path_name(folder), name) == 0)
            return folder;
    return NULL;
}

static const char *told_checkout(const struct grouping *grouping, const struct session *session,
                                 const struct bounds *bounds)
{
    if (has_owner(session->repository))
        return NULL;
    const struct folder_memory *memory = grouping->input->memory;
    const struct folder_fact *fact = session->device ? NULL : folder_memory_recall(memory, folder_of(session));
    if (!fact && !session->device)
        fact = folder_memory_recall(memory, bounds->main);
    if (fact && text_equal(fact->repository, session->repository))
        return folder_fact_checkout(fact);
    return NULL;
}

static void hear_session(struct grouping *grouping, struct placing *placing)
{
    const struct session *session = &placing->session;
    struct bounds bounds = bounds_of(session, grouping->arena);
    placing->repository = session->repository;
    placing->checkout = told_checkout(grouping, session, &bounds);
    struct testimony said = {session->repository, placing->checkout, false, session->created_ms,
                             .last_ms = session->created_ms};
    testify(grouping, session->device, session->cwd, said);
    testify(grouping, session->device, bounds.top ? bounds.top : namesake_above(grouping, session), said);
    testify(grouping, session->device, bounds.main, said);
}

static int64_t distance(const struct testimony *said, int64_t time_ms)
{
    return MAX(MAX(said->first_ms - time_ms, time_ms - said->last_ms), 0);
}

/* A folder may have held several repositories in turn, so what was said nearest in time counts. A remote's name is
 * better than a folder's, which git gives until there is a remote. */
static bool is_better(const struct testimony *one, const struct testimony *other, int64_t time_ms)
{
    if (has_owner(one->repository) != has_owner(other->repository))
        return has_owner(one->repository);
    if (one->excluded != other->excluded)
        return other->excluded;
    if (distance(one, time_ms) != distance(other, time_ms))
        return distance(one, time_ms) < distance(other, time_ms);
    int order = strcmp(text_or(one->repository, ""), text_or(other->repository, ""));
    return order ? order < 0 : strcmp(text_or(one->checkout, ""), text_or(other->checkout, "")) < 0;
}

static const struct testimony *best_about(const struct grouping *grouping, const struct session *session,
                                          const char *folder)
{
    if (!grouping->testimonies.items)
        return NULL;
    const struct testimony *best = NULL;
    int64_t at = UNKNOWN;
    map_get(&grouping->first_by_folder, key_of(session->device, folder), &at);
    for (; at != UNKNOWN; at = grouping->testimonies.items[at].next)
        if (!best || is_better(&grouping->testimonies.items[at], best, session->created_ms))
            best = &grouping->testimonies.items[at];
    return best;
}

/* Adds the folders that may be in the session's repository, from its own outwards. */
static void list_folders(const struct grouping *grouping, const struct session *session, const struct bounds *bounds,
                         struct strings *out)
{
    const char *folder = path_below(bounds->top, session->cwd) || !bounds->top ? session->cwd : bounds->top;
    while (folder) {
        LIST_ADD(*out, folder);
        bool is_last = bounds->top ? strlen(folder) <= strlen(bounds->top)
                                   : map_get(&grouping->outside_git, key_of(session->device, folder), NULL);
        folder = is_last ? NULL : parent_of(folder, grouping->arena);
        if (!bounds->top && !folder_may_hold_project(folder, grouping->input->home))
            break;
    }
    if (bounds->main)
        LIST_ADD(*out, bounds->main);
}

/* ---- The steps. ---- */

static void take_remote_added_later(const struct grouping *grouping, struct placing *placing)
{
    const char *folder = text_or(placing->checkout, text_or(placing->session.git_root, placing->session.cwd));
    const struct testimony *best = folder ? best_about(grouping, &placing->session, folder) : NULL;
    if (!best || !has_owner(best->repository))
        return;
    placing->repository = best->repository;
    placing->checkout = NULL;
    placing->guessed = true;
}

static void place_by_testimony(struct grouping *grouping, struct placing *placing)
{
    const struct session *session = &placing->session;
    struct bounds bounds = bounds_of(session, grouping->arena);
    struct strings folders = {0};
    list_folders(grouping, session, &bounds, &folders);
    const struct testimony *best = NULL;
    for (size_t i = 0; !best && i < folders.count; i++)
        best = best_about(grouping, session, folders.items[i]);
    LIST_RELEASE(folders);
    placing->guessed = true;
    if (best) {
        placing->repository = best->repository;
        placing->checkout = best->checkout;
        placing->excluded = best->excluded;
        if (best->repository && !has_owner(best->repository))
            take_remote_added_later(grouping, placing);
    } else if (has_owner(session->repository) || (session->device && session->repository)) {
        placing->repository = session->repository; /* a copy, from where more was known */
    } else if (folder_of(session) && !bounds.name && (session->branch || bounds.top)) {
        map_add(&grouping->had_branch, key_of(session->device, likeliest_checkout(session, &bounds)));
    }
}

static void place_by_folder_name(const struct grouping *grouping, struct placing *placing)
{
    const struct session *session = &placing->session;
    struct bounds bounds = bounds_of(session, grouping->arena);
    struct strings folders = {0};
    list_folders(grouping, session, &bounds, &folders);
    LIST_EACH (const char *const, folder, folders)
        if (map_get(&grouping->had_branch, key_of(session->device, *folder), NULL))
            placing->checkout = *folder;
    LIST_RELEASE(folders);
    if (placing->checkout)
        placing->repository = repository_named_after(placing->checkout, grouping->arena);
}

static bool is_unplaced(const struct placing *placing)
{
    return !placing->repository && !placing->excluded;
}

static bool is_same_checkout(const char *one, const char *other)
{
    return one && other ? key_of(NULL, one) == key_of(NULL, other) : one == other;
}

/* Keeps under `key` the place of a placing, or UNKNOWN once two of different repositories came. */
static void keep_if_alone(struct map *places, uint64_t key, const struct placing *all, size_t place)
{
    int64_t *kept = map_at(places, key, (int64_t)place);
    if (*kept != UNKNOWN && (strcasecmp(all[*kept].repository, all[place].repository) != 0 ||
                             !is_same_checkout(all[*kept].checkout, all[place].checkout)))
        *kept = UNKNOWN;
}

static uint64_t name_key(const struct placing *placing, const char *name)
{
    return hash_mix(hash_text(placing->session.device), folded_hash(name));
}

static void place_by_worktree_name(const struct grouping *grouping)
{
    struct placing *all = grouping->input->placings;
    struct map by_name = {0};
    for (size_t i = 0; i < grouping->input->count; i++) {
        if (!all[i].repository)
            continue;
        keep_if_alone(&by_name, name_key(&all[i], path_name(all[i].repository)), all, i);
        struct bounds bounds = bounds_of(&all[i].session, grouping->arena);
        if (bounds.top && !bounds.name)
            keep_if_alone(&by_name, name_key(&all[i], path_name(text_or(bounds.main, bounds.top))), all, i);
    }
    for (size_t i = 0; i < grouping->input->count; i++) {
        const char *name = is_unplaced(&all[i]) ? bounds_of(&all[i].session, grouping->arena).name : NULL;
        int64_t only = UNKNOWN;
        if (!name)
            continue;
        map_get(&by_name, name_key(&all[i], name), &only);
        all[i].repository = only == UNKNOWN ? name : all[only].repository;
        all[i].checkout = only == UNKNOWN ? NULL : all[only].checkout;
    }
    map_release(&by_name);
}

/* Adds to the names that several checkouts share the folder above each: its name, or with `in_full` its path. */
static void tell_namesakes_apart(const struct grouping *grouping, bool in_full)
{
    struct placing *all = grouping->input->placings;
    struct map by_name = {0};
    for (size_t i = 0; i < grouping->input->count; i++)
        if (all[i].checkout)
            keep_if_alone(&by_name, name_key(&all[i], all[i].repository), all, i);
    for (size_t i = 0; i < grouping->input->count; i++) {
        if (!all[i].checkout || *map_at(&by_name, name_key(&all[i], all[i].repository), 0) != UNKNOWN)
            continue;
        const char *above = text_or(parent_of(all[i].checkout, grouping->arena), "/");
        int length =
            (int)(in_full ? strrchr(all[i].repository, '(') - 1 - all[i].repository : (int)strlen(all[i].repository));
        all[i].repository = arena_printf(grouping->arena, "%.*s (%s)", length, all[i].repository,
                                         in_full ? above : text_or(path_name(above), above));
        all[i].guessed = true;
    }
    map_release(&by_name);
}

/* Hosts take a remote in any case. The spelling of the latest session stands for all. */
static void unite_spellings(const struct grouping *grouping)
{
    struct placing *all = grouping->input->placings;
    struct map latest = {0};
    for (size_t i = 0; i < grouping->input->count; i++) {
        if (!has_owner(all[i].repository))
            continue;
        int64_t *kept = map_at(&latest, folded_hash(all[i].repository), (int64_t)i);
        int order = COMPARE(all[i].session.created_ms, all[*kept].session.created_ms);
        if (order > 0 || (!order && strcmp(all[i].repository, all[*kept].repository) < 0))
            *kept = (int64_t)i;
    }
    for (size_t i = 0; i < grouping->input->count; i++)
        if (has_owner(all[i].repository))
            all[i].repository = all[*map_at(&latest, folded_hash(all[i].repository), 0)].repository;
    map_release(&latest);
}

void grouping_settle(const struct grouping_input *input, struct arena *arena)
{
    struct grouping grouping = {.input = input, .arena = arena};
    struct placing *first = input->placings, *end = input->count ? first + input->count : first;
    hear_memory(&grouping);
    for (struct placing *placing = first; placing != end; placing++)
        if (is_told(&placing->session))
            hear_session(&grouping, placing);
    for (struct placing *placing = first; placing != end; placing++)
        if (!is_told(&placing->session))
            place_by_testimony(&grouping, placing);
        else if (!has_owner(placing->repository))
            take_remote_added_later(&grouping, placing);
    for (struct placing *placing = first; placing != end; placing++)
        if (is_unplaced(placing))
            place_by_folder_name(&grouping, placing);
    place_by_worktree_name(&grouping);
    unite_spellings(&grouping);
    tell_namesakes_apart(&grouping, false);
    tell_namesakes_apart(&grouping, true);
    for (struct placing *placing = first; placing != end; placing++)
        placing->guessed &= placing->repository != NULL;
    LIST_RELEASE(grouping.testimonies);
    map_release(&grouping.first_by_folder);
    map_release(&grouping.outside_git);
    map_release(&grouping.had_branch);
}
