#include "store/config/settings.h"

#include "store/record/agents.h"
#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <ini.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum {
    CONFIG_LIMIT = 1024 * 1024,
    LONGEST_LINE = 16 * 1024
};

/* On a Mac ~/Work is ~/work, and an exclusion must not depend on which was typed. */
#if defined(__APPLE__) || defined(DAYBOOK_PORTABLE)
#define FOLDERS_IGNORE_CASE true
#else
#define FOLDERS_IGNORE_CASE false
#endif

enum value_kind {
    VALUE_TEXT,
    VALUE_FLAG,
    VALUE_SECONDS,
    VALUE_AGENTS,
    VALUE_PATHS,
};

static const struct known_key {
    const char *section;
    const char *const *keys; /* NULL: any, checked by the code that reads them */
    enum value_kind kind;
} KNOWN_KEYS[] = {
    {"sources", NULL, VALUE_PATHS}, /* each key is an agent */
    {"history", (const char *const[]){"exclude", NULL}, VALUE_TEXT},
    {"history", (const char *const[]){"archive", NULL}, VALUE_AGENTS},
    {"ui", (const char *const[]){"ascii", "mouse", NULL}, VALUE_FLAG},
    {"privacy", (const char *const[]){"mask", "offline", NULL}, VALUE_FLAG},
    {"sync", (const char *const[]){"exclude", NULL}, VALUE_TEXT},
    {"sync", (const char *const[]){"auto", NULL}, VALUE_FLAG},
    {"notify", (const char *const[]){"bell", "title", "desktop", NULL}, VALUE_FLAG},
    {"notify", (const char *const[]){"command", NULL}, VALUE_TEXT},
    {"notify", (const char *const[]){"long_turn", NULL}, VALUE_SECONDS},
    {"keys", NULL, VALUE_TEXT},
    {"colors", NULL, VALUE_TEXT},
    {"price", NULL, VALUE_TEXT},
    {"standup", (const char *const[]){"format", NULL}, VALUE_TEXT},
    {"budget", (const char *const[]){"dollars", "credits", NULL}, VALUE_TEXT},
};

static const char *const YES[] = {"true", "yes", "on", "1", NULL};
static const char *const NO[] = {"false", "no", "off", "0", NULL};

struct config_reader {
    struct settings *settings;
    const char *rest;
    const char *section;    /* inih cuts its own copy at 49 bytes */
    const char *whole_line; /* and a line at about 200 */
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

/* Without the spaces around it, and without its quotes if they are one pair. */
static char *bare(struct arena *arena, const char *text, size_t length)
{
    while (length && isspace((unsigned char)*text))
        text++, length--;
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    bool quoted = length > 1 && strchr("\"'", *text) && memchr(text + 1, *text, length - 1) == text + length - 1;
    return arena_strndup(arena, text + quoted, quoted ? length - 2 : length);
}

static void split_list(const char *value, struct arena *arena, struct strings *out)
{
    /* As in TOML and JSON. Other brackets are a glob's. */
    if (*value == '[' && strchr("\"']", *text_skip_space(value + 1)) && text_ends_with(value, "]"))
        value = arena_strndup(arena, value + 1, strlen(value) - 2);
    while (*(value += strspn(value, ", \t"))) {
        size_t length = strcspn(value, ",");
        const char *item = bare(arena, value, length);
        if (*item)
            LIST_ADD(*out, item);
        value += length;
    }
}

static bool is_configurable_agent(const char *source)
{
    int index = agent_index(source);
    return index >= 0 && !AGENT_TABLE[index]->logs_in_journal;
}

static bool unknown_agent(struct settings *settings, int line, const char *name, struct error *err)
{
    struct buf known = {0};
    for (int i = 0; i < AGENT_COUNT; i++)
        if (!AGENT_TABLE[i]->logs_in_journal)
            buf_join(&known, ", ", AGENT_TABLE[i]->source);
    return config_error(settings, line, err, "unknown agent '%s' (%s or none)", name,
                        arena_take(&settings->arena, &known));
}

static bool has_key(const struct known_key *known, const char *key)
{
    if (known->kind == VALUE_PATHS)
        return is_configurable_agent(key);
    return !known->keys || text_is_one_of(key, known->keys);
}

static bool check_value(struct settings *settings, const struct config_entry *entry, enum value_kind kind,
                        struct error *err)
{
    if (kind == VALUE_FLAG && !text_is_one_of(entry->value, YES) && !text_is_one_of(entry->value, NO))
        return config_error(settings, entry->line, err, "%s is true or false, not '%s'", entry->key, entry->value);
    int64_t seconds;
    if (kind == VALUE_SECONDS && (!text_to_int(entry->value, &seconds) || seconds < 0))
        return config_error(settings, entry->line, err, "%s is a number of seconds, not '%s'", entry->key,
                            entry->value);
    struct strings values = {0};
    split_list(entry->value, &settings->arena, &values);
    bool ok = true;
    LIST_EACH (const char *const, value, values) {
        if (ok && kind == VALUE_AGENTS && !is_configurable_agent(*value) && !text_equal(*value, "none"))
            ok = unknown_agent(settings, entry->line, *value, err);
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
        if (!text_equal(known->section, section) || !has_key(known, entry->key))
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

/* inih knows only comments that open with a semicolon. */
static const char *find_hash_comment(const char *value)
{
    char quote = '\0';
    for (const char *at = value; *at; at++) {
        bool starts_word = at == value || strchr(" \t,[", at[-1]);
        if (quote ? *at == quote : starts_word && strchr("\"'", *at))
            quote = (char)(quote ? '\0' : *at);
        else if (!quote && *at == '#' && at > value && isspace((unsigned char)at[-1]))
            return at;
    }
    return NULL;
}

/* As inih reads it: what follows the first = or :, up to a ; that has a space before it. */
static const char *whole_value(struct arena *arena, const char *line)
{
    const char *start = line + strcspn(line, "=:");
    start += *start != '\0';
    const char *end = start;
    while (*end && !(*end == ';' && isspace((unsigned char)end[-1])))
        end++;
    return text_skip_space(arena_strndup(arena, start, (size_t)(end - start)));
}

static int take_entry(void *context, const char *section, const char *key, const char *start_of_value)
{
    (void)section, (void)start_of_value;
    struct config_reader *reader = context;
    struct arena *arena = &reader->settings->arena;
    const char *value = whole_value(arena, reader->whole_line);
    const char *comment = text_equal(reader->section, "keys") ? NULL : find_hash_comment(value); /* # is a key */
    struct config_entry entry = {reader->section, lower_case(arena, key),
                                 bare(arena, value, comment ? (size_t)(comment - value) : strlen(value)), reader->line};
    if (comment && isdigit((unsigned char)comment[1]))
        config_error(reader->settings, reader->line, &reader->failure,
                     "'%s' may be a comment or part of the value: put a space after the #, or the value in quotes",
                     comment);
    else if (check_entry(reader->settings, &entry, &reader->failure))
        LIST_ADD(reader->settings->config, entry);
    return 1;
}

static void take_heading(struct config_reader *reader, const char *line)
{
    const char *end = *line == '[' ? strchr(line, ']') : NULL;
    if (!end)
        return;
    struct arena *arena = &reader->settings->arena;
    reader->section = lower_case(arena, bare(arena, line + 1, (size_t)(end - line - 1)));
    const char *after = text_skip_space(end + 1);
    if (!strchr("#;", *after))
        config_error(reader->settings, reader->line, &reader->failure, "'%s' needs a line of its own", after);
}

/* inih would take an indented line as more of the value before it. It gets as much of a line as it has room for, which
 * differs from build to build, and the value is taken from the whole. */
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
    if (length > LONGEST_LINE) {
        config_error(reader->settings, reader->line, &reader->failure,
                     "the line is longer than %d bytes; a list can go on in further lines with the same key",
                     LONGEST_LINE);
        return NULL;
    }
    reader->whole_line = arena_strndup(&reader->settings->arena, line + indent, length);
    snprintf(into, (size_t)size - 1, "%s", reader->whole_line);
    take_heading(reader, reader->whole_line);
    return into;
}

/* Without a byte order mark, with the line ends of any system, and with plain spaces for those from a web page. */
static const char *plain_text(struct arena *arena, const char *text)
{
    struct buf plain = {0};
    for (const char *at = text_starts_with(text, "\xef\xbb\xbf") ? text + 3 : text; *at; at++) {
        bool no_break_space = at[0] == '\xc2' && at[1] == '\xa0';
        buf_putc(&plain, (char)(no_break_space ? ' ' : *at == '\r' && at[1] != '\n' ? '\n' : *at));
        at += no_break_space;
    }
    return arena_take(arena, &plain);
}

static int parse(struct config_reader *reader, const char *text)
{
    reader->rest = plain_text(&reader->settings->arena, text);
    return ini_parse_stream(give_line, reader, take_entry, reader);
}

static bool read_config(struct settings *settings, struct error *err)
{
    struct buf text = {0};
    struct config_reader reader = {.settings = settings, .section = ""};
    if (file_read(settings->config_path, CONFIG_LIMIT, &text, &reader.failure)) {
        int bad_line = strlen(buf_text(&text)) == text.length ? parse(&reader, buf_text(&text)) : -1;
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
    out->earlier_folder = arena_printf(arena, "%s/earlier", out->archive_folder);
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
    for (const char *const *home = (const char *const[]){"~", "$HOME", "${HOME}", NULL}; *home; home++) {
        const char *rest = text_after(path, *home);
        if (rest && (!*rest || *rest == '/'))
            return arena_adopt(arena, path_resolve(settings->home, rest + strspn(rest, "/")));
    }
    return arena_adopt(arena, path_resolve(NULL, path));
}

static bool glob_matches(struct arena *arena, const char *glob, const char *name, bool ignore_case)
{
    if (!name)
        return false;
    if (ignore_case)
        return fnmatch(lower_case(arena, glob), lower_case(arena, name), 0) == 0;
    return fnmatch(glob, name, 0) == 0;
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
        matches = glob_matches(&arena, glob, repository, true) ||
                  glob_matches(&arena, glob, folder, FOLDERS_IGNORE_CASE) ||
                  glob_matches(&arena, arena_printf(&arena, "%s/*", glob), folder, FOLDERS_IGNORE_CASE);
    }
    LIST_RELEASE(globs);
    arena_release(&arena);
    return matches;
}
