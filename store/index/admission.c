#include "store/index/admission.h"

#include "store/archive/folder.h"
#include "store/source/exported.h"

/* The reason may lie in its parent, or further on in a long log. Without this it would be indexed and purged again each
 * time that it grew. */
static bool stays_excluded(const struct index *index, const struct batch *batch)
{
    const struct session *session = &batch->history.session;
    return (session->parent_id && map_get(&index->excluded, hash_text(session->parent_id), NULL)) ||
           (!batch->last && map_get(&index->excluded, hash_text(session->id), NULL));
}

/* Another device's folders are not this one's. */
static enum exclusion exclusion_by_folders(const struct admitter *admitter, const struct session *session)
{
    if (session->device || index_is_hidden(admitter->index, session->id, session->parent_id))
        return EXCLUSION_NONE;
    return folders_exclude(&admitter->index->folders, session);
}

static enum withheld reason_to_withhold(const struct admitter *admitter, const struct batch *batch,
                                        enum exclusion exclusion)
{
    const struct session *session = &batch->history.session;
    struct index *index = admitter->index;
    if (index_is_hidden(index, session->id, session->parent_id))
        return WITHHELD_HIDDEN;
    if (stays_excluded(index, batch))
        return WITHHELD_EXCLUDED;
    /* Here a guess that matches is enough, since nothing is lost by it. */
    bool is_excluded =
        exclusion || config_matches(index->settings, "history", "exclude", session->repository, session->cwd);
    return is_excluded ? WITHHELD_EXCLUDED : WITHHELD_NOT;
}

/* Gives the unit's archive_stamp. */
static int64_t write_archive(struct admitter *admitter, struct batch *batch)
{
    const struct read_task *task = admitter->task;
    if (task->unit->source->holds_copies)
        return unit_file(task->unit, ROLE_ARCHIVE) ? ARCHIVE_UNWRITTEN : UNKNOWN;
    if (!task->to_archive)
        return UNKNOWN;
    admitter->archive.settings = admitter->index->settings;
    admitter->archive.lost = &task->lost;
    archive_writer_add(&admitter->archive, batch);
    return admitter->archive.stamp;
}

struct admission admit_batch(struct admitter *admitter, struct batch *batch)
{
    const struct read_task *task = admitter->task;
    struct session *session = &batch->history.session;
    struct admission admission = {.copied_from = session->forked_from, .archive_stamp = UNKNOWN};
    if (!admitter->has_begun && task->to_archive && session->parent_id)
        admitter->waits = map_get(&admitter->index->unjudged, hash_text(session->parent_id), NULL);
    admitter->has_begun = true;
    if (admitter->waits)
        return (struct admission){.waits = true};
    admitter->from_start |= batch->from_start;
    if (!session->forked_from && !session->parent_id)
        session->forked_from = task->lost_to;
    if (!task->unit->source->holds_copies)
        folders_place_session(&admitter->index->folders, session, !admitter->from_start, &batch->history.arena);
    enum exclusion exclusion = exclusion_by_folders(admitter, session);
    if (!admitter->withheld)
        admitter->withheld = reason_to_withhold(admitter, batch, exclusion);
    if (admitter->withheld == WITHHELD_HIDDEN)
        archive_remove(admitter->index->settings, task->unit->id);
    if (!admitter->withheld)
        admission.archive_stamp = write_archive(admitter, batch);
    admission.withheld = admitter->withheld;
    admission.is_surely_excluded = admitter->withheld == WITHHELD_EXCLUDED && exclusion == EXCLUSION_SURE;
    admission.has_untold_folders = exclusion == EXCLUSION_UNTOLD;
    admission.archive_kept = admitter->archive.kept;
    admission.archive_failed = admitter->archive.failed;
    return admission;
}

void admitter_release(struct admitter *admitter)
{
    archive_writer_release(&admitter->archive);
}
