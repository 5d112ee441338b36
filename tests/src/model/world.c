#include "tests/src/model/world.h"

#include "store/archive/aside.h"
#include "store/journal/journal.h"
#include "store/query/query.h"
#include "store/util/file.h"
#include "store/util/text.h"

#include <stdio.h>
#include <string.h>

void world_tell(struct world *world, const char *template, ...)
{
    va_list args;
    va_start(args, template);
    buf_printf(&world->story, "%s: ", world->here->name);
    buf_vprintf(&world->story, template, args);
    buf_putc(&world->story, '\n');
    va_end(args);
}

static void fail_with_story(const struct world *world, int word, const char *fault)
{

    fputs(buf_text(&world->story), stderr);
    fail_msg("on %s, %s of %s %s", world->here->name, word_text(word),
             world->sessions[world->words[word].session].log.id, fault);
}

void world_switch(struct world *world, size_t device)
{
    world->here = &world->devices[device];
    home_switch(world->here->name);
}

int world_new_word(struct world *world, int session, int prompt, bool is_mark)
{
    int word = ++world->word_count;
    assert_true(word < MOST_WORDS);
    world->words[word] = (struct word_facts){session, prompt ? prompt : word, is_mark};
    return word;
}

static void release_world(void *world)
{
    buf_release(&((struct world *)world)->story);
}

/* Each device has two Claude Code sessions, one more that it keeps out of sync, and one of Codex. */
void world_begin(struct world *world, uint64_t seed)
{
    *world = (struct world){.random = seed};
    at_test_end(release_world, world);
    const char *shared = home_path("shared"), *work = home_path("work"), *private = home_path("private");
    assert_true(folder_make(work, NULL) && folder_make(private, NULL));
    for (size_t i = 0; i < DEVICE_COUNT; i++) {
        const char *name = i ? "desk" : "laptop";
        world->devices[i] = (struct device){name, format("%s/%s", shared, name), .archives_codex = i};
        world_switch(world, i);
        write_file(".config/daybook/config.ini",
                   format("[history]\narchive = claude-code%s\n[sync]\nexclude = %s\n", i ? ", codex" : "", private));
        for (size_t j = 0; j < SESSIONS_PER_DEVICE; j++) {
            size_t place = i * SESSIONS_PER_DEVICE + j;
            bool is_codex = j == 0, is_excluded = j == 1;
            const char *id = format("%zu0000000-0000-4000-8000-000000000000", place + 1);
            world->sessions[place] =
                (struct modelled_session){client_log_of(is_codex, id, is_excluded ? private : work),
                                          .is_archived = !is_codex || i, .is_excluded = is_excluded};
        }
        daybook_ok("sync", "init", shared, "--device", name);
    }
}

static struct modelled_session *own_sessions(struct world *world)
{
    return world->sessions + (world->here - world->devices) * SESSIONS_PER_DEVICE;
}

/* The index counts as a copy of the sessions that the archive is to keep. It is read as it is, without a refresh. */
static void add_indexed(const struct world *world, struct words *words)
{
    const struct settings *settings = test_settings();
    struct query *query = world->here->index_is_damaged ? NULL : query_open(settings, NULL);
    if (!query)
        return;
    struct stmt rows = query_prepare(query,
                                     "SELECT prompt || coalesce(reply, '') FROM turn JOIN session s"
                                     " ON s.key = {row_session(turn.id)}"
                                     " WHERE device IS NULL AND (archived OR source <> 'codex' OR :all)");
    stmt_bind_int(&rows, ":all", world->here->archives_codex);
    while (stmt_next(&rows))
        words_scan(words, stmt_text(&rows, 0), strlen(stmt_text(&rows, 0)));
    stmt_finish(&rows, NULL);
    query_close(query);
}

static void add_marks_in(const char *database, struct words *words)
{
    if (!text_ends_with(database, ".db") || !file_exists(database))
        return;
    /* From a copy, since opening it could change it. */
    const char *copy = format("%s/journal-copy.db", getenv("TMPDIR"));
    for (const char *const *suffix = NAMES("", "-wal", "-journal", "-shm"); *suffix; suffix++) {
        struct buf bytes = bytes_or_none(format("%s%s", database, *suffix));
        folder_remove(home_path(format("%s%s", copy, *suffix)));
        if (bytes.length && !text_equal(*suffix, "-shm"))
            write_bytes(format("%s%s", copy, *suffix), bytes.data, bytes.length);
    }
    sqlite3 *db = db_open(copy, SQLITE_OPEN_READWRITE, NULL);
    if (!db)
        return;
    struct stmt rows = stmt_prepare(db, "SELECT value FROM mark");
    while (stmt_next(&rows))
        words_scan(words, stmt_text(&rows, 0), stmt_length(&rows, 0));
    stmt_finish(&rows, NULL);
    sqlite3_close(db);
}

struct holdings world_holdings(struct world *world)
{
    struct holdings holdings = {0};
    for (size_t i = 0; i < SESSIONS_PER_DEVICE; i++)
        client_replay(&own_sessions(world)[i].log, &holdings.here, &world->rewound);
    words_of_copies(&holdings.here, home_path(ARCHIVE_FOLDER));
    add_indexed(world, &holdings.here);
    struct strings journals = {0};
    LIST_ADD(journals, home_path(JOURNAL_FILE));
    files_below(home_path(".local/share/daybook/backups"), &journals);
    LIST_EACH (const char *const, journal, journals)
        add_marks_in(*journal, &holdings.here);
    LIST_RELEASE(journals);
    words_of_copies(&holdings.sent, format("%s/sessions", world->here->folder));
    words_scan_path(&holdings.sent, format("%s/marks.jsonl", world->here->folder));
    return holdings;
}

static bool may_be_lost(const struct world *world, int word)
{
    const struct word_facts *facts = &world->words[word];
    return world->here->hides[facts->session] || world->here->dropped.has[word] || world->rewound.has[word] ||
           world->rewound.has[facts->prompt];
}

void world_check_held(struct world *world, const struct holdings *before)
{
    struct holdings after = world_holdings(world);
    for (int word = 1; word <= world->word_count; word++) {
        if (after.here.has[word] || may_be_lost(world, word))
            continue;
        if (before->here.has[word])
            fail_with_story(world, word, "is in no copy on the device any more");
        if (before->sent.has[word] && !after.sent.has[word])
            fail_with_story(world, word, "was in the sync folder, and is nowhere now");
    }
}

static void add_reachable_copies(struct world *world, struct words *reached)
{
    struct kept_copies copies = {0};
    archive_list_copies(test_settings(), NULL, &copies);
    LIST_EACH (const struct kept_copy, copy, copies)
        if (copy->number != EARLIER_PART)
            words_of_copies(reached, copy->path);
    kept_copies_release(&copies);
    /* Where the earlier part and the session word a reply differently, `archive restore` and `drop` choose. */
    struct words earlier = {0};
    words_of_copies(&earlier, home_path(ARCHIVE_FOLDER "/earlier"));
    for (int word = 1; word <= world->word_count; word++) {
        const struct word_facts *facts = &world->words[word];
        if (facts->prompt != word && reached->has[facts->prompt])
            reached->has[word] |= earlier.has[word] || world->here->restored[facts->session];
    }
    /* An imported session of an agent that is not archived stays as it is while its log is shown. */
    const struct modelled_session *codex = own_sessions(world);
    if (!codex->is_archived)
        words_of_copies(reached, home_path(format(ARCHIVE_FOLDER "/%s.jsonl", codex->log.id)));
}

static void check_hidden_are_gone(struct world *world, const struct words *shown)
{
    struct words archived = {0};
    words_scan_path(&archived, home_path(ARCHIVE_FOLDER));
    for (int word = 1; word <= world->word_count; word++)
        if (world->here->hides[world->words[word].session] && (shown->has[word] || archived.has[word]))
            fail_with_story(world, word, "is hidden, and yet shown or in the archive");
}

static void check_none_is_doubled(struct world *world, const char *prompts)
{
    for (int word = 1; word <= world->word_count; word++) {
        const char *first = world->words[word].prompt == word ? strstr(prompts, word_text(word)) : NULL;
        if (first && strstr(first + 1, word_text(word)))
            fail_with_story(world, word, "is shown twice");
    }
}

void world_check_reached(struct world *world, const struct holdings *before)
{
    if (world->here->index_is_damaged)
        daybook_ok("doctor");
    world->here->index_is_damaged = false;
    const char *turns = sql("SELECT user_message, assistant_response FROM turns");
    struct words reached = {0};
    words_scan(&reached, turns, strlen(turns));
    check_hidden_are_gone(world, &reached);
    check_none_is_doubled(world, turns);
    add_reachable_copies(world, &reached);

    struct history journal = {0};
    struct error err;
    require(journal_read_marks(test_settings(), &journal, &err), &err);
    LIST_EACH (const struct mark, mark, journal.marks)
        words_scan(&reached, mark->value, strlen(mark->value));
    history_release(&journal);
    for (int word = 1; word <= world->word_count; word++)
        if (before->here.has[word] && !reached.has[word] && !may_be_lost(world, word))
            fail_with_story(world, word, "cannot be reached");
    world_check_held(world, before);
}

void world_check_private(struct world *world)
{
    struct words sent = {0};
    words_scan_path(&sent, world->here->folder);
    for (int word = 1; word <= world->word_count; word++) {
        int session = world->words[word].session;
        if (sent.has[word] && (world->here->hides[session] || world->sessions[session].is_excluded))
            fail_with_story(world, word, "is hidden or excluded, and yet in the sync folder");
    }
}
