#include "store/ops/unread_agents.h"

#include "store/util/file.h"
#include "store/util/path.h"

enum base_folder {
    IN_HOME,
    IN_DATA,        /* $XDG_DATA_HOME */
    IN_APPLICATION, /* $XDG_CONFIG_HOME, or a Mac's Application Support */
    IN_EDITOR,      /* the globalStorage of VS Code, or of an editor made from it */
};

static const struct known_folder {
    const char *name;
    enum base_folder base;
    const char *path;
} KNOWN_FOLDERS[] = {
    {"Amp", IN_DATA, "amp/threads"},
    {"Antigravity", IN_HOME, ".gemini/antigravity"},
    {"Cline", IN_EDITOR, "saoudrizwan.claude-dev"},
    {"Cline", IN_HOME, ".cline"},
    {"Continue", IN_HOME, ".continue/sessions"},
    {"Cursor editor", IN_APPLICATION, "Cursor/User"},
    {"Factory Droid", IN_HOME, ".factory/sessions"},
    {"Goose", IN_DATA, "goose/sessions"},
    {"Kilo Code extension", IN_EDITOR, "kilocode.kilo-code/tasks"},
    {"Kimi CLI", IN_HOME, ".kimi/sessions"},
    {"Kiro", IN_HOME, ".kiro/sessions"},
    {"Kiro", IN_EDITOR, "kiro.kiroagent"},
    {"Roo Code", IN_EDITOR, "rooveterinaryinc.roo-cline"},
    {"Windsurf", IN_HOME, ".codeium/windsurf"},
    {"Zed", IN_DATA, "zed/threads"},
    {"Zed", IN_APPLICATION, "Zed/threads"},
};

static const char *const EDITORS[] = {"Code",   "Code - Insiders", "Code - OSS", "VSCodium",
                                      "Cursor", "Windsurf",        "Kiro"};

static void list_bases(const struct settings *settings, enum base_folder base, struct arena *arena, struct strings *out)
{
    const char *applications[] = {settings->config_home,
                                  arena_printf(arena, "%s/Library/Application Support", settings->home)};
    switch (base) {
    case IN_HOME:
        LIST_ADD(*out, settings->home);
        break;
    case IN_DATA:
        LIST_ADD(*out, arena_adopt(arena, path_folder(settings->data_folder)));
        break;
    case IN_APPLICATION:
        for (size_t i = 0; i < COUNT_OF(applications); i++)
            LIST_ADD(*out, applications[i]);
        break;
    case IN_EDITOR:
        for (size_t i = 0; i < COUNT_OF(applications); i++)
            for (size_t editor = 0; editor < COUNT_OF(EDITORS); editor++)
                LIST_ADD(*out, arena_printf(arena, "%s/%s/User/globalStorage", applications[i], EDITORS[editor]));
        LIST_ADD(*out, arena_printf(arena, "%s/.vscode-server/data/User/globalStorage", settings->home));
        break;
    }
}

void unread_agents_find(const struct settings *settings, struct arena *arena, struct unread_agents *out)
{
    for (size_t i = 0; i < COUNT_OF(KNOWN_FOLDERS); i++) {
        const struct known_folder *known = &KNOWN_FOLDERS[i];
        struct strings bases = {0};
        list_bases(settings, known->base, arena, &bases);
        LIST_EACH (const char *const, base, bases) {
            const char *path = arena_adopt(arena, path_join(*base, known->path));
            if (file_is_folder(path))
                LIST_ADD(*out, (struct unread_agent){known->name, path});
        }
        LIST_RELEASE(bases);
    }
}
