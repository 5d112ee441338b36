#include "store/source/kit/side_file.h"

#include "store/util/file.h"
#include "store/util/text.h"

cJSON *side_file_json(struct reading *reading, int role)
{
    const struct unit_file *file = unit_file(reading->unit, role);
    if (!file)
        return NULL;
    struct error cause;
    cJSON *value = json_parse_file(file->path, &cause);
    if (value)
        return value;
    if (cause.kind == ERROR_CORRUPT)
        reading_problem(reading, file->path, 0, "%s", cause.message);
    else
        reading_try_again(reading, file->path, &cause);
    return NULL;
}

bool side_file_text(const char *path, size_t limit, struct buf *out, struct error *err)
{
    struct buf bytes = {0};
    bool ok = file_read(path, limit, &bytes, err);
    const char *start = buf_text(&bytes), *after_mark = text_after(start, "\xef\xbb\xbf");
    const char *text = after_mark ? after_mark : start;
    if (ok)
        text_add_valid(out, text, bytes.length - (size_t)(text - start));
    buf_release(&bytes);
    return ok;
}
