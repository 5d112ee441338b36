/* VS Code's editions, and the user folders in which each keeps its chats. */
#pragma once

#include "store/config/settings.h"

struct vscode_edition {
    const char *folder;           /* its name among the system's folders of settings */
    const char *program, *scheme; /* its command, and what its links start with */
    const char *server_folder;    /* below the home of a host that it works on remotely, or NULL */
    const char *flatpak;          /* its id there, or NULL */
};

/* Ends with a row of NULL. The first is the usual one. */
extern const struct vscode_edition VSCODE_EDITIONS[];

enum vscode_install {
    VSCODE_NATIVE,
    VSCODE_NATIVE_ON_MAC,
    VSCODE_SERVER,
    VSCODE_FLATPAK,
    VSCODE_PORTABLE,
    VSCODE_ON_WINDOWS, /* seen from WSL */
};

struct vscode_home {
    const char *path; /* ends in /User */
    const struct vscode_edition *edition;
    enum vscode_install install;
};

struct vscode_homes {
    struct vscode_home *items;
    size_t count, capacity;
};

/* Adds each that this machine may have, whether or not it is there. Those of the config are not among them. */
void vscode_list_homes(const struct settings *settings, struct arena *arena, struct vscode_homes *out);
