#include "store/index/refresh.h"

#include "store/archive/copies.h"
#include "store/archive/keep.h"
#include "store/index/claims.h"
#include "store/index/documents.h"
#include "store/index/folder_news.h"
#include "store/index/journal_copy.h"
#include "store/index/mending.h"
#include "store/index/places.h"
#include "store/index/plan.h"
#include "store/index/read_queue.h"
#include "store/index/search_tables.h"
#include "store/index/survey.h"
#include "store/index/units.h"
#include "store/index/watch_list.h"
#include "store/index/waves.h"
#include "store/index/word_starts.h"
#include "store/source/kit/foreign_db.h"
#include "store/util/file.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

/* The first commit comes soon, for a list to look at; later ones are further apart, since each costs a merge. */
enum {
    FIRST_COMMIT_US = 50 * 1000,
    LONGEST_COMMIT_US = 1500 * 1000,
    UNINDEXED_BYTES = 4 * 1024 * 1024
};
enum {
    MOST_WARNINGS = 5,
    MOST_ROUNDS = 4,
    LOCK_POLL_MS = 20,
    LOCK_POLLS_PER_REPORT = 20
};

struct refresh {
    const struct refresh_options *options;
    struct refresh_result *result;
    struct index index;
    struct discovery discovery;
    struct map failed, processed; /* places among the discovery's units */
    struct refresh_progress progress;
    int64_t commit_due_us, commit_interval_us;
    size_t unindexed_bytes;
    int64_t half_replaced; /* sessions */
};

static void report(const struct refresh_options *options, const struct refresh_progress *progress)
{
    if (options->on_progress)
        options->on_progress(options->context, progress);
}

static void tell(struct refresh_result *result, const char *warning)
{
    if (strings_contain(&result->warnings, warning))
        return;
    if (result->warnings.count < MOST_WARNINGS)
        LIST_ADD(result->warnings, arena_strdup(&result->arena, warning));
    else
        result->more_warnings++;
}

static void warn(struct refresh_result *result, const char *path, int64_t line, const char *cause)
{
    if (line)
        tell(result, arena_printf(&result->arena, "%s:%" PRId64 ": %s", path, line, cause));
    else if (strstr(cause, path))
        tell(result, cause);
    else
        tell(result, arena_printf(&result->arena, "%s: %s", path, cause));
}

static void commit(struct refresh *refresh)
{
    folders_write_news(&refresh->index);
    refresh->progress.committed = refresh->index.in_transaction;
    index_commit(&refresh->index);
    report(refresh->options, &refresh->progress);
    refresh->progress.committed = false;
    refresh->commit_interval_us = MIN(MAX(refresh->commit_interval_us * 2, FIRST_COMMIT_US), LONGEST_COMMIT_US);
    refresh->commit_due_us = time_monotonic_us() + refresh->commit_interval_us;
}

/* The user named no folder of it, and would not know why it is missing. Said once, not each time that it grows. */
static void tell_of_untold_folders(struct refresh *refresh, const char *id)
{
    if (!map_get(&refresh->index.excluded, hash_text(id), NULL))
        tell(refresh->result, arena_printf(&refresh->result->arena,
                                           "session %s is neither indexed nor archived: it worked in more folders than"
                                           " can be checked against `exclude` under [history]",
                                           id));
}

static void take_delivery(struct refresh *refresh, struct delivery *delivery)
{
    struct read_task *task = delivery->task;
    uint64_t place = (uint64_t)(task->unit - refresh->discovery.units.items);
    if (delivery->failure && !index_is_hidden(&refresh->index, task->unit->id, NULL)) {
        refresh->discovery.source = task->unit->source;
        discovery_problem(&refresh->discovery, task->unit->files.items[0].path, "%s", delivery->failure->message);
    }
    refresh->half_replaced -= task->is_half_replaced;
    if (!delivery->failure) {
        unit_write_batch(&refresh->index, task, &delivery->batch, &delivery->admission);
        search_tables_write(&refresh->index, task->key, &delivery->batch.history, &delivery->gathered);
        map_add(&refresh->processed, place);
        refresh->half_replaced += task->is_half_replaced;
    }
    if (delivery->admission.archive_kept)
        tell(refresh->result, arena_printf(&refresh->result->arena, "session %s %s", task->unit->id,
                                           archive_kept_words(delivery->admission.archive_kept)));
    if (delivery->admission.has_untold_folders && delivery->batch.last)
        tell_of_untold_folders(refresh, task->unit->id);
    if (delivery->failure || delivery->batch.try_again || delivery->admission.archive_failed)
        map_add(&refresh->failed, place);
    LIST_EACH (const struct problem, problem, delivery->batch.problems)
        if (!task->withheld)
            warn(refresh->result, problem->path, problem->line, problem->cause);
    if ((refresh->unindexed_bytes += delivery->batch.history.arena.size) > UNINDEXED_BYTES) {
        documents_flush(&refresh->index);
        refresh->unindexed_bytes = 0;
    }
}

/* Readers see every commit, so none may show less than there was: a rebuild is one transaction, and so is a session
 * that is read again. */
static bool may_commit(const struct refresh *refresh)
{
    return !refresh->options->force && !refresh->half_replaced;
}

static void run_each_task(struct refresh *refresh, struct read_tasks *tasks)
{
    struct refresh_progress *progress = &refresh->progress;
    int64_t bytes_of_finished = progress->bytes_done;
    refresh->commit_due_us = time_monotonic_us() + FIRST_COMMIT_US;
    struct read_queue *queue = read_queue_start(&refresh->index, tasks, refresh->options->readers);
    for (size_t unread = tasks->count; unread && !index_failed(&refresh->index);) {
        struct delivery delivery;
        if (read_queue_take(queue, &delivery)) {
            struct read_task *task = delivery.task;
            bool finished = delivery.failure || delivery.batch.last;
            unread -= finished;
            task->waits |= delivery.admission.waits;
            if (!task->waits) {
                take_delivery(refresh, &delivery);
                progress->sessions_done += finished;
                bytes_of_finished += finished ? task->size : 0;
                progress->bytes_done = bytes_of_finished + (finished ? 0 : MIN(delivery.batch.offset, task->size));
            }
            delivery_release(&delivery);
        }
        if (time_monotonic_us() >= refresh->commit_due_us && may_commit(refresh))
            commit(refresh);
        else
            report(refresh->options, progress);
    }
    read_queue_stop(queue);
}

static void discover(struct refresh *refresh)
{
    struct discovery *discovery = &refresh->discovery;
    discovery_release(discovery);
    *discovery = (struct discovery){.settings = refresh->index.settings, .is_archived = archive_has};
    survey_recall(&refresh->index, discovery);
    discovery_run(discovery);
    foreign_db_close();
    /* Under another id a session would lose its marks, and a hidden one would show. */
    LIST_EACH (const struct mark, mark, refresh->index.journal.marks)
        discovery_keep_namesake(discovery, mark->session_id);
    archive_discover(discovery);
}

static void forget_plan(struct read_tasks *tasks, struct absent *absent)
{
    read_tasks_release(tasks);
    LIST_RELEASE(absent->not_found);
    LIST_RELEASE(absent->gone);
}

/* Plans the first round, once the archive has all that the index is about to drop. False if it could not be given
 * that; those sessions are then left as they are. */
static bool plan_safely(struct refresh *refresh, struct read_tasks *tasks, struct absent *absent)
{
    struct index *index = &refresh->index;
    struct mending mending = {0};
    discover(refresh);
    plan_read_tasks(index, &refresh->discovery, &refresh->failed, tasks, absent);
    mend_archive(index, tasks, &absent->not_found, &mending);
    LIST_EACH (const char *const, notice, mending.notices)
        tell(refresh->result, *notice);
    bool ok = !mending.failed.count;
    if (mending.changed_files) {
        forget_plan(tasks, absent);
        discover(refresh);
        plan_read_tasks(index, &refresh->discovery, &refresh->failed, tasks, absent);
    }
    if (!ok) {
        LIST_EACH (const struct read_task, task, *tasks)
            if (map_get(&mending.failed, (uint64_t)task->key, NULL))
                map_add(&refresh->failed, (uint64_t)(task->unit - refresh->discovery.units.items));
        read_tasks_release(tasks);
        plan_read_tasks(index, &refresh->discovery, &refresh->failed, tasks, NULL);
        absent->gone.count = 0;
    }
    mending_release(&mending);
    return ok;
}

static void run_round(struct refresh *refresh, struct read_tasks *tasks)
{
    refresh->progress.sessions_total += (int64_t)tasks->count;
    LIST_EACH (const struct read_task, task, *tasks)
        refresh->progress.bytes_total += task->size;
    struct waves waves = {.left = tasks->items, .count = tasks->count};
    while (waves.count && !index_failed(&refresh->index)) {
        struct read_tasks wave = wave_begin(&refresh->index, &waves);
        run_each_task(refresh, &wave);
        wave_end(&refresh->index, &waves);
    }
    LIST_EACH (const struct read_task, task, *tasks)
        if (task->gained_earlier_part)
            archive_discover_earlier_part(&refresh->discovery, task->unit->id);
    folders_write_news(&refresh->index);
    folders_forget_news(&refresh->index.folders);
    claims_settle(&refresh->index);
    read_tasks_release(tasks);
}

/* A round can ask for another: a fork loses what it copied, a log turns out to have an earlier part, or git now says
 * otherwise of a folder. */
static void follow_sources(struct refresh *refresh)
{
    static const char ANY_UNREAD[] = "SELECT 1 FROM unit WHERE signature = 0";
    struct index *index = &refresh->index;
    struct discovery *discovery = &refresh->discovery;
    struct read_tasks tasks = {0};
    struct absent absent = {0};
    folders_ask_again(index);
    plan_safely(refresh, &tasks, &absent);
    survey_save_containers(index, discovery);
    LIST_EACH (const int64_t, key, absent.gone)
        unit_remove(index, *key);
    refresh->result->removed += (int64_t)absent.gone.count;
    run_round(refresh, &tasks);
    forget_plan(&tasks, &absent);
    for (int round = 1; round < MOST_ROUNDS; round++) {
        if (!(index->in_transaction || index->changed) || !index_number(index, ANY_UNREAD, NO_VALUES))
            break;
        plan_read_tasks(index, discovery, &refresh->failed, &tasks, NULL);
        run_round(refresh, &tasks);
    }
    /* Each is said once, but for a place out of reach, which makes every answer stale. */
    bool are_news = survey_save_findings(index, discovery);
    LIST_EACH (const struct discovery_problem, problem, discovery->problems)
        if (are_news || discovery_unreachable_above(discovery, problem->path))
            warn(refresh->result, problem->path, 0, problem->cause);
    if (refresh->processed.count && word_starts_are_sparse(index))
        search_tables_rebuild_words(index);
}

/* A subagent stays out with its session, wherever it ran itself. */
static void add_subagents_of_excluded(struct index *index, struct numbers *keys)
{
    static const char SUBAGENTS[] =
        "SELECT child.key FROM unit child JOIN unit parent ON parent.id = child.parent_id"
        " WHERE parent.withheld = {WITHHELD_EXCLUDED} AND child.withheld = {WITHHELD_NOT}";
    for (struct stmt *row = index_select(index, SUBAGENTS, NO_VALUES); index_next(index, row);)
        LIST_ADD(*keys, stmt_int(row, 0));
}

/* Only now is all in that may tell of a session's folder and of its parents. */
static void settle_sessions(struct index *index)
{
    struct numbers excluded = {0};
    bool has_news = index->in_transaction || index->changed;
    bool has_exclusions = config_find(index->settings, "history", "exclude") != NULL;
    if (has_news)
        journal_hide_descendants(index);
    do {
        excluded.count = 0;
        places_settle(index, &excluded);
        if (has_exclusions)
            add_subagents_of_excluded(index, &excluded);
        LIST_EACH (const int64_t, key, excluded)
            unit_withhold(index, *key, WITHHELD_EXCLUDED);
    } while (excluded.count);
    LIST_RELEASE(excluded);
}

static void forget_everything(struct index *index)
{
    index_script(index,
                 "INSERT INTO search_index (search_index) VALUES ('delete-all');"
                 "DELETE FROM word_start; DELETE FROM word; DELETE FROM word_page; DELETE FROM path_list;"
                 "DELETE FROM bulk_stretch; DELETE FROM bulk_shelf; DELETE FROM spend_pack; DELETE FROM place;"
                 "DELETE FROM unit; DELETE FROM unit_detail; DELETE FROM seen; DELETE FROM claim;"
                 "DELETE FROM claim_list; DELETE FROM contender; DELETE FROM container; DELETE FROM container_entry;"
                 "DELETE FROM root; DELETE FROM problem; DELETE FROM unknown_name; DELETE FROM session;"
                 "DELETE FROM label; DELETE FROM turn; DELETE FROM call; DELETE FROM thought; DELETE FROM file;"
                 "DELETE FROM touch; DELETE FROM ref; DELETE FROM checkpoint; DELETE FROM spend; DELETE FROM mark;"
                 "UPDATE meta SET value = 0 WHERE name IN ('slots_taken', 'journal', 'survey', 'unsettled', 'placed')");
}

static void start_afresh(struct refresh *refresh)
{
    struct index *index = &refresh->index;
    struct read_tasks tasks = {0};
    struct absent absent = {0};
    if (!plan_safely(refresh, &tasks, &absent) && !index_failed(index))
        error_set(&index->failure, ERROR_FAILED, "the index stays, since it has sessions that the archive cannot take");
    forget_plan(&tasks, &absent);
    forget_everything(index);
    /* There is no telling now what was scrubbed from a log, or whether an exclusion is new. */
    journal_purge_emptied(index);
}

static struct index_counts count_rows(struct index *index)
{
    return (struct index_counts){index_number(index, "SELECT count(*) FROM session", NO_VALUES),
                                 index_number(index, "SELECT count(*) FROM turn", NO_VALUES),
                                 index_number(index, "SELECT count(*) FROM file", NO_VALUES),
                                 index_number(index, "SELECT count(*) FROM ref", NO_VALUES)};
}

static void summarize(struct refresh *refresh)
{
    struct refresh_result *result = refresh->result;
    const struct discovery *discovery = &refresh->discovery;
    result->processed = (int64_t)refresh->processed.count;
    result->skipped = (int64_t)discovery->units.count - result->processed;
    result->generation = index_meta(&refresh->index, "generation");
    if (refresh->options->for_watching)
        watch_list_fill(&result->watched, discovery, &result->arena);
}

static bool refresh_locked(const struct settings *settings, const struct refresh_options *options,
                           struct refresh_result *result, bool *changed, struct error *err)
{
    struct refresh refresh = {.options = options,
                              .result = result,
                              .index = {.settings = settings, .cancel = options->cancel},
                              .discovery = {.settings = settings}};
    struct index *index = &refresh.index;
    if (index_open(index, &index->failure)) {
        if (options->count)
            result->before = count_rows(index);
        if (options->force)
            start_afresh(&refresh);
        journal_copy_in(index);
        if (index->in_transaction && !options->force)
            commit(&refresh);
        if (!options->journal_only && !index_failed(index))
            follow_sources(&refresh);
        settle_sessions(index);
        commit(&refresh);
        if (options->purge)
            journal_purge_anyway(index);
        journal_purge_hidden(index);
        index_commit(index);
        if (options->count)
            result->after = count_rows(index);
        summarize(&refresh);
    }
    *changed |= index->changed;
    bool ok = !index->failure.kind || error_set(err, index->failure.kind, "%s", index->failure.message);
    index_close(index);
    discovery_release(&refresh.discovery);
    map_release(&refresh.failed);
    map_release(&refresh.processed);
    return ok;
}

static int take_lock(const char *path, const struct refresh_options *options, struct error *err)
{
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        error_set(err, ERROR_FAILED, "cannot write %s: %s (XDG_CACHE_HOME moves the index)", path, strerror(errno));
    for (int polls = 1; fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) != 0 && (errno == EWOULDBLOCK || errno == EINTR);
         polls++) {
        if (options->cancel && atomic_load(options->cancel)) {
            close(fd);
            error_set(err, ERROR_CANCELLED, "cancelled");
            return -1;
        }
        if (polls % LOCK_POLLS_PER_REPORT == 0)
            report(options, &(struct refresh_progress){.waiting = true, .committed = true});
        poll(NULL, 0, LOCK_POLL_MS);
    }
    return fd;
}

bool index_refresh(const struct settings *settings, const struct refresh_options *options,
                   struct refresh_result *result, struct error *err)
{
    struct refresh_result unwanted;
    result = result ? result : &unwanted;
    *result = (struct refresh_result){0};
    char *lock_path = xformat("%s/refresh.lock", settings->cache_folder);
    struct error failure = {0};
    int lock = folder_make(settings->cache_folder, &failure) ? take_lock(lock_path, options, &failure) : -1;
    bool changed = false, ok = lock >= 0 && refresh_locked(settings, options, result, &changed, &failure);
    if (!ok && failure.kind == ERROR_INDEX_CORRUPT) {
        index_discard(settings);
        refresh_result_release(result);
        result->was_damaged = true;
        ok = refresh_locked(settings, options, result, &changed, &failure);
    }
    /* Other daybooks watch this file to learn that the index moved. */
    if (changed)
        file_write_all(lock, "\n", 1);
    if (lock >= 0)
        close(lock);
    LIST_ADD(result->watched.folders, arena_adopt(&result->arena, lock_path));
    LIST_ADD(result->watched.folders, settings->data_folder);
    if (result == &unwanted)
        refresh_result_release(result);
    return ok || error_set(err, failure.kind, "%s", failure.message);
}

void refresh_result_release(struct refresh_result *result)
{
    LIST_RELEASE(result->warnings);
    LIST_RELEASE(result->watched.folders);
    LIST_RELEASE(result->watched.busy_files);
    arena_release(&result->arena);
    *result = (struct refresh_result){0};
}
