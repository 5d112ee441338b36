#include "store/source/kit/earlier_part.h"

#include "store/archive/archive_name.h"
#include "store/record/history_reader.h"
#include "store/util/file.h"

void earlier_part_discover(struct discovery *discovery, const char *id)
{
    const char *path = arena_adopt(&discovery->arena, archive_path(discovery->settings->earlier_folder, id));
    struct stat status;
    if (stat(path, &status) == 0)
        discovery_attach(discovery, id, &(struct unit_file){path, ROLE_EARLIER_PART, file_stamp(&status), 0, NULL});
}

void earlier_part_load(const struct unit *unit, struct recorder *recorder, struct map *copies)
{
    const struct unit_file *file = unit_file(unit, ROLE_EARLIER_PART);
    struct history earlier;
    if (!file || !history_file_load(file->path, unit->id, &earlier))
        return;
    LIST_EACH (const struct claim, claim, earlier.claims)
        map_add(copies, claim->uid);
    /* It may have been imported, and programs are run only in a folder that a log names. */
    earlier.session.cwd = earlier.session.git_root = earlier.session.device = NULL;
    earlier.session.source = source_name(unit->source);
    if (recorder)
        recorder_go_on_from(recorder, &earlier);
    history_release(&earlier);
}
