#include "store/archive/archive_name.h"

#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

#define SUFFIX ".jsonl"

static char *file_name_of(const char *id)
{
    struct buf name = {0};
    /* Dot-files are what we, and the tools that carry a sync folder, write before a rename. */
    buf_puts(&name, *id == '.' ? "%2E" : "");
    path_add_encoded(&name, id + (*id == '.'), "");
    buf_puts(&name, SUFFIX);
    return buf_detach(&name);
}

char *archive_path(const char *folder, const char *id)
{
    char *name = file_name_of(id), *path = path_join(folder, name);
    free(name);
    return path;
}

char *archive_id(const char *file_name)
{
    if (!text_ends_with(file_name, SUFFIX))
        return NULL;
    struct buf id = {0};
    path_add_decoded(&id, file_name, strlen(file_name) - strlen(SUFFIX));
    char *again = file_name_of(buf_text(&id));
    if (strcmp(again, file_name) != 0)
        buf_release(&id);
    free(again);
    if (id.length)
        return id.data;
    buf_release(&id);
    return NULL;
}
