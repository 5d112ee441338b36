#include "store/report/advice/readers.h"

#include "store/report/advice/instructions.h"
#include "store/util/text.h"

#include <string.h>

#define COMMON_INSTRUCTIONS "AGENTS.md"

static const struct instructions_file *file_at(const struct setup *setup, const char *path)
{
    LIST_EACH (const struct instructions_file, file, setup->instructions)
        if (text_equal(file->path, path))
            return file;
    return NULL;
}

/* "@AGENTS.md", also by way of ./ or ../ */
static bool imports(const char *text, const char *path)
{
    for (const char *at = text; (at = strchr(at, '@')); at++) {
        const char *name = text_or(text_after(at + 1, "./"), text_or(text_after(at + 1, "../"), at + 1));
        const char *after = text_after(name, path);
        if (after && strchr(" \t\r\n.,;)", *after) && (at == text || strchr(" \t\n(", at[-1])))
            return true;
    }
    return false;
}

/* Whether the agent loads the file, or would once that is made. Nothing is known of an agent without a list, so any
 * file will do for it. */
static bool would_load(const struct setup *setup, const struct agent *agent, const char *path)
{
    if (!agent->instruction_files)
        return true;
    const struct instructions_file *target = file_at(setup, path);
    for (const char *const *name = agent->instruction_files; *name; name++) {
        if (text_equal(*name, path))
            return true;
        const struct instructions_file *file = file_at(setup, *name);
        if (!file)
            continue;
        if (target && (file->identity == target->identity || (agent->follows_imports && imports(file->text, path))))
            return true;
        if (agent->loads_first_only)
            return false;
    }
    return false;
}

static uint64_t would_be_readers(const struct setup *setup, const char *path, uint64_t agents)
{
    uint64_t readers = 0;
    for (int i = 0; i < AGENT_COUNT; i++)
        if (agents >> i & 1 && would_load(setup, AGENT_TABLE[i], path))
            readers |= UINT64_C(1) << i;
    return readers;
}

static bool loads_any(const struct setup *setup, const struct agent *agent)
{
    LIST_EACH (const struct instructions_file, file, setup->instructions)
        if (would_load(setup, agent, file->path))
            return true;
    return false;
}

static bool would_hide_another(const struct setup *setup, const char *path, uint64_t agents)
{
    for (int i = 0; i < AGENT_COUNT; i++) {
        const struct agent *agent = AGENT_TABLE[i];
        if (agents >> i & 1 && agent->loads_first_only && would_load(setup, agent, path) && loads_any(setup, agent))
            return true;
    }
    return false;
}

/* For an agent that loads nothing yet: the file that most agents share, else its own. NULL if neither can be made. */
static const char *file_to_make(const struct setup *setup, const struct agent *agent, uint64_t users)
{
    if (would_load(setup, agent, COMMON_INSTRUCTIONS) && !would_hide_another(setup, COMMON_INSTRUCTIONS, users))
        return COMMON_INSTRUCTIONS;
    const char *own = agent->instruction_files ? agent->instruction_files[0] : NULL;
    return own && !would_hide_another(setup, own, users) ? own : NULL;
}

static void list_choices(const struct setup *setup, uint64_t agents, struct strings *out)
{
    LIST_EACH (const struct instructions_file, file, setup->instructions)
        LIST_ADD(*out, file->path);
    for (int i = 0; i < AGENT_COUNT; i++) {
        if (!(agents >> i & 1) || loads_any(setup, AGENT_TABLE[i]))
            continue;
        const char *path = file_to_make(setup, AGENT_TABLE[i], setup->users | agents);
        if (path)
            LIST_ADD(*out, path);
    }
}

/* Takes the file that reaches most of those left, until none reaches any. Among equals it is one that exists. */
uint64_t readers_choose_files(const struct setup *setup, uint64_t agents, struct strings *out)
{
    struct strings choices = {0};
    list_choices(setup, agents, &choices);
    for (;;) {
        const char *best = NULL;
        uint64_t reached = 0;
        LIST_EACH (const char *const, path, choices) {
            uint64_t readers = would_be_readers(setup, *path, agents);
            if (__builtin_popcountll(readers) > __builtin_popcountll(reached)) {
                best = *path;
                reached = readers;
            }
        }
        if (!best)
            break;
        LIST_ADD(*out, best);
        agents &= ~reached;
    }
    LIST_RELEASE(choices);
    return agents;
}

uint64_t readers_without_rule(const struct setup *setup, uint64_t agents, const char *rule, const char *wanted,
                              bool counts_ours)
{
    LIST_EACH (const struct instructions_file, file, setup->instructions) {
        struct buf foreign = {0};
        instructions_add_foreign(&foreign, counts_ours ? "" : file->text);
        if (text_gives_rule(counts_ours ? file->text : buf_text(&foreign), rule, wanted))
            agents &= ~would_be_readers(setup, file->path, agents);
        buf_release(&foreign);
    }
    return agents;
}

const char *names_in_words(const struct strings *names, struct arena *arena)
{
    struct buf words = {0};
    for (size_t i = 0; i < names->count; i++)
        buf_join(&words, i + 1 < names->count ? ", " : " and ", names->items[i]);
    return arena_take(arena, &words);
}

const char *readers_files_in_words(const struct setup *setup, uint64_t agents, struct arena *arena)
{
    struct strings files = {0};
    if (setup->root)
        readers_choose_files(setup, agents, &files);
    const char *words = text_or(names_in_words(&files, arena), "the instructions");
    LIST_RELEASE(files);
    return words;
}
