#include "store/source/kit/source.h"

#include "store/util/json.h"
#include "store/util/text.h"

const char *source_name(const struct source *source)
{
    return source->agent->source;
}

const struct source *source_named(const char *name)
{
    for (const struct source *const *source = SOURCES; *source; source++)
        if (text_equal(source_name(*source), name))
            return *source;
    return NULL;
}

const struct unit_file *unit_file(const struct unit *unit, int role)
{
    LIST_EACH (const struct unit_file, file, unit->files)
        if (file->role == role)
            return file;
    return NULL;
}

void unit_to_json(const struct unit *unit, struct buf *out)
{
    json_begin_object(out, NULL);
    json_put_text(out, "source", source_name(unit->source));
    json_begin_array(out, "files");
    LIST_EACH (const struct unit_file, file, unit->files) {
        json_begin_object(out, NULL);
        json_put_text(out, "path", file->path);
        json_put_int(out, "role", file->role);
        json_put_text(out, "text", file->text);
        json_end_object(out);
    }
    json_end_array(out);
    json_end_object(out);
}

bool unit_from_json(struct unit *out, const char *id, const char *json, struct arena *arena)
{
    cJSON *saved = json_parse(json, NULL);
    *out = (struct unit){.id = arena_strdup(arena, id), .source = source_named(json_text(saved, "source"))};
    const cJSON *file, *files = json_array(saved, "files");
    cJSON_ArrayForEach (file, files)
        LIST_ADD(out->files, (struct unit_file){.path = arena_strdup(arena, text_or(json_text(file, "path"), "")),
                                                .role = (int)json_int(file, "role", 0),
                                                .text = arena_strdup(arena, json_text(file, "text"))});
    cJSON_Delete(saved);
    return out->source != NULL;
}

void unit_release(struct unit *unit)
{
    LIST_RELEASE(unit->files);
}
