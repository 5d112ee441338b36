#include "store/live/cut_off_memory.h"

#include "store/record/namesake.h"
#include "store/util/file.h"
#include "store/util/json.h"
#include "store/util/path.h"
#include "store/util/text.h"

#define FILE_NAME "cut-off.json"

void cut_off_recall(struct life_look *look)
{
    cJSON *file = json_parse_file(arena_adopt(look->arena, path_join(look->settings->cache_folder, FILE_NAME)), NULL);
    const cJSON *entry, *entries = json_array(file, "");
    cJSON_ArrayForEach (entry, entries) {
        struct life life = {.id = look_line(look, json_text(entry, "id")),
                            .state = LIFE_CUT_OFF,
                            .until_ms = json_time(entry, "updated_at")};
        look->source = look_line(look, json_text(entry, "source"));
        if (life.id && look->source && life.until_ms)
            look_add(look, life);
    }
    cJSON_Delete(file);
}

void cut_off_remember(const struct settings *settings, const struct life *lives, size_t count)
{
    struct buf fresh = {0}, old = {0};
    json_begin_array(&fresh, NULL);
    for (const struct life *life = lives; count && life < lives + count; life++) {
        json_begin_object(&fresh, NULL);
        json_put_text(&fresh, "source", life->source);
        json_put_text(&fresh, "id", client_id(life->id));
        json_put_time(&fresh, "updated_at", life->since_ms);
        json_end_object(&fresh);
    }
    json_end_array(&fresh);
    char *path = path_join(settings->cache_folder, FILE_NAME);
    file_read(path, JSON_RECORD_LIMIT, &old, NULL);
    if (!text_equal(fresh.data, text_or(old.data, "[]")))
        file_replace(path, fresh.data, fresh.length, FILE_CACHED, NULL);
    free(path);
    buf_release(&fresh);
    buf_release(&old);
}
