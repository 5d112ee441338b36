#include "src/demo/demo_repositories.h"

#include "store/git/git.h"
#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <inttypes.h>
#include <string.h>

#define MAIN "main"

enum {
    CONTEXT_LINES = 2
};

struct demo_file {
    const char *path;
    const char *first, *merged, *working; /* its text before the story, on main, and in the session; NULL for none */
};

/* One repository's events being turned into a script for `git fast-import`. */
struct import_script {
    struct arena *arena;
    LIST(struct demo_file) files;
    struct buf text;
    const char *branch;
    int main_mark, branch_mark; /* a commit's mark is its step, and the first commit's is 1 */
};

static struct demo_file *file_at(struct import_script *script, const char *path)
{
    LIST_EACH (struct demo_file, file, script->files)
        if (text_equal(file->path, path))
            return file;
    LIST_ADD(script->files, (struct demo_file){.path = path});
    return LIST_LAST(script->files);
}

/* The story shows only the lines that it needs, so those are what the file held from the start. */
static void add_from_the_start(struct import_script *script, struct demo_file *file, const char *lines)
{
    const char **texts[] = {&file->first, &file->merged, &file->working};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = arena_printf(script->arena, "%s%s%s", text_or(*texts[i], ""), *texts[i] ? "\n" : "", lines);
}

static const char *find_lines(const char *text, const char *lines)
{
    if (text && !*lines)
        return text + strlen(text);
    for (const char *at = text; at && (at = strstr(at, lines)); at++)
        if (at == text || at[-1] == '\n')
            return at;
    return NULL;
}

static const char *lines_back(const char *text, const char *at)
{
    for (int line = 0; line < CONTEXT_LINES && at > text; line++)
        for (at--; at > text && at[-1] != '\n';)
            at--;
    return at;
}

static const char *lines_on(const char *at)
{
    const char *skipped;
    size_t length;
    for (int line = 0; line < CONTEXT_LINES; line++)
        text_next_line(&at, &skipped, &length);
    return at;
}

static void apply_edit(struct import_script *script, struct file_event *edit)
{
    struct demo_file *file = file_at(script, edit->path);
    if (!find_lines(file->working, edit->before))
        add_from_the_start(script, file, edit->before);
    const char *text = text_or(file->working, ""), *at = find_lines(text, edit->before);
    const char *rest = at + strlen(edit->before), *start = lines_back(text, at), *end = lines_on(rest);
    edit->line = 1;
    for (const char *byte = text; byte < start; byte++)
        edit->line += *byte == '\n';
    edit->wide_before = arena_strndup(script->arena, start, (size_t)(end - start));
    edit->wide_after =
        arena_printf(script->arena, "%.*s%s%.*s", (int)(at - start), start, edit->text, (int)(end - rest), rest);
    file->working = arena_printf(script->arena, "%.*s%s%s", (int)(start - text), text, edit->wide_after, end);
}

static void add_commit(struct import_script *script, int mark, int64_t time_ms, const char *subject)
{
    struct buf *out = &script->text;
    buf_printf(out, "commit refs/heads/%s\nmark :%d\n", script->branch, mark);
    buf_printf(out, "committer Dev <dev@example.com> %" PRId64 " +0000\n", time_ms / SECOND_MS);
    buf_printf(out, "data %zu\n%s\n", strlen(subject) + 1, subject);
    if (script->branch_mark)
        buf_printf(out, "from :%d\n", script->branch_mark);
    LIST_EACH (const struct demo_file, file, script->files)
        if (file->working)
            buf_printf(out, "M 644 inline %s\ndata %zu\n%s\n", file->path, strlen(file->working), file->working);
    buf_printf(out, "\nget-mark :%d\n", mark);
    buf_printf(out, "reset refs/remotes/origin/%s\nfrom :%d\n\n", script->branch, mark);
    script->branch_mark = mark;
}

/* Sessions follow one another, so a merge is always a fast-forward. */
static void merge(struct import_script *script)
{
    script->main_mark = script->branch_mark;
    LIST_EACH (struct demo_file, file, script->files)
        file->merged = file->working;
    buf_printf(&script->text, "reset refs/heads/" MAIN "\nfrom :%d\n\n", script->main_mark);
    buf_printf(&script->text, "reset refs/remotes/origin/" MAIN "\nfrom :%d\n\n", script->main_mark);
}

static void follow_event(struct import_script *script, struct file_event *event)
{
    switch (event->kind) {
    case EVENT_SESSION:
        script->branch = event->text;
        script->branch_mark = script->main_mark;
        LIST_EACH (struct demo_file, file, script->files)
            file->working = file->merged;
        break;
    case EVENT_READ:
        if (!file_at(script, event->path)->working)
            add_from_the_start(script, file_at(script, event->path), event->text);
        break;
    case EVENT_CREATE:
        file_at(script, event->path)->working = event->text;
        break;
    case EVENT_EDIT:
        apply_edit(script, event);
        break;
    case EVENT_COMMIT:
        add_commit(script, event->step, event->time_ms, event->text);
        if (text_equal(script->branch, MAIN))
            merge(script);
        break;
    case EVENT_MERGE:
        merge(script);
        break;
    }
}

static void write_script(struct import_script *script, struct demo_repositories *repositories,
                         const struct file_event *first)
{
    buf_truncate(&script->text, 0);
    script->branch = MAIN;
    script->branch_mark = 0;
    LIST_EACH (struct demo_file, file, script->files)
        file->working = file->first;
    add_commit(script, 1, first->time_ms - 90 * DAY_MS, "Start the project");
    merge(script);
    LIST_EACH (struct file_event, event, repositories->events)
        if (text_equal(event->repository, first->repository))
            follow_event(script, event);
}

static bool write_text(const char *folder, const char *name, const char *text, struct error *err)
{
    char *path = path_join(folder, name), *parent = path_folder(path);
    bool ok = folder_make(parent, err) && file_replace(path, text, strlen(text), FILE_CACHED, err);
    free(parent);
    free(path);
    return ok;
}

/* The least that git takes for a repository. Claude Code's logs leave it to git to name one. */
static bool make_empty(const char *root, const char *repository, struct arena *arena, struct error *err)
{
    const char *config = arena_printf(arena, "[remote \"origin\"]\n\turl = https://github.com/%s.git\n", repository);
    return folder_make(arena_printf(arena, "%s/.git/objects", root), err) &&
           write_text(root, ".git/refs/remotes/origin/HEAD", "ref: refs/remotes/origin/" MAIN "\n", err) &&
           write_text(root, ".git/HEAD", "ref: refs/heads/" MAIN "\n", err) &&
           write_text(root, ".git/config", config, err);
}

/* git prints the first commit's hash, and then those of the story's. */
static void take_hashes(struct demo_repositories *repositories, const char *repository, const char *printed)
{
    const char *line;
    size_t length;
    text_next_line(&printed, &line, &length);
    LIST_EACH (struct file_event, event, repositories->events)
        if (event->kind == EVENT_COMMIT && text_equal(event->repository, repository) &&
            text_next_line(&printed, &line, &length))
            event->hash = arena_strndup(&repositories->arena, line, length);
}

static bool make_repository(struct demo_repositories *repositories, const char *home, const struct file_event *first,
                            struct error *err)
{
    struct arena *arena = &repositories->arena;
    const char *root = arena_printf(arena, "%s/src/%s", home, first->repository);
    if (!make_empty(root, first->repository, arena, err))
        return false;
    /* The first time through finds out what the files held at the start. */
    struct import_script script = {.arena = arena};
    write_script(&script, repositories, first);
    write_script(&script, repositories, first);

    struct buf printed = {0};
    const char *const *import =
        NAMES("-c", "core.fsync=none", "-c", "fastimport.unpackLimit=0", "fast-import", "--quiet");
    if (git_ask(root, NULL, import, &script.text, &printed)) {
        take_hashes(repositories, first->repository, buf_text(&printed));
        git_ask(root, NULL, NAMES("read-tree", "--reset", "-u", MAIN), NULL, &printed);
    }
    buf_release(&printed);
    buf_release(&script.text);
    LIST_RELEASE(script.files);
    return true;
}

bool demo_repositories_make(struct demo_repositories *repositories, const char *home, struct error *err)
{
    struct strings made = {0};
    bool ok = true;
    LIST_EACH (const struct file_event, event, repositories->events)
        if (ok && !strings_contain(&made, event->repository)) {
            LIST_ADD(made, event->repository);
            ok = make_repository(repositories, home, event, err);
        }
    LIST_RELEASE(made);
    return ok;
}

const struct file_event *demo_repositories_event(const struct demo_repositories *repositories, int step)
{
    LIST_EACH (const struct file_event, event, repositories->events)
        if (event->step == step)
            return event;
    return NULL;
}

void demo_repositories_release(struct demo_repositories *repositories)
{
    LIST_RELEASE(repositories->events);
    arena_release(&repositories->arena);
}
