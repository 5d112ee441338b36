#include "store/report/limits/kept_limits.h"

#include "store/record/history.h"
#include "store/util/file.h"
#include "store/util/map.h"
#include "store/util/path.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <inttypes.h>

enum {
    KEPT_LIMITS_VERSION = 1
};

/* Two responses may name one reset a little differently. */
#define SAME_RESET_MS (5 * MINUTE_MS)

static char *kept_path(const struct settings *settings, const char *source, const char *home)
{
    char *real = realpath(home, NULL);
    char *path =
        xformat("%s/limits/%s-%016" PRIx64 ".json", settings->data_folder, source, hash_text(text_or(real, home)));
    free(real);
    return path;
}

void kept_limits_read(const struct settings *settings, const char *source, const char *home, struct plan_limits *out)
{
    char *path = kept_path(settings, source, home);
    cJSON *file = json_parse_file(path, NULL);
    const cJSON *all = json_int(file, "version", 0) == KEPT_LIMITS_VERSION ? json_array(file, "limits") : NULL, *each;
    cJSON_ArrayForEach (each, all)
        plan_limits_add(out, (struct plan_limit){.scope = json_text(each, "scope"),
                                                 .window_minutes = json_int(each, "window_minutes", 0),
                                                 .used_percent = json_number(each, "used_percent", UNKNOWN),
                                                 .resets_ms = json_time(each, "resets_at"),
                                                 .read_ms = json_time(each, "read_at")});
    cJSON_Delete(file);
    free(path);
}

static void add_json(struct buf *out, const struct plan_limits *limits)
{
    json_begin_object(out, NULL);
    json_put_int(out, "version", KEPT_LIMITS_VERSION);
    json_begin_array(out, "limits");
    LIST_EACH (const struct plan_limit, limit, *limits) {
        json_begin_object(out, NULL);
        json_put_text(out, "scope", limit->scope);
        json_put_int(out, "window_minutes", limit->window_minutes);
        json_put_number(out, "used_percent", limit->used_percent);
        json_put_time(out, "resets_at", limit->resets_ms);
        json_put_time(out, "read_at", limit->read_ms);
        json_end_object(out);
    }
    json_end_array(out);
    json_end_object(out);
    buf_putc(out, '\n');
}

/* Every open session hands in its own figures, and an idle one's are old: the newest wins. A session's subagents move
 * its figures on while its own last response stays as old as it was, so more use of the same window wins too. */
static void join(struct plan_limits *kept, struct plan_limit handed)
{
    struct plan_limit *known = plan_limits_find(kept, &handed);
    if (known && known->read_ms >= handed.read_ms) {
        bool is_same_window = llabs(known->resets_ms - handed.resets_ms) < SAME_RESET_MS;
        bool has_moved_on = is_same_window ? handed.used_percent > known->used_percent
                                           : known->resets_ms <= time_now() && handed.resets_ms > known->resets_ms;
        if (has_moved_on)
            handed.read_ms = time_now();
        if (has_moved_on || known->read_ms == handed.read_ms)
            known->read_ms = 0;
    }
    plan_limits_add(kept, handed);
}

bool kept_limits_update(const struct settings *settings, const char *source, const char *home,
                        const struct plan_limits *handed, struct plan_limits *out, struct error *err)
{
    struct buf before = {0}, after = {0};
    kept_limits_read(settings, source, home, out);
    add_json(&before, out);
    LIST_EACH (const struct plan_limit, limit, *handed)
        join(out, *limit);
    add_json(&after, out);

    char *path = kept_path(settings, source, home), *folder = path_folder(path);
    bool ok = text_equal(before.data, after.data) ||
              (folder_make(folder, err) && file_replace(path, after.data, after.length, FILE_CACHED, err));
    free(path);
    free(folder);
    buf_release(&before);
    buf_release(&after);
    return ok;
}
