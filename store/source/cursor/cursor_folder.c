/* Where a Cursor chat ran. Its project is that folder's path with a dash for each run of punctuation, which cannot be
 * undone: `a-b` may be a/b, a-b or a.b. So real paths are spelt that way and compared. */
#include "store/source/cursor/cursor.h"

#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <ctype.h>
#include <string.h>

enum {
    MOST_FOLDERS_LISTED = 64
};

static const char *skip_punctuation(const char *text)
{
    while (*text && !isalnum((unsigned char)*text))
        text++;
    return text;
}

/* What is left of `project` after the first `length` bytes of `path`, or NULL if it does not start with them. */
static const char *project_after(const char *project, const char *path, size_t length)
{
    const char *end = path + length;
    for (const char *at = skip_punctuation(path); at < end; at = skip_punctuation(at)) {
        for (project = skip_punctuation(project); at < end && isalnum((unsigned char)*at); at++, project++)
            if (tolower((unsigned char)*at) != tolower((unsigned char)*project))
                return NULL;
        if (isalnum((unsigned char)*project))
            return NULL;
    }
    return skip_punctuation(project);
}

void cursor_look_above(struct cursor_log *log, const char *path)
{
    struct session *session = recorder_session(log->recorder);
    if (session->cwd || !path || !path_is_absolute(path))
        return;
    for (size_t end = 1; path[end - 1]; end++) {
        if (path[end] && path[end] != '/' && path[end] != '\\')
            continue;
        const char *rest = project_after(log->project, path, end);
        if (!rest)
            return;
        if (*rest)
            continue;
        char *folder = xstrndup(path, end);
        recorder_set(log->recorder, &session->cwd, folder);
        free(folder);
        return;
    }
}

struct folder_hunt {
    struct arena arena;
    struct strings found;
    int listed;
};

static void hunt_below(struct folder_hunt *hunt, const char *folder, const char *wanted)
{
    struct strings names = {0};
    if (hunt->listed++ < MOST_FOLDERS_LISTED)
        folder_list(text_or(folder, "/"), &hunt->arena, &names, NULL);
    LIST_EACH (const char *const, name, names) {
        const char *rest = project_after(wanted, *name, strlen(*name));
        if (!rest || rest == wanted)
            continue;
        const char *path = arena_printf(&hunt->arena, "%s/%s", folder, *name);
        if (*rest)
            hunt_below(hunt, path, rest);
        else if (file_is_folder(path))
            LIST_ADD(hunt->found, path);
    }
    LIST_RELEASE(names);
}

void cursor_look_on_disk(struct cursor_log *log)
{
    struct session *session = recorder_session(log->recorder);
    if (session->cwd)
        return;
    struct folder_hunt hunt = {0};
    hunt_below(&hunt, "", skip_punctuation(log->project));
    if (hunt.found.count == 1)
        recorder_set(log->recorder, &session->cwd, hunt.found.items[0]);
    LIST_RELEASE(hunt.found);
    arena_release(&hunt.arena);
}
