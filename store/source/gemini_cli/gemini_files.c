/* The files of one Gemini CLI session. Older versions began a new document under the same id after each compaction, and
 * for each subagent. Files of one name, whatever their folder or ending, are copies of each other. */
#include "store/source/gemini_cli/gemini_cli.h"

#include "store/source/kit/log_copies.h"
#include "store/util/path.h"

#include <string.h>

static size_t stem_length(const struct unit_file *file)
{
    const char *name = path_name(file->path), *dot = strrchr(name, '.');
    return dot ? (size_t)(dot - name) : strlen(name);
}

/* A name has the minute in which its file was begun. */
static int by_name_without_ending(const struct unit_file *a, const struct unit_file *b)
{
    int order = strncmp(path_name(a->path), path_name(b->path), MIN(stem_length(a), stem_length(b)));
    return order ? order : COMPARE(stem_length(a), stem_length(b));
}

/* Resuming an older session writes all of it to a log beside the document, so the log is the better copy. */
static int oldest_and_best_copy_first(const void *left, const void *right)
{
    const struct unit_file *a = left, *b = right;
    int order = by_name_without_ending(a, b);
    if (order)
        return order;
    if (a->role != b->role)
        return a->role == GEMINI_LOG ? -1 : 1;
    order = COMPARE(log_size(b->path), log_size(a->path));
    return order ? order : strcmp(a->path, b->path);
}

void gemini_list_files(const struct unit *unit, struct gemini_files *out)
{
    struct gemini_files all = {0};
    LIST_EACH (const struct unit_file, file, unit->files)
        if (file->role == GEMINI_LOG || file->role == GEMINI_DOCUMENT)
            LIST_ADD(all, *file);
    LIST_SORT(all, oldest_and_best_copy_first);
    LIST_EACH (const struct unit_file, file, all)
        if (!out->count || by_name_without_ending(LIST_LAST(*out), file) != 0)
            LIST_ADD(*out, *file);
    LIST_RELEASE(all);
}
