#include "store/report/advice/setup.h"

#include "store/report/advice/words.h"
#include "store/util/file.h"
#include "store/util/json.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

const char *const ASSET_KIND_NAMES[] = {"skill", "agent", "prompt file", "MCP server"};

static const double SAME_RULE_SHARE = 0.75, SAME_TASK_SHARE = 0.7;

_Static_assert(AGENT_COUNT <= 64, "an asset's loaders have a bit for each agent");

struct asset_place {
    enum asset_kind kind;
    const char *path;
    const char *ending; /* what follows a name in the folder; for servers, the key that lists them in the file */
    uint64_t loaders;
};

struct asset_places {
    struct asset_place *items;
    size_t count, capacity;
};

static void add_place(struct asset_places *places, struct asset_place place)
{
    if (!place.path)
        return;
    LIST_EACH (struct asset_place, known, *places)
        if (known->kind == place.kind && text_equal(known->path, place.path)) {
            known->loaders |= place.loaders;
            return;
        }
    LIST_ADD(*places, place);
}

static int compare_places(const void *a, const void *b)
{
    const struct asset_place *first = a, *second = b;
    return first->kind != second->kind ? COMPARE(first->kind, second->kind) : strcmp(first->path, second->path);
}

/* Agents read each other's folders, so a place is listed once, with all that load it. */
static void list_places(struct asset_places *places)
{
    for (int i = 0; i < AGENT_COUNT; i++) {
        const struct agent *agent = AGENT_TABLE[i];
        uint64_t bit = agent_bit(agent->source);
        for (const char *const *folder = agent->skill_folders; folder && *folder; folder++)
            add_place(places, (struct asset_place){ASSET_SKILL, *folder, "/SKILL.md", bit});
        add_place(places, (struct asset_place){ASSET_SKILL, agent->personal_skill_folder, "/SKILL.md", 0});
        add_place(places, (struct asset_place){ASSET_AGENT, agent->custom_agent_folder, ".md", bit});
        /* Running one of these leaves no sure trace in a log, so they are never called unused. */
        add_place(places, (struct asset_place){ASSET_PROMPT, agent->prompt_folder, ".md", 0});
        add_place(places, (struct asset_place){ASSET_SERVER, agent->mcp_file, agent->mcp_key, bit});
    }
    LIST_SORT(*places, compare_places);
}

uint64_t agent_bit(const char *source)
{
    int index = agent_index(source);
    return UINT64_C(1) << (index < 0 ? ROW_OF_mcp_log : index);
}

bool asset_is_loaded_by(const struct asset *asset, const char *source)
{
    return (asset->loaders & agent_bit(source)) != 0;
}

/* NULL if there is no such file. */
static const char *read_text(struct arena *arena, const char *root, const char *relative)
{
    const char *path = arena_adopt(arena, path_join(root, relative));
    struct stat status;
    if (lstat(path, &status) != 0)
        return NULL;
    struct buf bytes = {0}, text = {0};
    if (file_read(path, INSTRUCTIONS_LIMIT, &bytes, NULL))
        text_add_valid(&text, buf_text(&bytes), bytes.length);
    buf_release(&bytes);
    return arena_take(arena, &text);
}

static void read_servers(struct setup *setup, const struct asset_place *place, struct arena *arena)
{
    cJSON *file = json_parse_file(arena_adopt(arena, path_join(setup->root, place->path)), NULL);
    const cJSON *servers = json_object(file, place->ending), *server;
    cJSON_ArrayForEach (server, servers)
        LIST_ADD(setup->assets, (struct asset){.kind = ASSET_SERVER,
                                               .name = arena_strdup(arena, server->string),
                                               .path = place->path,
                                               .loaders = place->loaders});
    cJSON_Delete(file);
}

static void read_folder(struct setup *setup, const struct asset_place *place, struct arena *arena)
{
    struct strings names = {0};
    folder_list(arena_adopt(arena, path_join(setup->root, place->path)), arena, &names, NULL);
    LIST_EACH (const char *, name, names) {
        bool is_folder = *place->ending == '/';
        struct asset asset = {.kind = place->kind, .loaders = place->loaders};
        asset.name = arena_strndup(arena, *name, is_folder ? strlen(*name) : strcspn(*name, "."));
        asset.path = arena_printf(arena, "%s/%s%s", place->path, *name, is_folder ? place->ending : "");
        if (text_ends_with(asset.path, place->ending) && !text_equal(asset.name, "README"))
            asset.text = read_text(arena, setup->root, asset.path);
        if (asset.text && *asset.name)
            LIST_ADD(setup->assets, asset);
    }
    LIST_RELEASE(names);
}

static void read_instructions(struct setup *setup, struct arena *arena)
{
    struct strings files = {0};
    agents_instruction_files(&files);
    LIST_EACH (const char *const, file, files) {
        const char *text = read_text(arena, setup->root, *file);
        if (!text)
            continue;
        const char *path = arena_adopt(arena, path_join(setup->root, *file));
        uint64_t identity = hash_text(text_or(arena_adopt(arena, realpath(path, NULL)), path));
        LIST_ADD(setup->instructions, (struct instructions_file){*file, text, identity});
    }
    LIST_RELEASE(files);
}

static void read_assets(struct setup *setup, struct arena *arena)
{
    struct asset_places places = {0};
    list_places(&places);
    LIST_EACH (const struct asset_place, place, places)
        if (place->kind == ASSET_SERVER)
            read_servers(setup, place, arena);
        else
            read_folder(setup, place, arena);
    LIST_RELEASE(places);
}

struct setup *setups_get(struct setups *setups, const char *root)
{
    root = text_starts_with(root, "/") && file_is_folder(root) ? root : NULL;
    for (struct setup *known = setups->newest; known; known = known->older)
        if (text_equal(known->root, root))
            return known;
    struct arena *arena = &setups->arena;
    struct setup *setup = arena_alloc(arena, sizeof *setup);
    setup->older = setups->newest;
    setups->newest = setup;
    if (!root)
        return setup;
    setup->root = arena_strdup(arena, root);
    read_instructions(setup, arena);
    read_assets(setup, arena);
    return setup;
}

void setups_release(struct setups *setups)
{
    for (struct setup *setup = setups->newest; setup; setup = setup->older) {
        LIST_RELEASE(setup->instructions);
        LIST_RELEASE(setup->assets);
    }
    arena_release(&setups->arena);
}

/* Whether the clause in `spaced` that leads up to `end` rejects what comes next. */
static bool is_rejected(const char *spaced, const char *end)
{
    const char *start = end;
    while (start > spaced && start[-1] != ',')
        start--;
    char *clause = xstrndup(start, (size_t)(end - start) + 1);
    struct word_set words = word_set_of(clause, strlen(clause));
    bool rejected = words.is_negative || text_ends_with(clause, " instead of ") || text_ends_with(clause, " than ");
    word_set_release(&words);
    free(clause);
    return rejected;
}

static bool line_recommends(const char *line, size_t length, const char *wanted)
{
    static const char *const CUES[] = {" use ", " uses ",  " using ", " run ",     " prefer ",  " always ", " only ",
                                       " not ", " never ", " with ",  " manager ", " instead ", " 用 "};
    struct buf spaced = {0}, phrase = {0};
    buf_putc(&spaced, ' ');
    buf_putc(&phrase, ' ');
    words_add_spaced(&spaced, line, length);
    words_add_spaced(&phrase, wanted, strlen(wanted));
    const char *mention = strstr(spaced.data, phrase.data);
    /* A command, in code or at the start of a line, needs no verb. */
    bool cued = memchr(line, '`', length) || mention == spaced.data || strchr(wanted, ' ');
    for (size_t i = 0; i < COUNT_OF(CUES); i++)
        cued |= strstr(spaced.data, CUES[i]) != NULL;
    bool recommends = phrase.length > 1 && mention && cued && !is_rejected(spaced.data, mention);
    buf_release(&spaced);
    buf_release(&phrase);
    return recommends;
}

static bool line_restates(const char *line, size_t length, const struct word_set *rule)
{
    struct word_set words = word_set_of(line, length);
    bool restates = word_set_coverage(rule, &words) >= SAME_RULE_SHARE && words.is_negative == rule->is_negative;
    word_set_release(&words);
    return restates;
}

bool text_gives_rule(const char *text, const char *rule, const char *wanted)
{
    struct word_set words = word_set_of(rule, strlen(rule));
    bool gives = strstr(text, rule);
    const char *line;
    for (size_t length; !gives && text_next_line(&text, &line, &length);)
        gives = wanted ? line_recommends(line, length, wanted) : line_restates(line, length, &words);
    word_set_release(&words);
    return gives;
}

const char *setup_file_saying(const struct setup *setup, const char *rule, const char *wanted)
{
    LIST_EACH (const struct instructions_file, file, setup->instructions)
        if (text_gives_rule(file->text, rule, wanted))
            return file->path;
    return NULL;
}

const struct asset *setup_asset_for(const struct setup *setup, const char *prompt)
{
    struct word_set asked = word_set_of(prompt, strlen(prompt));
    const struct asset *best = NULL;
    double most = SAME_TASK_SHARE;
    LIST_EACH (const struct asset, asset, setup->assets) {
        if (asset->kind != ASSET_SKILL && asset->kind != ASSET_PROMPT)
            continue;
        struct word_set offered = word_set_of(asset->text, strlen(asset->text));
        double share = word_set_coverage(&asked, &offered);
        word_set_release(&offered);
        if (share >= most) {
            best = asset;
            most = share;
        }
    }
    word_set_release(&asked);
    return best;
}
