/* The rule of store/archive/keep.h, against random mishaps on two devices, with commands killed at any moment.
 *
 *     test_model [STEPS [FIRST_SEED]]
 *
 * A step is one to three moves on one device, and then a refresh. A move is something that a client, a user or a crash
 * does to the files, or a command. Each seed makes a new world for 50 steps, and gives the same moves again; only the
 * moments of the kills differ. */
#include "tests/src/model/world.h"

#include "store/archive/aside.h"
#include "store/util/file.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"
#include "tests/src/child.h"
#include "tests/support/random.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    STEPS_PER_WORLD = 50,
    QUICK_STEPS = 150,
    KILLED = 128 + SIGKILL
};

static struct world world;
static uint64_t seed;
static int64_t usual_run_us = 20000;
static struct {
    int64_t steps, moves, commands, kills;
} totals;

static size_t pick(size_t limit)
{
    return random_below(&world.random, limit);
}

static int own_session(void)
{
    return (int)((size_t)(world.here - world.devices) * SESSIONS_PER_DEVICE + pick(SESSIONS_PER_DEVICE));
}

/* ---- What happens to files. ---- */

static void add_turn_to(int session, bool rewinds)
{
    int prompt = world_new_word(&world, session, 0, false);
    world_new_word(&world, session, prompt, false);
    world_tell(&world, "%s %s to session %d", rewinds ? "rewind and add" : "add", word_text(prompt), session + 1);
    client_add_turn(&world.sessions[session].log, prompt, rewinds);
}

static void append(void)
{
    add_turn_to(own_session(), false);
}

static void rewind_log(void)
{
    add_turn_to(own_session(), true);
}

static void harm_file(const char *path)
{
    struct buf bytes = bytes_or_none(path);
    if (!bytes.length)
        return;
    size_t at = pick(bytes.length), length = pick(bytes.length - at), line = at;
    while (line && bytes.data[line - 1] != '\n')
        line--;
    static const char *const HARMS[] = {"cut",         "cut at a line", "zero the tail",
                                        "zero a part", "spoil a line",  "delete"};
    size_t harm = pick(COUNT_OF(HARMS));
    world_tell(&world, "%s: %s at %zu of %zu", HARMS[harm], path, at, bytes.length);
    if (harm <= 1)
        bytes.length = harm ? line : at;
    else if (harm <= 3)
        memset(bytes.data + at, 0, harm == 2 ? bytes.length - at : length / 2 * 2);
    else
        bytes.data[line] = 'X';
    if (harm == COUNT_OF(HARMS) - 1)
        folder_remove(home_path(path));
    else
        write_bytes(path, bytes.data, bytes.length);
}

static void harm_log(void)
{
    harm_file(world.sessions[own_session()].log.path);
}

static void delete_log(void)
{
    int session = own_session();
    world_tell(&world, "delete the log of session %d", session + 1);
    folder_remove(home_path(world.sessions[session].log.path));
}

/* Puts the backup in the log's place, and the other way round, so that logs go both back and forth in time. */
static void restore_log(void)
{
    int place = own_session();
    struct modelled_session *session = &world.sessions[place];
    struct buf now = bytes_or_none(session->log.path);
    world_tell(&world, "%s the log of session %d", session->backup.length ? "restore" : "back up", place + 1);
    if (session->backup.length)
        write_bytes(session->log.path, session->backup.data, session->backup.length);
    if (now.length)
        session->backup = now;
}

/* As someone does who scrubs a secret. */
static void edit_reply(void)
{
    int session = own_session(), reply = 1 + (int)pick((size_t)world.word_count);
    struct buf bytes = bytes_or_none(world.sessions[session].log.path);
    for (; reply <= world.word_count; reply++) {
        const char *at = world.words[reply].prompt == reply ? NULL : strstr(bytes.data, word_text(reply));
        if (!at)
            continue;
        const char *edited = word_text(world_new_word(&world, session, world.words[reply].prompt, false));
        world_tell(&world, "edit %s to %s", word_text(reply), edited);
        write_file(world.sessions[session].log.path,
                   format("%.*s%s%s", (int)(at - bytes.data), bytes.data, edited, at + strlen(word_text(reply))));
        return;
    }
}

static void harm_archive(void)
{
    struct strings files = {0};
    files_below(home_path(ARCHIVE_FOLDER), &files);
    size_t chosen = pick(files.count);
    if (files.count)
        harm_file(files.items[chosen]);
    LIST_RELEASE(files);
}

static void delete_cache(void)
{
    world_tell(&world, "delete the cache");
    folder_remove(home_path(".cache"));
}

static void damage_cache(void)
{
    struct buf bytes = bytes_or_none(home_path(INDEX_FILE));
    size_t at = pick(bytes.length);
    world_tell(&world, "flip a bit of the index at %zu", at);
    if (!bytes.length)
        return;
    bytes.data[at] ^= 1;
    write_bytes(INDEX_FILE, bytes.data, bytes.length);
    world.here->index_is_damaged = true;
}

static void harm_journal(void)
{
    struct buf bytes = bytes_or_none(home_path(JOURNAL_FILE));
    size_t harm = pick(3);
    world_tell(&world, "%s the journal", harm == 0 ? "delete" : harm == 1 ? "empty" : "zero");
    if (!bytes.length)
        return;
    memset(bytes.data, 0, bytes.length);
    for (const char *const *suffix = NAMES("", "-wal", "-shm", "-journal"); *suffix; suffix++)
        folder_remove(home_path(format(JOURNAL_FILE "%s", *suffix)));
    if (harm)
        write_bytes(JOURNAL_FILE, bytes.data, harm == 1 ? 0 : bytes.length);
}

/* ---- Commands. ---- */

static struct run run_or_kill(const char *const *args, bool may_kill)
{
    struct child child = {.args = args};
    struct run run;
    bool kills = pick(3) == 0 && may_kill;
    int64_t patience_us = (int64_t)(random_fraction(&world.random) * (double)usual_run_us);
    int64_t start_us = time_monotonic_us();
    child_start(&child);
    if (!child_wait(&child, kills ? patience_us : -1, &run)) {
        kill(child.pid, SIGKILL);
        child_wait(&child, -1, &run);
    }
    if (!kills)
        usual_run_us += (time_monotonic_us() - start_us - usual_run_us) / 4;
    totals.commands++;
    totals.kills += run.status == KILLED;
    struct buf line = {0};
    for (const char *const *arg = args; *arg; arg++)
        buf_join(&line, " ", *arg);
    world_tell(&world, "daybook %s: exit %d\n%s", line.data, run.status, run.errors);
    buf_release(&line);
    assert_true(run.status <= 2 || run.status == KILLED);
    return run;
}

static struct run command(const char *const *args)
{
    struct holdings before = world_holdings(&world);
    struct run run = run_or_kill(args, true);
    world_check_held(&world, &before);
    return run;
}

static void reindex(void)
{
    command(pick(3) ? ARGS("reindex") : ARGS("reindex", "--force"));
}

static void sync_device(void)
{
    if (command(ARGS("sync")).status == 0)
        world_check_private(&world);
}

static void mark(void)
{
    int session = (int)pick(SESSION_COUNT);
    const char *word = word_text(world_new_word(&world, session, 0, true));
    struct run run = command(ARGS(pick(2) ? "tag" : "note", world.sessions[session].log.id, word));
    if (run.status == 0)
        assert_true(world_holdings(&world).here.has[world.word_count]);
}

static const char *export_path(size_t number)
{
    return home_path(format("../export-%zu.jsonl", number));
}

static void export_all(void)
{
    const char *unfinished = home_path("../export.jsonl"), *path = export_path(pick(3));
    if (command(ARGS("export", "--output", unfinished)).status == 0)
        assert_int_equal(rename(unfinished, path), 0);
}

/* An export of either device, of any age. */
static void import(void)
{
    const char *path = export_path(pick(3));
    if (!file_exists(path) || command(ARGS("import", path)).status != 0)
        return;
    struct holdings imported = {0};
    words_of_copies(&imported.here, path);
    world_check_held(&world, &imported);
}

/* A hide that was killed may or may not have counted, so it is then given again. */
static void hide(void)
{
    size_t session = pick(SESSION_COUNT);
    const char *id = world.sessions[session].log.id;
    const char *const *args = ARGS("hide", id, "--yes");
    struct holdings before = world_holdings(&world);
    if (run_or_kill(args, true).status == KILLED)
        run_or_kill(args, false);
    world.here->hides[session] |= strstr(daybook_ok("hide", "--list"), id) != NULL;
    world_check_held(&world, &before);
}

/* As a user does, it looks first: the refresh may add to the copy that is about to be dropped. */
static void restore_or_drop(void)
{
    struct holdings before = world_holdings(&world);
    world_check_reached(&world, &before);
    struct kept_copies copies = {0};
    archive_list_copies(test_settings(), NULL, &copies);
    size_t chosen = pick(copies.count);
    bool drops = pick(2);
    const struct kept_copy *copy = copies.count ? &copies.items[chosen] : NULL;
    const char *name = copy && copy->number ? format("%d", copy->number) : "earlier";
    const char *id = copy ? format("%s", copy->id) : NULL;
    if (copy && drops)
        words_scan_path(&world.here->dropped, copy->path);
    for (size_t i = 0; copy && i < SESSION_COUNT; i++) {
        const struct client_log *log = &world.sessions[i].log;
        if (!text_equal(id, log->id))
            continue;
        world.here->restored[i] |= !drops;
        /* A reply whose prompt the log lost is shown in a turn of the earlier part, and goes with that turn. */
        if (drops && copy->number == EARLIER_PART && i / SESSIONS_PER_DEVICE == (size_t)(world.here - world.devices))
            client_lead_in(log, &world.here->dropped);
    }
    kept_copies_release(&copies);
    if (id)
        command(ARGS("archive", drops ? "drop" : "restore", id, name, "--yes"));
}

static const struct move {
    size_t weight;
    void (*make)(void);
} MOVES[] = {
    {30, append},      {5, rewind_log},   {8, harm_log},     {4, delete_log},   {8, restore_log},     {3, edit_reply},
    {8, harm_archive}, {4, delete_cache}, {2, damage_cache}, {2, harm_journal}, {10, reindex},        {14, sync_device},
    {6, mark},         {4, export_all},   {6, import},       {1, hide},         {3, restore_or_drop},
};

static void make_a_move(void)
{
    size_t all = 0;
    for (size_t i = 0; i < COUNT_OF(MOVES); i++)
        all += MOVES[i].weight;
    const struct move *move = MOVES;
    for (size_t lot = pick(all); lot >= move->weight; move++)
        lot -= move->weight;
    move->make();
    world_holdings(&world); /* which notes what the logs now rewind */
    totals.moves++;
}

static void nothing_is_lost_and_nothing_private_leaves(void **state)
{
    (void)state;
    print_message("seed %" PRIu64 "\n", seed);
    world_begin(&world, seed);
    /* Without this, many kills would come during the leak check. */
    setenv("ASAN_OPTIONS", "detect_leaks=0", 1);
    for (int step = 0; step < STEPS_PER_WORLD; step++) {
        world_switch(&world, pick(DEVICE_COUNT));
        for (size_t moves = 1 + pick(3); moves > 0; moves--)
            make_a_move();
        struct holdings before = world_holdings(&world);
        world_tell(&world, "refresh");
        world_check_reached(&world, &before);
        totals.steps++;
    }
}

int main(int argc, char **argv)
{
    int64_t steps = QUICK_STEPS, first_seed = 1;
    if ((argc > 1 && !text_to_int(argv[1], &steps)) || (argc > 2 && !text_to_int(argv[2], &first_seed))) {
        fputs("usage: test_model [STEPS [FIRST_SEED]]\n", stderr);
        return 2;
    }
    const struct CMUnitTest tests[] = {HOME_TEST(nothing_is_lost_and_nothing_private_leaves)};
    int failures = 0;
    for (int64_t done = 0; done < steps; done += STEPS_PER_WORLD) {
        seed = (uint64_t)(first_seed + done / STEPS_PER_WORLD);
        failures += cmocka_run_group_tests(tests, NULL, NULL);
    }
    printf("%" PRId64 " steps, %" PRId64 " moves, %" PRId64 " commands, %" PRId64 " killed; %d worlds failed\n",
           totals.steps, totals.moves, totals.commands, totals.kills, failures);
    return failures > 0;
}
