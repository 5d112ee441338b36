#include "store/git/default_branch.h"

#include "store/git/git.h"
#include "store/record/git_names.h"
#include "store/util/map.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <inttypes.h>
#include <string.h>

#define LOCAL "refs/heads/"
#define REMOTE "refs/remotes/origin/"

static const char *const USUAL_NAMES[] = {"main", "master", "trunk", NULL};

bool branch_is_usual_default(const char *branch)
{
    return text_is_one_of(branch, USUAL_NAMES);
}

bool branch_names_work(const char *branch)
{
    return text_or(branch, NULL) && !text_equal(branch, "HEAD") && !branch_is_usual_default(branch);
}

static void choose(struct default_branch *branch, const char *listing, const char *name, struct arena *arena)
{
    for (const char *const *prefix = (const char *const[]){LOCAL, REMOTE, NULL}; *prefix; prefix++)
        if (strstr(listing, arena_printf(arena, "\n%s%s ", *prefix, name))) {
            branch->name = name;
            branch->refs[branch->ref_count++] = arena_printf(arena, "%s%s", *prefix, name);
        }
}

struct default_branch default_branch_find(const char *folder, const atomic_bool *cancel, struct arena *arena)
{
    struct default_branch branch = {.folder = folder, .cancel = cancel};
    struct buf refs = {0};
    buf_putc(&refs, '\n');
    if (git_ask(folder, cancel,
                (const char *const[]){"for-each-ref", "--format=%(refname) %(symref)", LOCAL, REMOTE, NULL}, NULL,
                &refs)) {
        const char *mark = "\n" REMOTE "HEAD " REMOTE, *head = text_after(strstr(buf_text(&refs), mark), mark);
        if (head)
            choose(&branch, buf_text(&refs), arena_strndup(arena, head, strcspn(head, "\n")), arena);
        for (const char *const *name = USUAL_NAMES; *name && !branch.name; name++)
            choose(&branch, buf_text(&refs), *name, arena);
    }
    buf_release(&refs);
    return branch;
}

/* Adds, for each question, its commit's whole hash or NULL. */
static bool resolve(const struct default_branch *branch, const struct landing_questions *commits, struct arena *arena,
                    struct strings *hashes)
{
    struct buf names = {0}, found = {0};
    LIST_EACH (const struct landing_question, commit, *commits)
        buf_printf(&names, "%s\n", git_is_commit_hash(commit->name) ? commit->name : "");
    bool ok =
        git_ask(branch->folder, branch->cancel,
                (const char *const[]){GIT_NO_FETCHING, "cat-file", "--batch-check=%(objecttype) %(objectname)", NULL},
                &names, &found);
    const char *rest = buf_text(&found), *line;
    for (size_t length; ok && text_next_line(&rest, &line, &length);) {
        const char *hash = text_after(line, "commit ");
        LIST_ADD(*hashes, hash ? arena_strndup(arena, hash, strcspn(hash, "\n")) : NULL);
    }
    buf_release(&names);
    buf_release(&found);
    return ok && hashes->count == commits->count;
}

void default_branch_find_commits(const struct default_branch *branch, const struct landing_questions *commits)
{
    struct arena arena = {0};
    struct strings hashes = {0};
    struct buf range = {0}, outside = {0};
    struct map not_landed = {0};
    bool ok = branch->name && commits->count && resolve(branch, commits, &arena, &hashes);
    LIST_EACH (const char *const, hash, hashes)
        if (*hash)
            buf_printf(&range, "%s\n", *hash);
    ok = ok && range.length;
    for (size_t i = 0; i < branch->ref_count; i++)
        buf_printf(&range, "^%s\n", branch->refs[i]);
    ok = ok && git_ask(branch->folder, branch->cancel,
                       (const char *const[]){GIT_NO_FETCHING, "rev-list", "--stdin", NULL}, &range, &outside);
    const char *rest = buf_text(&outside), *line;
    for (size_t length; text_next_line(&rest, &line, &length);)
        map_add(&not_landed, hash_bytes(line, length, 0));
    for (size_t i = 0; ok && i < hashes.count; i++)
        if (hashes.items[i])
            *commits->items[i].answer = map_get(&not_landed, hash_text(hashes.items[i]), NULL) ? NOT_LANDED : LANDED;
    map_release(&not_landed);
    buf_release(&range);
    buf_release(&outside);
    LIST_RELEASE(hashes);
    arena_release(&arena);
}

/* The log is of fields that end in NUL: \1 and a commit's time, then its paths, the first after a line end. */
static void read_change_times(const struct buf *log, struct map *seconds_by_path)
{
    int64_t seconds = 0;
    for (const char *field = buf_text(log); field < buf_text(log) + log->length; field += strlen(field) + 1) {
        if (*field == '\1') {
            seconds = strtoll(field + 1, NULL, 10);
            continue;
        }
        int64_t *latest = map_at(seconds_by_path, hash_text(field + (*field == '\n')), seconds);
        *latest = MAX(*latest, seconds);
    }
}

void default_branch_find_edits(const struct default_branch *branch, const struct landing_questions *paths)
{
    if (!branch->name || !paths->count)
        return;
    struct buf input = {0}, log = {0};
    int64_t earliest_ms = INT64_MAX;
    for (size_t i = 0; i < branch->ref_count; i++)
        buf_printf(&input, "%s\n", branch->refs[i]);
    buf_puts(&input, "--\n");
    LIST_EACH (const struct landing_question, path, *paths) {
        earliest_ms = MIN(earliest_ms, path->time_ms);
        buf_printf(&input, "%.*s\n", (int)strcspn(path->name, "\n"), path->name);
    }
    char *since = xformat("--max-age=%" PRId64, earliest_ms / SECOND_MS);
    const char *const args[] = {
        GIT_NO_FETCHING, "--literal-pathspecs", "log",         "--stdin", since, "--format=%x01%ct", "--name-only",
        "--no-renames",  "--no-show-signature", "--no-follow", "-z",      NULL};
    struct map seconds_by_path = {0};
    if (git_ask(branch->folder, branch->cancel, args, &input, &log)) {
        read_change_times(&log, &seconds_by_path);
        LIST_EACH (const struct landing_question, path, *paths)
            *path->answer =
                *map_at(&seconds_by_path, hash_text(path->name), 0) >= path->time_ms / SECOND_MS ? LANDED : NOT_LANDED;
    }
    map_release(&seconds_by_path);
    free(since);
    buf_release(&input);
    buf_release(&log);
}
