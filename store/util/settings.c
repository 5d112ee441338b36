#include "store/util/settings.h"

#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <ini.h>
#include <string.h>
#include <strings.h>

enum {
    CONFIG_LIMIT = 1024 * 1024
};

#define AGENT_NAMES "copilot-cli", "vscode", "agentlog", "claude-code", "codex"

enum value_kind {
    VALUE_TEXT,
    VALUE_FLAG,
    VALUE_AGENTS,
    VALUE_PATHS,
};

static const struct known_key {
    const char *section;
    const char *const *keys; /* NULL: any, checked by the code that reads them */
    enum value_kind kind;
} KNOWN_KEYS[] = {
    {"sources", (const char *const[]){AGENT_NAMES, NULL}, VALUE_PATHS},
    {"history", (const char *const[]){"exclude", NULL}, VALUE_TEXT},
    {"history", (const char *const[]){"archive", NULL}, VALUE_AGENTS},
    {"ui", (const char *const[]){"ascii", "mouse", NULL}, VALUE_FLAG},
    {"privacy", (const char *const[]){"mask", "offline", NULL}, VALUE_FLAG},
    {"sync", (const char *const[]){"exclude", NULL}, VALUE_TEXT},
    {"keys", NULL, VALUE_TEXT},
    {"colors", NULL, VALUE_TEXT},
    {"price", NULL, VALUE_TEXT},
};

static const char *const YES[] = {"true", "yes", "on", "1", NULL};
static const char *const NO[] = {"false", "no", "off", "0", NULL};

struct config_reader {
    struct settings *settings;
    const char *rest;
    int line;
    struct error failure;
};

bool config_error(const struct settings *settings, int line, struct error *err, const char *format, ...)
{
    struct buf cause = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&cause, format, args);
    va_end(args);
    error_set(err, ERROR_USAGE, "%s:%d: %s", settings->config_path, line, buf_text(&cause));
    buf_release(&cause);
    return false;
}

static void split_list(const char *value, struct arena *arena, struct strings *out)
{
    while (*(value += strspn(value, ", \t"))) {
        size_t length = strcspn(value, ","), kept = length;
        while (isspace((unsigned char)value[kept - 1]) && kept > 1)
            kept--;
        LIST_ADD(*out, arena_strndup(arena, value, kept));
        value += length;
    }
}

static bool check_value(struct settings *settings, const struct config_entry *entry, enum value_kind kind,
                        struct error *err)
{
    if (kind == VALUE_FLAG && !text_is_one_of(entry->value, YES) && !text_is_one_of(entry->value, NO))
        return config_error(settings, entry->line, err, "%s is true or false, not '%s'", entry->key, entry->value);
    struct strings values = {0};
    split_list(entry->value, &settings->arena, &values);
    bool ok = true;
    LIST_EACH (const char *const, value, values) {
        if (ok && kind == VALUE_AGENTS && !text_is_one_of(*value, (const char *const[]){AGENT_NAMES, "none", NULL}))
            ok = config_error(settings, entry->line, err,
                              "unknown agent '%s' (copilot-cli, vscode, agentlog, claude-code, codex or none)", *value);
        /* Its sessions would come and go with the folder that daybook is started in. */
        if (ok && kind == VALUE_PATHS && *settings_expand(settings, *value, &settings->arena) != '/')
            ok = config_error(settings, entry->line, err, "a path starts with / or ~/, and '%s' does not", *value);
    }
    LIST_RELEASE(values);
    return ok;
}

static char *lower_case(struct arena *arena, const char *text)
{
    char *copy = arena_strndup(arena, text, strlen(text));
    for (char *at = copy; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return copy;
}

static bool check_entry(struct settings *settings, struct config_entry *entry, struct error *err)
{
    const char *section = text_starts_with(entry->section, "price ") ? "price" : entry->section;
    bool known_section = false;
    for (const struct known_key *known = KNOWN_KEYS; known < KNOWN_KEYS + COUNT_OF(KNOWN_KEYS); known++) {
        known_section |= text_equal(known->section, section);
        if (!text_equal(known->section, section) || (known->keys && !text_is_one_of(entry->key, known->keys)))
            continue;
        if (known->kind == VALUE_FLAG || known->kind == VALUE_AGENTS)
            entry->value = lower_case(&settings->arena, entry->value);
        return check_value(settings, entry, known->kind, err);
    }
    if (!*section)
        return config_error(settings, entry->line, err, "'%s' needs a [section] above it", entry->key);
    return known_section
               ? config_error(settings, entry->line, err, "[%s] has no key '%s'", section, entry->key)
               : config_error(settings, entry->line, err, "'%s' is in an unknown section, [%s]", entry->key, section);
}

/* inih ends a value only at " ;". With " # why" left on, an exclusion would silently match nothing. */
static size_t length_without_comment(const char *section, const char *value)
{
    const char *rest = *value && strchr("\"'", *value) && strchr(value + 1, *value) ? strchr(value + 1, *value) : value;
    for (const char *at = rest; *at && strcasecmp(section, "keys") != 0; at++)
        if (isspace((unsigned char)*at) && *text_skip_space(at) == '#')
            return (size_t)(at - value);
    return strlen(value);
}

static int take_entry(void *context, const char *section, const char *key, const char *value)
{
    struct config_reader *reader = context;
    struct arena *arena = &reader->settings->arena;
    size_t length = length_without_comment(section, value);
    bool quoted = length > 2 && strchr("\"'", *value) && value[length - 1] == *value;
    struct config_entry entry = {lower_case(arena, section), lower_case(arena, key),
                                 arena_strndup(arena, value + quoted, quoted ? length - 2 : length), reader->line};
    if (!reader->failure.kind && check_entry(reader->settings, &entry, &reader->failure))
        LIST_ADD(reader->settings->config, entry);
    return 1;
}

/* inih would cut a long line without a word, and take an indented one as more of the value before it. */
static char *give_line(char *into, int size, void *context)
{
    struct config_reader *reader = context;
    const char *line;
    size_t length;
    if (reader->failure.kind || !text_next_line(&reader->rest, &line, &length))
        return NULL;
    reader->line++;
    size_t indent = strspn(line, " \t");
    length = strchr("#;", line[indent]) ? 0 : length - indent;
    if (length >= (size_t)size - 1) {
        config_error(reader->settings, reader->line, &reader->failure, "the line is longer than %d bytes", size - 2);
        return NULL;
    }
    memcpy(into, line + indent, length);
    into[length] = '\0';
    return into;
}

static bool read_config(struct settings *settings, struct error *err)
{
    struct buf text = {0};
    struct config_reader reader = {.settings = settings};
    if (file_read(settings->config_path, CONFIG_LIMIT, &text, &reader.failure)) {
        reader.rest = text_after(buf_text(&text), "\xef\xbb\xbf");
        reader.rest = reader.rest ? reader.rest : buf_text(&text);
        int bad_line =
            strlen(buf_text(&text)) == text.length ? ini_parse_stream(give_line, &reader, take_entry, &reader) : -1;
        if (bad_line < 0)
            config_error(settings, 1, &reader.failure, "not UTF-8 text");
        else if (bad_line)
            config_error(settings, bad_line, &reader.failure, "expected [section] or key = value");
    }
    buf_release(&text);
    return !reader.failure.kind || reader.failure.kind == ERROR_MISSING ||
           error_set(err, reader.failure.kind, "%s", reader.failure.message);
}

static const char *xdg_home(struct settings *settings, const char *variable, const char *below_home)
{
    const char *value = getenv(variable);
    return value && *value == '/' ? arena_strdup(&settings->arena, value)
                                  : arena_adopt(&settings->arena, path_join(settings->home, below_home));
}

bool settings_load(struct settings *out, struct error *err)
{
    *out = (struct settings){0};
    struct arena *arena = &out->arena;
    if (!text_or(getenv("HOME"), NULL))
        return error_set(err, ERROR_FAILED, "HOME is not set, so there is nowhere to look for history");
    out->home = arena_strdup(arena, getenv("HOME"));
    out->config_home = xdg_home(out, "XDG_CONFIG_HOME", ".config");
    out->cache_folder = arena_printf(arena, "%s/daybook", xdg_home(out, "XDG_CACHE_HOME", ".cache"));
    out->data_folder = arena_printf(arena, "%s/daybook", xdg_home(out, "XDG_DATA_HOME", ".local/share"));
    out->config_path = arena_printf(arena, "%s/daybook/config.ini", out->config_home);
    out->index_path = arena_printf(arena, "%s/index.db", out->cache_folder);
    out->journal_path = arena_printf(arena, "%s/journal.db", out->data_folder);
    out->archive_folder = arena_printf(arena, "%s/archive", out->data_folder);
    bool ok = read_config(out, err);
    out->offline = config_flag(out, "privacy", "offline", false);
    return ok;
}

void settings_release(struct settings *settings)
{
    LIST_RELEASE(settings->config);
    arena_release(&settings->arena);
    *settings = (struct settings){0};
}

static bool is_entry(const struct config_entry *entry, const char *section, const char *key)
{
    return text_equal(entry->section, section) && text_equal(entry->key, key);
}

const struct config_entry *config_find(const struct settings *settings, const char *section, const char *key)
{
    const struct config_entry *found = NULL;
    LIST_EACH (const struct config_entry, entry, settings->config)
        found = is_entry(entry, section, key) ? entry : found;
    return found;
}

bool config_flag(const struct settings *settings, const char *section, const char *key, bool otherwise)
{
    const struct config_entry *entry = config_find(settings, section, key);
    return entry ? text_is_one_of(entry->value, YES) : otherwise;
}

void config_list(const struct settings *settings, const char *section, const char *key, struct arena *arena,
                 struct strings *out)
{
    LIST_EACH (const struct config_entry, entry, settings->config)
        if (is_entry(entry, section, key))
            split_list(entry->value, arena, out);
}

const char *settings_expand(const struct settings *settings, const char *path, struct arena *arena)
{
    bool from_home = path[0] == '~' && (!path[1] || path[1] == '/');
    return arena_adopt(arena, path_resolve(from_home ? settings->home : NULL, from_home ? path + 1 + !!path[1] : path));
}

bool config_matches(const struct settings *settings, const char *section, const char *key, const char *repository,
                    const char *folder)
{
    struct arena arena = {0};
    struct strings globs = {0};
    config_list(settings, section, key, &arena, &globs);
    bool matches = false;
    for (size_t i = 0; i < globs.count && !matches; i++) {
        const char *glob = settings_expand(settings, globs.items[i], &arena);
        matches =
            (repository && fnmatch(lower_case(&arena, glob), lower_case(&arena, repository), 0) == 0) ||
            (folder && (fnmatch(glob, folder, 0) == 0 || fnmatch(arena_printf(&arena, "%s/*", glob), folder, 0) == 0));
    }
    LIST_RELEASE(globs);
    arena_release(&arena);
    return matches;
}
