#include "store/source/vscode/vscode_editions.h"

#include "store/util/file.h"
#include "store/util/text.h"

#include <string.h>

const struct vscode_edition VSCODE_EDITIONS[] = {
    {"Code", "code", "vscode", ".vscode-server", "com.visualstudio.code"},
    {"Code - Insiders", "code-insiders", "vscode-insiders", ".vscode-server-insiders", NULL},
    {"VSCodium", "codium", "vscodium", ".vscodium-server", "com.vscodium.codium"},
    {"VSCodium - Insiders", "codium-insiders", "vscodium-insiders", NULL, NULL},
    {"Code - OSS", "code-oss", "code-oss", NULL, NULL},
    {0},
};

/* WSL appends Windows' PATH, which has folders in the user's own AppData, wherever the drives are mounted. */
static const char *app_data_on_path(struct arena *arena)
{
    static const char MARK[] = "/AppData/";
    const char *path = text_or(getenv("PATH"), ""), *mark = strstr(path, MARK), *start = mark;
    if (!mark)
        return NULL;
    while (start > path && start[-1] != ':')
        start--;
    return arena_printf(arena, "%.*s%sRoaming", (int)(mark - start), start, MARK);
}

/* Where that was turned off. With several profiles that have VS Code, none can be told to be the user's. */
static const char *only_app_data_with_an_edition(struct arena *arena)
{
    static const char USERS[] = "/mnt/c/Users";
    struct strings names = {0};
    const char *found = NULL;
    size_t count = 0;
    folder_list(USERS, arena, &names, NULL);
    LIST_EACH (const char *const, name, names) {
        const char *app_data = arena_printf(arena, "%s/%s/AppData/Roaming", USERS, *name);
        for (const struct vscode_edition *edition = VSCODE_EDITIONS; edition->folder && found != app_data; edition++)
            if (file_is_folder(arena_printf(arena, "%s/%s/User", app_data, edition->folder))) {
                found = app_data;
                count++;
            }
    }
    LIST_RELEASE(names);
    return count == 1 ? found : NULL;
}

/* Windows' %APPDATA% as WSL sees it, or NULL. Asking cmd.exe would cost every refresh a tenth of a second. */
static const char *windows_app_data(struct arena *arena)
{
    if (text_is_blank(getenv("WSL_DISTRO_NAME")))
        return NULL;
    const char *app_data = getenv("APPDATA"), *profile = getenv("USERPROFILE");
    if (text_starts_with(app_data, "/"))
        return app_data;
    if (text_starts_with(profile, "/"))
        return arena_printf(arena, "%s/AppData/Roaming", profile);
    app_data = app_data_on_path(arena);
    return app_data ? app_data : only_app_data_with_an_edition(arena);
}

static void add_each_edition(const char *folder, enum vscode_install install, struct arena *arena,
                             struct vscode_homes *out)
{
    for (const struct vscode_edition *edition = VSCODE_EDITIONS; folder && edition->folder; edition++)
        LIST_ADD(*out,
                 (struct vscode_home){arena_printf(arena, "%s/%s/User", folder, edition->folder), edition, install});
}

void vscode_list_homes(const struct settings *settings, struct arena *arena, struct vscode_homes *out)
{
    const char *home = settings->home, *portable = text_or(getenv("VSCODE_PORTABLE"), NULL);
    add_each_edition(arena_printf(arena, "%s/Library/Application Support", home), VSCODE_NATIVE_ON_MAC, arena, out);
    add_each_edition(settings->config_home, VSCODE_NATIVE, arena, out);
    add_each_edition(windows_app_data(arena), VSCODE_ON_WINDOWS, arena, out);
    for (const struct vscode_edition *edition = VSCODE_EDITIONS; edition->folder; edition++) {
        if (edition->server_folder) {
            const char *path = arena_printf(arena, "%s/%s/data/User", home, edition->server_folder);
            LIST_ADD(*out, (struct vscode_home){path, edition, VSCODE_SERVER});
        }
        if (edition->flatpak) {
            const char *path =
                arena_printf(arena, "%s/.var/app/%s/config/%s/User", home, edition->flatpak, edition->folder);
            LIST_ADD(*out, (struct vscode_home){path, edition, VSCODE_FLATPAK});
        }
    }
    if (portable)
        LIST_ADD(*out, (struct vscode_home){arena_printf(arena, "%s/user-data/User", portable), VSCODE_EDITIONS,
                                            VSCODE_PORTABLE});
}
