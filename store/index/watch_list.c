#include "store/index/watch_list.h"

#include "store/util/text.h"

enum {
    NEWEST_SESSIONS = 64
};

static int newest_first(const void *a, const void *b)
{
    return COMPARE((*(const struct unit *const *)b)->newest_ms, (*(const struct unit *const *)a)->newest_ms);
}

static void add_newest_sessions(struct watch_list *list, const struct discovery *discovery, struct arena *arena)
{
    LIST(const struct unit *) units = {0};
    LIST_EACH (const struct unit, unit, discovery->units)
        if (!unit->source->holds_copies)
            LIST_ADD(units, unit);
    LIST_SORT(units, newest_first);
    for (size_t i = 0; i < units.count && i < NEWEST_SESSIONS; i++)
        LIST_EACH (const struct unit_file, file, units.items[i]->files)
            LIST_ADD(list->busy_files, arena_strdup(arena, file->path));
    LIST_RELEASE(units);
}

void watch_list_fill(struct watch_list *list, const struct discovery *discovery, struct arena *arena)
{
    LIST_EACH (const char *const, folder, discovery->folders)
        LIST_ADD(list->folders, arena_strdup(arena, *folder));
    LIST_EACH (const char *const, place, discovery->unreachable)
        LIST_ADD(list->folders, arena_strdup(arena, *place));
    add_newest_sessions(list, discovery, arena);
    /* A new session in a database changes no folder, and perhaps only the database's log. */
    LIST_EACH (struct container *const, container, discovery->containers)
        if ((*container)->used && text_ends_with((*container)->path, ".db")) {
            LIST_ADD(list->busy_files, arena_strdup(arena, (*container)->path));
            LIST_ADD(list->busy_files, arena_printf(arena, "%s-wal", (*container)->path));
        }
}
