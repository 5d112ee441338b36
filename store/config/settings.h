/* Where daybook's own files are, and what config.ini says. Read once, then shared by all threads. */
#pragma once

#include "store/util/arena.h"
#include "store/util/error.h"

struct config_entry {
    const char *section, *key, *value;
    int line;
};

struct settings {
    struct arena arena;
    const char *home;
    const char *config_home; /* $XDG_CONFIG_HOME, under which other programs keep their files too */
    const char *cache_folder, *data_folder;
    const char *config_path, *index_path, *journal_path, *archive_folder, *earlier_folder;
    bool offline; /* never run gh */
    LIST(struct config_entry) config;
};

/* Checks the file's syntax, sections and fixed keys. Whoever reads [keys], [colors] or [price MODEL] checks those. */
bool settings_load(struct settings *out, struct error *err);
void settings_release(struct settings *settings);

/* The last entry for the key, or NULL. */
const struct config_entry *config_find(const struct settings *settings, const char *section, const char *key);
bool config_flag(const struct settings *settings, const char *section, const char *key, bool otherwise);
/* Adds the values of a key that may be repeated or hold several, separated by commas. The arena owns them. */
void config_list(const struct settings *settings, const char *section, const char *key, struct arena *arena,
                 struct strings *out);
/* True if a glob under the key matches the repository, or the folder or one above it. */
bool config_matches(const struct settings *settings, const char *section, const char *key, const char *repository,
                    const char *folder);
/* A path from the config or the environment, with a leading ~ or $HOME expanded. */
const char *settings_expand(const struct settings *settings, const char *path, struct arena *arena);
/* Sets "FILE:LINE: cause" and returns false. */
PRINTF_LIKE(4, 5)
bool config_error(const struct settings *settings, int line, struct error *err, const char *format, ...);
