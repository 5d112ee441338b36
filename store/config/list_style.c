#include "store/config/list_style.h"

#include "store/util/file.h"
#include "store/util/json.h"
#include "store/util/path.h"

#define FILE_NAME "list.json"

enum {
    LONGEST_FILE = 64 * 1024
};

struct list_style list_style_read(const struct settings *settings)
{
    char *path = path_join(settings->data_folder, FILE_NAME);
    struct buf text = {0};
    cJSON *saved = file_read(path, LONGEST_FILE, &text, NULL) ? json_parse(buf_text(&text), NULL) : NULL;
    struct list_style style = {.flat = json_true(saved, "flat"), .one_line = json_true(saved, "one_line")};
    cJSON_Delete(saved);
    buf_release(&text);
    free(path);
    return style;
}

bool list_style_save(const struct settings *settings, struct list_style style, struct error *err)
{
    char *path = path_join(settings->data_folder, FILE_NAME);
    struct buf text = {0};
    json_begin_object(&text, NULL);
    json_put_bool(&text, "flat", style.flat);
    json_put_bool(&text, "one_line", style.one_line);
    json_end_object(&text);
    bool ok = folder_make(settings->data_folder, err) && file_replace(path, text.data, text.length, FILE_CACHED, err);
    buf_release(&text);
    free(path);
    return ok;
}
