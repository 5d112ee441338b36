#include "store/record/agents.h"

#include "store/util/text.h"

#include <string.h>

#define AGENT(id, ...) const struct agent id##_agent = {__VA_ARGS__};
#include "store/record/agent_table.h"
#undef AGENT

const struct agent *const AGENT_TABLE[AGENT_COUNT] = {
#define AGENT(id, ...) &id##_agent,
#include "store/record/agent_table.h"
#undef AGENT
};

const struct agent own_copies = {.source = "exported"};

int agent_index(const char *source)
{
    for (int i = 0; i < AGENT_COUNT; i++)
        if (text_equal(AGENT_TABLE[i]->source, source))
            return i;
    return -1;
}

struct agent agent_of(const char *source)
{
    int index = agent_index(source);
    if (index < 0)
        return (struct agent){.source = source, .name = source, .badge = source};
    return *AGENT_TABLE[index];
}

bool agent_at(size_t index, struct agent *out)
{
    if (index >= AGENT_COUNT)
        return false;
    *out = *AGENT_TABLE[index];
    return true;
}

static void add_new(struct strings *out, const char *const *words)
{
    for (; words && *words; words++)
        if (!strings_contain(out, *words))
            LIST_ADD(*out, *words);
}

void agents_instruction_files(struct strings *out)
{
    for (int i = 0; i < AGENT_COUNT; i++)
        add_new(out, AGENT_TABLE[i]->instruction_files);
}

static void list_startable(struct strings *out)
{
    for (int i = 0; i < AGENT_COUNT; i++)
        if (AGENT_TABLE[i]->start_command)
            LIST_ADD(*out, AGENT_TABLE[i]->badge);
}

void agents_join_startable(struct buf *out, const char *separator)
{
    struct strings badges = {0};
    list_startable(&badges);
    LIST_EACH (const char *const, badge, badges)
        buf_join(out, separator, *badge);
    LIST_RELEASE(badges);
}

static void list_sources(struct strings *out)
{
    for (int i = 0; i < AGENT_COUNT; i++)
        LIST_ADD(*out, AGENT_TABLE[i]->source);
}

static void list_names(struct strings *out)
{
    for (int i = 0; i < AGENT_COUNT; i++)
        if (!AGENT_TABLE[i]->logs_in_journal)
            LIST_ADD(*out, AGENT_TABLE[i]->name);
}

static void list_variables(struct strings *out)
{
    for (int i = 0; i < AGENT_COUNT; i++) {
        add_new(out, NAMES(AGENT_TABLE[i]->home_variable));
        add_new(out, AGENT_TABLE[i]->other_variables);
    }
}

static const struct blank {
    const char *marker, *before_last;
    void (*list)(struct strings *out);
} BLANKS[] = {
    {"{sources}", " or ", list_sources},   {"{clients}", " or ", list_startable},
    {"{agents}", " and ", list_names},     {"{instruction files}", " or ", agents_instruction_files},
    {"{variables}", ", ", list_variables},
};

static const struct blank *blank_at(const char *text)
{
    for (size_t i = 0; *text == '{' && i < COUNT_OF(BLANKS); i++)
        if (text_starts_with(text, BLANKS[i].marker))
            return &BLANKS[i];
    return NULL;
}

static void fill_blank(struct buf *out, const struct blank *blank)
{
    struct strings words = {0};
    blank->list(&words);
    for (size_t i = 0; i < words.count; i++) {
        if (i > 0)
            buf_puts(out, i + 1 == words.count ? blank->before_last : ", ");
        buf_puts(out, words.items[i]);
    }
    LIST_RELEASE(words);
}

char *agents_fill_in(const char *text)
{
    struct buf out = {0};
    while (*text) {
        const struct blank *blank = blank_at(text);
        if (!blank) {
            buf_putc(&out, *text++);
            continue;
        }
        fill_blank(&out, blank);
        text += strlen(blank->marker);
    }
    return buf_detach(&out);
}

static bool is_slash(char byte)
{
    return byte == '/' || byte == '\\';
}

static bool starts_with_folder(const char *path, const char *folder)
{
    for (; *folder; path++, folder++)
        if (*path != *folder && !(*folder == '/' && is_slash(*path)))
            return false;
    return is_slash(*path);
}

bool agents_own_path(const char *path)
{
    for (const char *slash = path; (slash = strpbrk(slash, "/\\")); slash++)
        for (int i = 0; i < AGENT_COUNT; i++)
            if (AGENT_TABLE[i]->home && starts_with_folder(slash + 1, AGENT_TABLE[i]->home))
                return true;
    return false;
}
