#include "store/archive/keep.h"

#include "store/archive/archive_name.h"
#include "store/archive/aside.h"
#include "store/archive/dropped.h"
#include "store/archive/folder.h"
#include "store/archive/judge.h"
#include "store/record/session_file.h"
#include "store/util/file.h"

#include <unistd.h>

const char *archive_kept_words(unsigned kept)
{
    if (kept & KEPT_SET_ASIDE)
        return "has a copy that says some things in other words, which was set aside (`daybook archive` lists it)";
    return "had lost turns or parts of them, which were joined to it from daybook's copy (`daybook archive` lists it)";
}

static bool set_aside(const struct settings *settings, const struct history *held, unsigned *kept, struct error *err)
{
    bool added, ok = aside_add(settings, held, &added, err);
    if (ok && added)
        *kept |= KEPT_SET_ASIDE;
    return ok;
}

static void join_undropped(const struct settings *settings, struct history *next, const struct history *held)
{
    struct dropped dropped;
    dropped_load(settings, next->session.id, &dropped);
    dropped_rewind(&dropped, held, next);
    history_join(next, held, JOIN_OURS_STANDS, NULL);
    dropped_release(&dropped);
}

/* The earlier part is a copy like any other, so the one that is there goes by the rule too. */
static bool write_earlier_part(const struct settings *settings, struct history *next, unsigned *kept, struct error *err)
{
    char *path = archive_path(settings->earlier_folder, next->session.id);
    struct history earlier;
    enum file_state state = session_file_read(path, next->session.id, &earlier, err);
    bool ok = state != FILE_UNREADABLE;
    if (ok && state != FILE_MISSING && (state == FILE_FOREIGN || judge_copies(settings, &earlier, next).differs))
        ok = set_aside(settings, &earlier, kept, err);
    if (state == FILE_WHOLE || state == FILE_DAMAGED)
        join_undropped(settings, next, &earlier);
    struct history joined = *next;
    joined.marks.count = 0;
    joined.provenance = (struct provenance){.reader = next->provenance.reader, .restored = earlier.provenance.restored};
    ok = ok && archive_write_whole(path, &joined, err);
    history_release(&earlier);
    free(path);
    return ok;
}

/* A join cannot hold two wordings of one thing, so a copy may be both set aside and joined. */
static bool carry_out(const struct settings *settings, struct verdict verdict, const struct history *held,
                      struct history *next, unsigned *kept, struct error *err)
{
    if (verdict.differs && !set_aside(settings, held, kept, err))
        return false;
    if (!verdict.lacks)
        return true;
    join_undropped(settings, next, held);
    *kept |= KEPT_JOINED;
    return write_earlier_part(settings, next, kept, err);
}

/* Takes the lock if `lock` is given and there is something to write, since sync mostly has nothing. */
static bool keep_file_locking(const struct settings *settings, const char *path, struct history *next, int *lock,
                              unsigned *kept, struct error *err)
{
    struct provenance provenance;
    if (session_file_provenance(path, &provenance) && judge_is_same_log(&provenance, &next->provenance))
        return true;
    struct history held;
    enum file_state state = session_file_read(path, next->session.id, &held, err);
    struct verdict verdict = {.differs = state == FILE_FOREIGN};
    if (state == FILE_DAMAGED && !held.provenance.reader)
        held.provenance.reader = next->provenance.reader; /* it may have lost the line that says so */
    if (state == FILE_WHOLE || state == FILE_DAMAGED)
        verdict = judge_copies(settings, &held, next);
    bool ok = state != FILE_UNREADABLE;
    if (ok && lock && (verdict.lacks || verdict.differs)) {
        *lock = archive_lock(settings, err);
        ok = *lock >= 0;
    }
    ok = ok && carry_out(settings, verdict, &held, next, kept, err);
    history_release(&held);
    return ok;
}

bool keep_file(const struct settings *settings, const char *path, struct history *next, unsigned *kept,
               struct error *err)
{
    return keep_file_locking(settings, path, next, NULL, kept, err);
}

bool archive_keep_file(const struct settings *settings, const char *path, struct history *next, unsigned *kept,
                       struct error *err)
{
    *kept = 0;
    struct stat status;
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return true; /* a link holds nothing, and is not followed */
    int lock = -1;
    bool ok = keep_file_locking(settings, path, next, &lock, kept, err);
    if (lock >= 0)
        close(lock);
    return ok;
}

uint64_t archive_dropped_stamp(const struct settings *settings, const char *id)
{
    char *path = archive_dropped_path(settings, id);
    struct stat status;
    uint64_t stamp = stat(path, &status) == 0 ? file_content_stamp(&status) : 0;
    free(path);
    return stamp;
}

bool archive_file_has_dropped(const struct settings *settings, const char *path, const struct history *now)
{
    struct history held;
    if (!history_file_load(path, now->session.id, &held))
        return false;
    struct difference difference;
    struct dropped dropped;
    history_compare(now, &held, &difference);
    size_t only_there = difference.missing.count + difference.changed.count;
    dropped_load(settings, now->session.id, &dropped);
    dropped_forgive(&dropped, &held, now, &difference);
    bool has = difference.missing.count + difference.changed.count < only_there;
    dropped_release(&dropped);
    difference_release(&difference);
    history_release(&held);
    return has;
}

/* ---- Copies that come in from elsewhere. ---- */

/* The session as the archive alone has it. The state is that of its own file. */
static enum file_state load_held(const struct settings *settings, const char *id, struct history *out,
                                 struct error *err)
{
    char *path = archive_path(settings->archive_folder, id), *earlier_path = archive_path(settings->earlier_folder, id);
    enum file_state state = session_file_read(path, id, out, err);
    if (state == FILE_FOREIGN)
        history_release(out);
    out->session.id = id;
    struct history earlier;
    if (history_file_load(earlier_path, id, &earlier))
        history_join_earlier_part(out, &earlier, NULL);
    history_release(&earlier);
    free(earlier_path);
    free(path);
    return state;
}

/* Adds what `copy` has to the session's own file. Where that is missing, the copy is all there is. */
static bool write_joined(const struct settings *settings, struct history *held, const struct history *copy,
                         unsigned *kept, struct error *err)
{
    char *path = archive_path(settings->archive_folder, copy->session.id);
    bool is_later = copy->session.updated_ms > held->session.updated_ms;
    struct history joined = history_borrow(held);
    if (!held->session.source) {
        history_release(&joined);
        joined = history_borrow(copy);
    } else {
        if (is_later) {
            joined.session = copy->session; /* its name and branch are the newer */
            history_join(&joined, &(struct history){.session = held->session}, JOIN_OURS_STANDS, NULL);
        }
        join_undropped(settings, &joined, copy);
    }
    bool ok = keep_file(settings, path, &joined, kept, err) && archive_write_whole(path, &joined, err);
    history_release(&joined);
    free(path);
    return ok;
}

static bool import_locked(const struct settings *settings, const struct history *copy, const struct history *in_log,
                          bool *gained, unsigned *kept, struct error *err)
{
    struct history here = {0};
    bool ok = true;
    if (in_log)
        here = history_borrow(in_log);
    else
        ok = load_held(settings, copy->session.id, &here, err) != FILE_UNREADABLE;
    struct verdict verdict = {.lacks = true};
    if (here.session.source)
        verdict = judge_copies(settings, copy, &here);
    *gained = verdict.lacks;
    if (in_log) {
        ok = carry_out(settings, verdict, copy, &here, kept, err);
    } else {
        ok = ok && (!verdict.differs || set_aside(settings, copy, kept, err));
        ok = ok && (!verdict.lacks || write_joined(settings, &here, copy, kept, err));
    }
    history_release(&here);
    return ok;
}

bool archive_import(const struct settings *settings, const struct history *copy, const struct history *in_log,
                    bool *gained, unsigned *kept, struct error *err)
{
    *kept = 0;
    int lock = archive_lock(settings, err);
    if (lock < 0)
        return false;
    bool ok = import_locked(settings, copy, in_log, gained, kept, err);
    close(lock);
    return ok;
}

/* A daybook that was stopped between the archive's write and the index's leaves a file that is ahead of the index. */
static bool is_ahead_of(const struct history *held, enum file_state state, const struct history *indexed)
{
    int64_t lines = indexed->provenance.log.lines;
    return state == FILE_WHOLE && lines && held->provenance.log.lines >= lines;
}

static bool mend_locked(const struct settings *settings, const struct history *indexed, bool *rewritten, unsigned *kept,
                        struct error *err)
{
    struct history held, copy = *indexed;
    enum file_state state = load_held(settings, indexed->session.id, &held, err);
    bool ok = state != FILE_UNREADABLE;
    if (ok && !is_ahead_of(&held, state, indexed)) {
        if (state != FILE_WHOLE && !held.provenance.reader)
            held.provenance.reader = indexed->provenance.reader;
        copy.provenance = (struct provenance){.reader = held.provenance.reader};
        struct verdict verdict = judge_copies(settings, &copy, &held);
        *rewritten = verdict.lacks || state == FILE_DAMAGED;
        if (state == FILE_DAMAGED)
            held.session = indexed->session;
        ok = (!verdict.differs || set_aside(settings, &copy, kept, err)) &&
             (!*rewritten || write_joined(settings, &held, &copy, kept, err));
    }
    history_release(&held);
    return ok;
}

bool archive_mend(const struct settings *settings, const struct history *indexed, bool *rewritten, unsigned *kept,
                  struct error *err)
{
    *kept = 0;
    *rewritten = false;
    int lock = archive_lock(settings, err);
    if (lock < 0)
        return false;
    bool ok = mend_locked(settings, indexed, rewritten, kept, err);
    close(lock);
    return ok;
}
