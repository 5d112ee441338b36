#include "store/query/log_shape.h"

#include "store/source/kit/foreign_db.h"
#include "store/util/jsonl.h"
#include "store/util/map.h"
#include "store/util/text.h"

#include <ctype.h>
#include <string.h>

enum {
    MOST_FIELDS = 5000,
    DEEPEST_FIELD = 8,
    LONGEST_NAME = 48,
    MOST_DIGITS = 3 /* more are those of an id or a secret */
};

/* Who chose the names in a part of a record. Further down, a walk only gets more wary. */
enum author {
    BY_CLIENT,
    BY_TOOL, /* its keys are a tool's parameters, but its "type" may be anything */
    BY_ANYONE,
};

static const char *const OF_TOOLS[] = {"input",  "arguments", "args",          "parameters", "output",
                                       "result", "tools",     "toolUseResult", "details",    NULL};
/* Objects whose keys are questions, file names or the like, and may look like any field's name. */
static const char *const OF_ANYONE[] = {"answers",    "annotations", "changes", "trackedFileBackups", "toolCallResults",
                                        "env",        "headers",     "files",   "structuredContent",  "properties",
                                        "mcpServers", "variables",   NULL};

struct walk {
    struct log_shape *out;
    struct map place_by_field;
    struct buf record, path;
};

static bool is_plain(const char *name, const char *marks)
{
    if (!name || !*name || isdigit((unsigned char)*name) || strlen(name) > LONGEST_NAME ||
        !text_is_ascii(name, strlen(name)))
        return false;
    int digits = 0;
    for (; *name; name++) {
        digits += isdigit((unsigned char)*name) != 0;
        if (!isalnum((unsigned char)*name) && !strchr(marks, *name))
            return false;
    }
    return digits <= MOST_DIGITS;
}

static const char *plain_key(const char *key)
{
    return is_plain(key, "_$") ? key : "*";
}

static void count_field(struct walk *walk, const char *type)
{
    struct log_shape *out = walk->out;
    const char *record = buf_text(&walk->record), *path = buf_text(&walk->path);
    uint64_t field = hash_mix(hash_mix(hash_text(record), hash_text(path)), hash_text(type));
    int64_t place;
    if (map_get(&walk->place_by_field, field, &place)) {
        out->fields.items[place].count++;
    } else if (out->fields.count < MOST_FIELDS) {
        map_put(&walk->place_by_field, field, (int64_t)out->fields.count);
        LIST_ADD(out->fields,
                 (struct shape_field){arena_strdup(&out->arena, record), arena_strdup(&out->arena, path), type, 1});
    } else {
        out->is_cut = true;
    }
}

static const char *type_of(const cJSON *value)
{
    if (cJSON_IsString(value))
        return "string";
    if (cJSON_IsNumber(value))
        return "number";
    if (cJSON_IsBool(value))
        return "boolean";
    if (cJSON_IsArray(value))
        return "array";
    return cJSON_IsObject(value) ? "object" : "null";
}

/* Adds those of the members that say what sort of thing the value is. */
static void add_sort(struct buf *out, const cJSON *value, const char *const members[])
{
    for (size_t start = out->length; *members; members++) {
        const char *sort = json_text(value, *members);
        if (sort)
            buf_printf(out, "%s%s", out->length > start ? "/" : "", is_plain(sort, "_.-") ? sort : "*");
    }
}

static enum author author_below(const char *key, enum author above)
{
    if (above == BY_ANYONE || text_is_one_of(key, OF_ANYONE))
        return BY_ANYONE;
    return text_is_one_of(key, OF_TOOLS) ? BY_TOOL : above;
}

static void walk_value(struct walk *walk, const cJSON *value, enum author author, int depth)
{
    if (!depth || !value->child || depth == DEEPEST_FIELD)
        count_field(walk, type_of(value));
    size_t length = walk->path.length;
    for (const cJSON *part = depth < DEEPEST_FIELD ? value->child : NULL; part; part = part->next) {
        if (part->string) {
            buf_join(&walk->path, ".", author == BY_ANYONE ? "*" : plain_key(part->string));
        } else {
            buf_putc(&walk->path, '[');
            if (author == BY_CLIENT)
                add_sort(&walk->path, part, NAMES("type", "kind"));
            buf_putc(&walk->path, ']');
        }
        walk_value(walk, part, author_below(part->string, author), depth + 1);
        buf_truncate(&walk->path, length);
    }
}

static void walk_record(struct walk *walk, const cJSON *record)
{
    buf_truncate(&walk->record, 0);
    add_sort(&walk->record, record, NAMES("type", "subtype", "attachment.type", "payload.type", "payload.item.type"));
    walk_value(walk, record, BY_CLIENT, 0);
}

static bool walk_lines(struct walk *walk, const char *path, struct error *err)
{
    struct jsonl *file = jsonl_open(path, (struct jsonl_place){0}, err);
    if (!file)
        return false;
    for (struct jsonl_record line; jsonl_next(file, &line);) {
        walk->out->bad_lines += line.fault != NULL;
        if (line.value)
            walk_record(walk, line.value);
    }
    return jsonl_close(file, err);
}

static bool walk_file(struct walk *walk, const char *path, struct error *err)
{
    struct error cause;
    cJSON *whole = json_parse_file(path, &cause);
    if (!whole && cause.kind != ERROR_CORRUPT)
        return error_set(err, cause.kind, "%s", cause.message);
    walk->out->bad_lines = !whole;
    if (whole)
        walk_record(walk, whole);
    cJSON_Delete(whole);
    return true;
}

/* A database holds other sessions too, and perhaps sign-in tokens, so only the names of its tables are read. */
static bool walk_tables(sqlite3 *db, void *context, struct error *err)
{
    struct walk *walk = context;
    struct stmt tables = stmt_prepare(db, "SELECT name FROM sqlite_master WHERE type = 'table'");
    while (stmt_next(&tables)) {
        buf_truncate(&walk->record, 0);
        buf_puts(&walk->record, plain_key(stmt_text(&tables, 0)));
        count_field(walk, "table");
    }
    return stmt_finish(&tables, err);
}

static int by_record_and_path(const void *left, const void *right)
{
    const struct shape_field *a = left, *b = right;
    int order = strcmp(a->record, b->record);
    if (!order)
        order = strcmp(a->path, b->path);
    return order ? order : strcmp(a->type, b->type);
}

bool log_shape_read(const char *path, struct log_shape *out, struct error *err)
{
    *out = (struct log_shape){0};
    struct walk walk = {.out = out};
    bool ok = true;
    if (text_ends_with(path, ".jsonl") || text_ends_with(path, ".jsonl.zst") || text_ends_with(path, ".jsonl.record")) {
        out->format = "jsonl";
        ok = walk_lines(&walk, path, err);
    } else if (text_ends_with(path, ".json")) {
        out->format = "json";
        ok = walk_file(&walk, path, err);
    } else if (text_ends_with(path, ".db")) {
        out->format = "sqlite";
        struct error cause;
        /* To callers, ERROR_CORRUPT means the index. */
        ok = foreign_db_read(path, NAMES("sqlite_master"), walk_tables, &walk, &cause) ||
             error_set(err, ERROR_FAILED, "%s", cause.message);
        foreign_db_close();
    }
    LIST_SORT(out->fields, by_record_and_path);
    map_release(&walk.place_by_field);
    buf_release(&walk.record);
    buf_release(&walk.path);
    return ok;
}

void log_shape_release(struct log_shape *shape)
{
    LIST_RELEASE(shape->fields);
    arena_release(&shape->arena);
}
