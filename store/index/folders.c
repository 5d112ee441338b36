#include "store/index/folders.h"

#include "store/index/grouping.h"
#include "store/index/visit_guess.h"
#include "store/record/visited_folders.h"
#include "store/record/worktrees.h"
#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

void folders_init(struct folders *folders, const struct settings *settings)
{
    *folders = (struct folders){.settings = settings};
    pthread_mutex_init(&folders->lock, NULL);
    pthread_mutex_init(&folders->news_lock, NULL);
    folder_memory_load(settings, &folders->memory);
}

void folders_release(struct folders *folders)
{
    pthread_mutex_destroy(&folders->lock);
    pthread_mutex_destroy(&folders->news_lock);
    folder_memory_release(&folders->memory);
    map_release(&folders->asked);
    LIST_RELEASE(folders->changed);
    LIST_RELEASE(folders->unanswered);
    arena_release(&folders->arena);
}

static void add_news(struct folders *folders, struct strings *paths, const char *path)
{
    pthread_mutex_lock(&folders->news_lock);
    if (!strings_contain(paths, path))
        LIST_ADD(*paths, arena_strdup(&folders->arena, path));
    pthread_mutex_unlock(&folders->news_lock);
}

static enum git_answer ask_git(struct folders *folders, const char *path, struct arena *arena)
{
    int64_t asked;
    if (map_get(&folders->asked, hash_text(path), &asked))
        return (enum git_answer)asked;
    struct git_folder now;
    enum git_answer answer = git_ask_about_folder(path, arena, &now);
    map_put(&folders->asked, hash_text(path), answer);
    git_note_refusal(now.refusal);
    if (answer != GIT_TOLD)
        return answer;
    bool was_known = folder_memory_recall(&folders->memory, path) != NULL;
    size_t facts = folders->memory.facts.count;
    /* Should it not be saved, the folder is unknown once it is gone, and so is held back. */
    struct folder_fact fact = {path, now.root, now.repository, now.main, .origin = now.origin};
    folder_memory_add(folders->settings, &folders->memory, fact, NULL);
    if (was_known && folders->memory.facts.count > facts)
        add_news(folders, &folders->changed, path);
    return answer;
}

/* `waiting` is the folder of the session that wants to know. */
static const struct folder_fact *describe(struct folders *folders, const char *path, const char *waiting,
                                          bool trust_memory, struct arena *arena)
{
    if (!(trust_memory && folder_memory_recall(&folders->memory, path)) && ask_git(folders, path, arena) == GIT_HUNG)
        add_news(folders, &folders->unanswered, waiting);
    return folder_memory_recall(&folders->memory, path);
}

enum git_answer folders_ask(struct folders *folders, const char *path)
{
    struct arena arena = {0};
    pthread_mutex_lock(&folders->lock);
    enum git_answer answer = ask_git(folders, path, &arena);
    pthread_mutex_unlock(&folders->lock);
    arena_release(&arena);
    return answer;
}

/* Of a folder that is gone, the nearest above it that is still there, or NULL. */
static const char *remaining_parent(const char *path, const char *home, struct arena *arena)
{
    if (*path != '/' || file_exists(path))
        return NULL;
    for (char *parent = arena_strdup(arena, path), *slash; (slash = strrchr(parent, '/'));) {
        *slash = '\0';
        if (!folder_may_hold_project(parent, home))
            break;
        if (file_is_folder(parent))
            return parent;
    }
    return NULL;
}

/* The first guess is there for `[history] exclude`, and until places_settle has heard the other sessions. */
static void guess(struct folders *folders, struct session *session, const char *checkout, bool merely_grew,
                  struct arena *arena)
{
    checkout = text_or(checkout, session->git_root);
    if (checkout) {
        session->repository = repository_named_after(checkout, arena);
    } else {
        const char *parent = remaining_parent(session->cwd, folders->settings->home, arena);
        const struct folder_fact *fact = parent ? describe(folders, parent, session->cwd, merely_grew, arena) : NULL;
        session->repository = fact ? arena_strdup(arena, fact->repository) : NULL;
    }
    session->repository_guessed = session->repository != NULL;
}

static void place_session(struct folders *folders, struct session *session, bool merely_grew, struct arena *arena)
{
    const char *path = session->cwd ? session->cwd : session->git_root;
    if (!path)
        return;
    const struct folder_fact *fact = describe(folders, path, path, merely_grew, arena);
    if (fact && !session->git_root)
        session->git_root = arena_strdup(arena, fact->root);
    if (session->repository)
        return;
    const char *checkout = fact ? NULL : worktree_main_checkout(path, arena);
    if (checkout)
        fact = describe(folders, checkout, path, merely_grew, arena);
    session->repository = fact ? arena_strdup(arena, fact->repository) : NULL;
    if (!session->repository)
        guess(folders, session, checkout, merely_grew, arena);
}

/* The folder in which to ask git about this one, or NULL. */
static const char *what_is_left_of(const char *folder, const char *home, struct arena *arena)
{
    if (file_is_folder(folder))
        return folder;
    const char *checkout = worktree_main_checkout(folder, arena);
    return checkout && file_is_folder(checkout) ? checkout : remaining_parent(folder, home, arena);
}

/* An exclusion, perhaps a later one, goes by these folders too. */
static void describe_visited(struct folders *folders, const struct session *session, bool merely_grew,
                             struct arena *arena)
{
    struct visits visits = visited_folders_list(session, arena);
    LIST_EACH (const struct visit, visit, visits) {
        bool is_last = text_equal(visit->folder, session->last_cwd);
        if (visit->from_copy || (!is_last && folder_is_in_own_checkout(session, visit->folder)))
            continue;
        const char *left = what_is_left_of(visit->folder, folders->settings->home, arena);
        if (left)
            describe(folders, left, visit->folder, merely_grew, arena);
    }
    LIST_RELEASE(visits);
}

void folders_place_session(struct folders *folders, struct session *session, bool merely_grew, struct arena *arena)
{
    /* For an exclusion, git is asked even if the log named both. Else it would depend on what was read before. */
    bool is_placed = session->repository && session->git_root && !config_find(folders->settings, "history", "exclude");
    if (is_placed && !session->visited_folders)
        return;
    pthread_mutex_lock(&folders->lock);
    if (!is_placed)
        place_session(folders, session, merely_grew, arena);
    describe_visited(folders, session, merely_grew, arena);
    pthread_mutex_unlock(&folders->lock);
}

/* `exclude` may be set to nothing. */
static bool has_globs(const struct settings *settings, struct arena *arena)
{
    struct strings globs = {0};
    config_list(settings, "history", "exclude", arena, &globs);
    bool has = globs.count > 0;
    LIST_RELEASE(globs);
    return has;
}

static enum exclusion judge_visit(const struct folders *folders, const struct session *session, const char *folder)
{
    if (folder_memory_excludes_visit(&folders->memory, folders->settings, "history", folder, session->created_ms))
        return EXCLUSION_SURE;
    bool seems = visit_seems_excluded(&folders->memory, folders->settings, session, folder);
    return seems ? EXCLUSION_GUESSED : EXCLUSION_NONE;
}

/* `by` gets the visited folder that tells most, if any does. */
static enum exclusion judge(const struct folders *folders, const struct session *session, const char **by,
                            struct arena *arena)
{
    /* No copy lacks the first folder. The repository may have been logged only later. */
    const struct session at_start = {.id = session->id, .cwd = session->cwd, .created_ms = session->created_ms};
    if (folder_memory_excludes(&folders->memory, folders->settings, "history", &at_start))
        return EXCLUSION_SURE;
    struct visits visits = folder_memory_visits(&folders->memory, session, arena);
    enum exclusion exclusion =
        visits.incomplete && has_globs(folders->settings, arena) ? EXCLUSION_UNTOLD : EXCLUSION_NONE;
    LIST_EACH (const struct visit, visit, visits) {
        enum exclusion here = judge_visit(folders, session, visit->folder);
        if (here > exclusion) {
            exclusion = here;
            *by = visit->folder;
        }
    }
    LIST_RELEASE(visits);
    return folder_memory_excludes(&folders->memory, folders->settings, "history", session) ? EXCLUSION_SURE : exclusion;
}

enum exclusion folders_exclude(struct folders *folders, const struct session *session)
{
    if (!config_find(folders->settings, "history", "exclude"))
        return EXCLUSION_NONE;
    struct arena arena = {0};
    pthread_mutex_lock(&folders->lock);
    const char *by = NULL;
    enum exclusion exclusion = judge(folders, session, &by, &arena);
    /* The archive and the sync folder have the session as it was before it went there, and may outlast its log. */
    if (by)
        folder_memory_note_visit(folders->settings, &folders->memory, (struct noted_visit){session->id, by}, NULL);
    pthread_mutex_unlock(&folders->lock);
    arena_release(&arena);
    return exclusion;
}
