#include "store/journal/folder_memory.h"

#include "store/record/worktrees.h"
#include "store/util/file.h"
#include "store/util/jsonl.h"
#include "store/util/path.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define MEMORY_FILE "folders.jsonl"

enum {
    MEMORY_VERSION = 1
};

static void keep(struct folder_memory *memory, struct folder_fact fact)
{
    struct arena *arena = &memory->arena;
    int64_t *latest = map_at(&memory->latest, hash_text(fact.path), UNKNOWN);
    LIST_ADD(memory->facts, (struct folder_fact){arena_strdup(arena, fact.path), arena_strdup(arena, fact.root),
                                                 arena_strdup(arena, fact.repository), arena_strdup(arena, fact.main),
                                                 arena_strdup(arena, fact.origin), fact.seen_ms, *latest});
    *latest = (int64_t)memory->facts.count - 1;
    if (fact.repository)
        memory->stamp = hash_mix(hash_mix(memory->stamp, hash_text(fact.path)), hash_text(fact.repository));
}

static void keep_visit(struct folder_memory *memory, struct noted_visit visit)
{
    LIST_ADD(memory->visits, (struct noted_visit){arena_strdup(&memory->arena, visit.session_id),
                                                  arena_strdup(&memory->arena, visit.folder)});
    map_add(&memory->visitors, hash_text(visit.session_id));
    memory->stamp = hash_mix(hash_mix(memory->stamp, hash_text(visit.session_id)), hash_text(visit.folder));
}

void folder_memory_load(const struct settings *settings, struct folder_memory *out)
{
    *out = (struct folder_memory){0};
    char *path = path_join(settings->data_folder, MEMORY_FILE);
    struct jsonl *file = jsonl_open(path, (struct jsonl_place){0}, NULL);
    for (struct jsonl_record record; file && jsonl_next(file, &record);) {
        const cJSON *line = record.value;
        if (json_int(line, "daybook", 0) != MEMORY_VERSION)
            continue;
        if (json_text(line, "session_id") && json_text(line, "visited"))
            keep_visit(out, (struct noted_visit){json_text(line, "session_id"), json_text(line, "visited")});
        /* Without its key a damaged line would say that the folder is in no repository. */
        if (json_text(line, "path") && json_get(line, "repository"))
            keep(out, (struct folder_fact){json_text(line, "path"), json_text(line, "root"),
                                           json_text(line, "repository"), json_text(line, "main"),
                                           json_text(line, "origin"), .seen_ms = json_time(line, "seen_at")});
    }
    if (file)
        jsonl_close(file, NULL);
    free(path);
}

void folder_memory_release(struct folder_memory *memory)
{
    LIST_RELEASE(memory->facts);
    map_release(&memory->latest);
    LIST_RELEASE(memory->visits);
    map_release(&memory->visitors);
    arena_release(&memory->arena);
    *memory = (struct folder_memory){0};
}

const struct folder_fact *folder_memory_recall(const struct folder_memory *memory, const char *path)
{
    int64_t place;
    return path && map_get(&memory->latest, hash_text(path), &place) ? &memory->facts.items[place] : NULL;
}

const char *folder_fact_checkout(const struct folder_fact *fact)
{
    if (!fact->repository || strchr(fact->repository, '/'))
        return NULL;
    if (fact->origin)
        return path_is_absolute(fact->origin) ? fact->origin : NULL;
    return text_or(fact->main, fact->root);
}

/* A line that a full disk cut short must not take the next one with it. */
static bool end_last_line(int fd)
{
    char last = '\n';
    off_t size = lseek(fd, 0, SEEK_END);
    return size <= 0 || (pread(fd, &last, 1, size - 1) == 1 && last == '\n') || file_write_all(fd, "\n", 1);
}

static struct buf begin_line(void)
{
    struct buf line = {0};
    json_begin_object(&line, NULL);
    json_put_int(&line, "daybook", MEMORY_VERSION);
    return line;
}

/* Ends the line, and releases it. */
static bool append_line(const struct settings *settings, struct buf *line, struct error *err)
{
    json_end_object(line);
    buf_putc(line, '\n');
    char *path = path_join(settings->data_folder, MEMORY_FILE);
    bool ok = folder_make(settings->data_folder, err);
    int fd = ok ? open(path, O_RDWR | O_APPEND | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0600) : -1;
    ok = ok && ((fd >= 0 && end_last_line(fd) && file_write_all(fd, line->data, line->length)) ||
                error_from_errno(err, "write", path));
    if (fd >= 0)
        close(fd);
    free(path);
    buf_release(line);
    return ok;
}

static bool append_fact(const struct settings *settings, const struct folder_fact *fact, struct error *err)
{
    struct buf line = begin_line();
    json_put_text(&line, "path", fact->path);
    json_put_text(&line, "root", fact->root);
    json_put_text(&line, "repository", fact->repository);
    json_put_text(&line, "main", fact->main);
    json_put_text(&line, "origin", fact->origin);
    json_put_time(&line, "seen_at", fact->seen_ms);
    return append_line(settings, &line, err);
}

bool folder_memory_add(const struct settings *settings, struct folder_memory *memory, struct folder_fact fact,
                       struct error *err)
{
    const struct folder_fact *known = folder_memory_recall(memory, fact.path);
    if (known && text_equal(known->root, fact.root) && text_equal(known->repository, fact.repository) &&
        (!fact.main || (text_equal(known->main, fact.main) && text_equal(known->origin, fact.origin))))
        return true;
    fact.seen_ms = time_now();
    keep(memory, fact);
    return append_fact(settings, LIST_LAST(memory->facts), err);
}

bool folder_memory_note_visit(const struct settings *settings, struct folder_memory *memory, struct noted_visit visit,
                              struct error *err)
{
    LIST_EACH (const struct noted_visit, noted, memory->visits)
        if (text_equal(noted->session_id, visit.session_id) && text_equal(noted->folder, visit.folder))
            return true;
    keep_visit(memory, visit);
    struct buf line = begin_line();
    json_put_text(&line, "session_id", visit.session_id);
    json_put_text(&line, "visited", visit.folder);
    return append_line(settings, &line, err);
}

struct visits folder_memory_visits(const struct folder_memory *memory, const struct session *session,
                                   struct arena *arena)
{
    struct visits visits = visited_folders_list(session, arena);
    if (!map_get(&memory->visitors, hash_text(session->id), NULL))
        return visits;
    LIST_EACH (const struct noted_visit, noted, memory->visits)
        if (text_equal(noted->session_id, session->id))
            LIST_ADD(visits, (struct visit){noted->folder, .from_copy = true});
    return visits;
}

/* A fact may have held until the next was seen, so it counts for every session that began before then. */
bool folder_memory_matches(const struct folder_memory *memory, const struct settings *settings, const char *section,
                           const char *folder, int64_t began_ms)
{
    const struct folder_fact *fact = folder_memory_recall(memory, folder);
    while (fact) {
        if (config_matches(settings, section, "exclude", fact->repository, fact->root))
            return true;
        bool may_be_older = !fact->seen_ms || began_ms <= fact->seen_ms;
        fact = may_be_older && fact->earlier != UNKNOWN ? &memory->facts.items[fact->earlier] : NULL;
    }
    return false;
}

/* A removed worktree is of the repository of its main checkout. */
bool folder_memory_excludes_visit(const struct folder_memory *memory, const struct settings *settings,
                                  const char *section, const char *folder, int64_t began_ms)
{
    struct arena arena = {0};
    const char *known = folder_memory_recall(memory, folder) ? folder : worktree_main_checkout(folder, &arena);
    bool is_excluded = config_matches(settings, section, "exclude", NULL, folder) ||
                       folder_memory_matches(memory, settings, section, known, began_ms);
    arena_release(&arena);
    return is_excluded;
}

bool folder_memory_excludes(const struct folder_memory *memory, const struct settings *settings, const char *section,
                            const struct session *session)
{
    if (!config_find(settings, section, "exclude"))
        return false;
    const char *repository = session->repository_guessed ? NULL : session->repository;
    bool is_excluded =
        config_matches(settings, section, "exclude", repository, session->cwd) ||
        config_matches(settings, section, "exclude", NULL, session->git_root) ||
        folder_memory_matches(memory, settings, section, text_or(session->cwd, session->git_root), session->created_ms);
    struct arena arena = {0};
    struct visits visits = folder_memory_visits(memory, session, &arena);
    LIST_EACH (const struct visit, visit, visits)
        is_excluded =
            is_excluded || folder_memory_excludes_visit(memory, settings, section, visit->folder, session->created_ms);
    LIST_RELEASE(visits);
    arena_release(&arena);
    return is_excluded;
}

static bool may_lead_to_other_checkout(const char *folder)
{
    struct stat status;
    char *git = path_join(folder, ".git");
    bool may = file_exists(git) || (lstat(folder, &status) == 0 && S_ISLNK(status.st_mode));
    free(git);
    return may;
}

bool folder_is_in_own_checkout(const struct session *session, const char *folder)
{
    bool is_told = session->repository && !session->repository_guessed;
    const char *below = path_below(text_or(session->git_root, is_told ? session->cwd : NULL), folder);
    if (!below)
        return false;
    size_t root_length = strlen(folder) - strlen(below);
    char *step = xstrdup(folder);
    bool is_own = true;
    for (char *end = step + strlen(step); is_own && end && end > step + root_length; end = strrchr(step, '/')) {
        *end = '\0';
        is_own = !may_lead_to_other_checkout(step);
    }
    free(step);
    return is_own;
}
