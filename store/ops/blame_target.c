#include "store/ops/blame_target.h"

#include "store/util/file.h"
#include "store/util/text.h"

#include <limits.h>
#include <string.h>

static bool parse_lines(const char *typed, struct arena *arena, struct blame_target *out, struct error *err)
{
    char *first_text = arena_strdup(arena, typed);
    const char *last_text = first_text;
    char *dash = strpbrk(first_text, "-,");
    if (dash) {
        *dash = '\0';
        last_text = dash + 1;
    }
    int64_t first, last;
    if (!text_to_int(first_text, &first) || !text_to_int(last_text, &last) || first < 1 || last < first)
        return error_set(err, ERROR_USAGE, "%s is not a line or a range of lines, such as 12 or 12-20", typed);
    out->first = (int)MIN(first, INT_MAX);
    out->last = (int)MIN(last, INT_MAX);
    return true;
}

/* A file's name may itself hold colons, so a suffix is only taken off while no such file exists. The second one to come
 * off is the line, and the first was then a column. */
bool blame_target_parse(const char *typed, struct arena *arena, struct blame_target *out, struct error *err)
{
    *out = (struct blame_target){.path = typed};
    for (int suffixes = 0; suffixes < 2 && !file_exists(out->path); suffixes++) {
        const char *colon = strrchr(out->path, ':');
        if (!colon)
            break;
        if (!parse_lines(colon + 1, arena, out, err))
            return false;
        out->path = arena_strndup(arena, out->path, (size_t)(colon - out->path));
    }
    return true;
}
