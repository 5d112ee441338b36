/* The rule, case by case. tests/src/model/ tries it against random ones. */
#include "store/archive/judge.h"
#include "store/index/refresh.h"
#include "store/query/sessions.h"
#include "store/util/file.h"
#include "store/util/text.h"
#include "tests/support/agent_logs.h"
#include "tests/support/exchange_support.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define ARCHIVE ".local/share/daybook/archive"
#define PROMPTS "SELECT user_message FROM turns ORDER BY turn_index"
#define ID "11111111-0000-4000-8000-000000000000"
#define ARCHIVED ARCHIVE "/" ID ".jsonl"

enum {
    MANY_SESSIONS = 200 /* more than a refresh reads before its first commit */
};

static const enum log_client CLIENTS[] = {LOG_CLAUDE, LOG_CODEX, LOG_COPILOT};

struct three_turns {
    struct log_writer *log;
    const char *path, *text;
    size_t ends[3]; /* of each turn in the text */
};

static void end_log(void *log)
{
    log_end(log, NULL);
}

/* In a HOME of its own, and not yet indexed. */
static struct three_turns write_three_turns(enum log_client client, const char *home)
{
    home_switch(format("%s-%d", home, client));
    write_file(".config/daybook/config.ini", "[history]\narchive = claude-code, codex, copilot-cli\n");
    struct three_turns turns = {.log = log_begin(getenv("HOME"), &(struct log_start){client, ID, .cwd = "/src"})};
    at_test_end(end_log, turns.log);
    turns.path = format("%s", log_path(turns.log));
    for (int i = 0; i < 3; i++) {
        add_editing_turn(turns.log, format("Turn %d", i));
        assert_true(log_flush(turns.log, NULL));
        turns.text = read_file(turns.path);
        turns.ends[i] = strlen(turns.text);
    }
    return turns;
}

static void add_turn(struct three_turns *turns, const char *prompt)
{
    add_editing_turn(turns->log, prompt);
    assert_true(log_flush(turns->log, NULL));
}

static const char *replaced(const char *text, const char *old, const char *new)
{
    for (const char *at; (at = strstr(text, old));)
        text = format("%.*s%s%s", (int)(at - text), text, new, at + strlen(old));
    return text;
}

static const char *kept_copies(void)
{
    struct buf names = {0};
    const cJSON *copy, *copies = daybook_json("archive", "--json");
    cJSON_ArrayForEach (copy, copies)
        buf_join(&names, " ", json_text(copy, "copy"));
    return arena_take(test_arena(), &names);
}

static void assert_nowhere(const char *text)
{
    struct run found = run_program(NULL, NULL, ARGS("grep", "-rl", text, getenv("HOME")));
    assert_string_equal(found.out, "");
}

static void a_log_cut_anywhere_reads_as_it_did_whatever_became_of_the_cache(void **state)
{
    (void)state;
    enum {
        CUTS = 7
    };
    for (size_t i = 0; i < COUNT_OF(CLIENTS); i++) {
        struct three_turns turns = write_three_turns(CLIENTS[i], "home");
        const char *edits = describe_edits(ID), *calls = describe_calls(ID);
        const char *spend = "SELECT count(*), sum(input_tokens) FROM usage", *spent = sql("%s", spend);
        for (size_t cut = CUTS; cut-- > 0;) {
            write_bytes(turns.path, turns.text, turns.ends[2] * cut / CUTS);
            if (cut % 2)
                remove_path(".cache");
            assert_sql("Turn 0|Done.\nTurn 1|Done.\nTurn 2|Done.",
                       "SELECT user_message, assistant_response FROM turns ORDER BY turn_index");
            assert_sql(spent, "%s", spend);
            assert_string_equal(describe_calls(ID), calls);
            assert_string_equal(describe_edits(ID), edits);
        }
        assert_string_equal(kept_copies(), "earlier");
    }
}

static void a_joined_log_grows_by_appending(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(CLIENTS); i++) {
        struct three_turns turns = write_three_turns(CLIENTS[i], "home");
        refresh();
        write_bytes(turns.path, turns.text, turns.ends[0]);
        add_turn(&turns, "Turn 3");
        refresh();
        refresh();
        const char *before = read_file(ARCHIVED);
        add_turn(&turns, "Turn 4");
        assert_sql("Turn 0\nTurn 1\nTurn 2\nTurn 3\nTurn 4", PROMPTS);
        const char *growth = text_after(read_file(ARCHIVED), before);
        assert_non_null(growth);
        assert_lacks(growth, "Turn 1");
        assert_index_is_fresh();
    }
}

static void a_log_begun_anew_in_the_middle_of_a_turn_adds_to_that(void **state)
{
    (void)state;
    struct three_turns turns = write_three_turns(LOG_CLAUDE, "home");
    refresh();
    write_file(turns.path, "");
    log_shell(turns.log, "make", "built", 0);
    log_reply(turns.log, "And built.");
    assert_true(log_flush(turns.log, NULL));
    refresh();
    add_turn(&turns, "Turn 3");
    assert_sql("Done.\n\nAnd built.", "SELECT assistant_response FROM turns WHERE turn_index = 2");
    assert_sql("Turn 0\nTurn 1\nTurn 2\nTurn 3", PROMPTS);
    assert_index_is_fresh();
    assert_string_equal(kept_copies(), "earlier");
}

static void a_scrubbed_log_is_shown_and_its_old_copy_can_be_dropped_everywhere(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(CLIENTS); i++) {
        struct three_turns turns = write_three_turns(CLIENTS[i], "home");
        add_turn(&turns, "Use xyzzyplugh");
        daybook_ok("sync", "init", home_path("shared"), "--device", "one");
        daybook_ok("sync");
        write_file(turns.path, replaced(read_file(turns.path), "xyzzyplugh", "nothing"));
        assert_contains(daybook("sessions").errors, "set aside");
        assert_sql("Turn 0\nTurn 1\nTurn 2\nUse nothing", PROMPTS);
        assert_contains(daybook_ok("doctor"), "set-aside/" ID "/1.jsonl");
        assert_int_equal(daybook("archive", "drop", "1111").status, 2);
        daybook_ok("archive", "drop", "1111", "--yes");
        daybook_ok("sync");
        assert_string_equal(kept_copies(), "");
        assert_nowhere("xyzzyplugh");
    }
}

/* Long enough to fill pages of its own, which the index does not reuse at once. */
static struct three_turns write_unarchived_secret(enum log_client client)
{
    struct three_turns turns = write_three_turns(client, "home");
    write_file(".config/daybook/config.ini", "[history]\narchive = none\n");
    struct buf prompt = {0};
    buf_repeat(&prompt, "Use xyzzyplugh ", 20000);
    add_turn(&turns, arena_take(test_arena(), &prompt));
    refresh();
    return turns;
}

static void with_no_copy_to_drop_a_forced_reindex_erases_what_was_scrubbed(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(CLIENTS); i++) {
        struct three_turns turns = write_unarchived_secret(CLIENTS[i]);
        write_file(turns.path, turns.text);
        struct run refused = daybook("archive", "drop", "1111", "--yes");
        daybook_ok("reindex", "--force");
        assert_nowhere("xyzzyplugh");
        assert_contains(refused.errors, "reindex --force");
    }
}

static void a_session_that_is_only_synced_has_its_copy_to_drop_after_a_sync(void **state)
{
    (void)state;
    for (int cuts_lines = 0; cuts_lines < 2; cuts_lines++) {
        struct three_turns turns = write_three_turns(LOG_CODEX, cuts_lines ? "cut" : "edited");
        write_file(".config/daybook/config.ini", "[history]\narchive = none\n");
        add_turn(&turns, "Use xyzzyplugh");
        daybook_ok("sync", "init", home_path("shared"), "--device", "one");
        daybook_ok("sync");
        write_file(turns.path, cuts_lines ? turns.text : replaced(read_file(turns.path), "xyzzyplugh", "nothing"));
        daybook_ok("sync");
        daybook_ok("archive", "drop", "1111", cuts_lines ? "earlier" : "1", "--yes");
        daybook_ok("sync");
        assert_nowhere("xyzzyplugh");
    }
}

/* Of a long log, only samples are compared when it grows. */
static void a_long_log_scrubbed_to_the_same_length_is_read_again(void **state)
{
    (void)state;
    enum {
        OUTPUT_BYTES = 3 * 1024 * 1024
    };
    struct buf output = {0};
    buf_repeat(&output, "0123456\n", OUTPUT_BYTES / 8);
    const char *bulk = arena_take(test_arena(), &output);
    for (int is_replaced = 0; is_replaced < 2; is_replaced++) {
        struct three_turns turns = write_three_turns(LOG_CLAUDE, is_replaced ? "replaced" : "overwritten");
        add_turn(&turns, "Use xyzzyplugh");
        log_shell(turns.log, "seq", bulk, 0);
        assert_true(log_flush(turns.log, NULL));
        refresh();
        const char *scrubbed = replaced(read_file(turns.path), "xyzzyplugh", "XXXXXXXXXX");
        write_file(is_replaced ? "new" : turns.path, scrubbed);
        if (is_replaced) {
            assert_int_equal(rename(home_path("new"), turns.path), 0);
            add_turn(&turns, "Go on");
        }
        assert_sql("Use XXXXXXXXXX", "SELECT user_message FROM turns WHERE turn_index = 3");
        daybook_ok("archive", "drop", ID, "--yes");
        assert_nowhere("xyzzyplugh");
    }
}

static void the_files_of_a_commit_outlast_its_worktree_and_the_cache(void **state)
{
    (void)state;
    static const char WORKTREE[] = "shop/.claude/worktrees/fix";
    git_ok(NULL, "init", "-q", "shop");
    git_ok("shop", "commit", "-q", "--allow-empty", "-m", "Start");
    git_ok("shop", "worktree", "add", "-q", "-b", "fix", home_path(WORKTREE));
    write_file(format("%s/made.txt", WORKTREE), "made\n");
    git_ok(WORKTREE, "add", "made.txt");
    const char *output = git_ok(WORKTREE, "commit", "-m", "Make it");
    struct log_writer *log = log_begin(getenv("HOME"), &(struct log_start){LOG_CLAUDE, ID, .cwd = home_path(WORKTREE)});
    log_prompt(log, "Commit");
    log_shell(log, "git commit -m 'Make it'", output, 0);
    assert_true(log_end(log, NULL));
    refresh();
    assert_contains(read_file(ARCHIVED), "/fix/made.txt");
    git_ok("shop", "worktree", "remove", home_path(WORKTREE));
    remove_path(".cache");
    refresh();
    assert_contains(read_file(ARCHIVED), "/fix/made.txt");
}

static void a_turn_that_was_deleted_on_purpose_can_be_dropped(void **state)
{
    (void)state;
    struct three_turns turns = write_three_turns(LOG_CLAUDE, "home");
    add_turn(&turns, "Use xyzzyplugh");
    daybook_ok("sync", "init", home_path("shared"), "--device", "one");
    daybook_ok("sync");
    write_file(turns.path, turns.text);
    assert_int_equal(json_int(cJSON_GetArrayItem(daybook_json("archive", "--json"), 0), "turns_only_here", 0), 1);
    daybook_ok("archive", "drop", ID, "earlier", "--yes");
    daybook_ok("sync");
    assert_nowhere("xyzzyplugh");
    write_bytes(turns.path, turns.text, turns.ends[0]);
    assert_sql("Turn 0\nTurn 1\nTurn 2", PROMPTS);
}

static void a_reply_that_lost_its_prompt_goes_with_the_dropped_turn_until_the_log_is_mended(void **state)
{
    (void)state;
    struct log_writer *log = log_begin(getenv("HOME"), &(struct log_start){LOG_CLAUDE, ID, .cwd = "/src"});
    const char *path = format("%s", log_path(log));
    log_prompt(log, "Ask");
    log_reply(log, "Use xyzzyplugh");
    assert_true(log_end(log, NULL));
    refresh();
    const char *edited = replaced(read_file(path), "xyzzyplugh", "nothing");
    write_file(path, replaced(read_file(path), "\"Ask\"", "spoiled"));
    refresh();
    write_file(path, replaced(edited, "\"Ask\"", "spoiled"));
    assert_sql("Ask|Use xyzzyplugh\n\nUse nothing", "SELECT user_message, assistant_response FROM turns");
    daybook_ok("archive", "drop", ID, "earlier", "--yes");
    assert_sql("0", "SELECT count(*) FROM turns");
    assert_nowhere("xyzzyplugh");
    write_file(path, edited);
    assert_sql("Ask|Use nothing", "SELECT user_message, assistant_response FROM turns");
}

static void what_is_dropped_leaves_the_sync_folder_while_its_session_is_held_back(void **state)
{
    (void)state;
    for (const char *const *copy = ARGS("1", "earlier"); *copy; copy++) {
        struct three_turns turns = write_three_turns(LOG_CLAUDE, *copy);
        const char *sent = home_path("shared/one/sessions/" ID ".jsonl");
        add_turn(&turns, "Use xyzzyplugh");
        daybook_ok("sync", "init", home_path("shared"), "--device", "one");
        daybook_ok("sync");
        append_file(".config/daybook/config.ini", "[sync]\nexclude = client/*\n");
        write_file(turns.path, **copy == '1' ? replaced(read_file(turns.path), "xyzzyplugh", "nothing") : turns.text);
        assert_contains(daybook_ok("sync"), "0 withdrawn, 0 unchanged, 1 held back");
        daybook_ok("archive", "drop", ID, *copy, "--yes");
        daybook_ok("sync", "--dry-run");
        assert_true(file_exists(sent));
        assert_contains(daybook_ok("sync"), "1 withdrawn");
        assert_nowhere("xyzzyplugh");

        write_file(".config/daybook/config.ini", "");
        daybook_ok("sync");
        write_file(".config/daybook/config.ini", "[sync]\nexclude = client/*\n");
        assert_contains(daybook_ok("sync"), "0 withdrawn, 0 unchanged, 1 held back");
        assert_contains(read_file(sent), "Turn 2");
    }
}

static void what_only_a_withdrawn_file_had_and_was_not_dropped_is_kept(void **state)
{
    (void)state;
    struct three_turns turns = write_three_turns(LOG_CODEX, "home");
    daybook_ok("sync", "init", home_path("shared"), "--device", "one");
    daybook_ok("sync");
    const char *scrubbed = replaced(turns.text, "Turn 0", "Edit 0");
    write_file(turns.path, scrubbed);
    daybook_ok("archive", "drop", ID, "--yes");
    write_file(".config/daybook/config.ini", "[history]\narchive = none\n[sync]\nexclude = client/*\n");
    remove_path(ARCHIVED);
    remove_path(".cache");
    write_bytes(turns.path, scrubbed, turns.ends[1]);
    assert_contains(daybook_ok("sync"), "1 withdrawn");
    assert_sql("Edit 0\nTurn 1\nTurn 2", PROMPTS);
}

static void an_exclusion_keeps_the_copies_and_only_hiding_deletes_them(void **state)
{
    (void)state;
    struct three_turns turns = write_three_turns(LOG_CLAUDE, "home");
    add_turn(&turns, "Use xyzzyplugh");
    refresh();
    write_file(turns.path, turns.text);
    refresh();
    append_file(".config/daybook/config.ini", "exclude = /src\n");
    struct run run = daybook("archive", "drop", "1111", "earlier", "--yes");
    assert_int_equal(run.status, 1);
    assert_contains(run.errors, "daybook hide " ID);
    assert_contains(read_file(ARCHIVE "/earlier/" ID ".jsonl"), "xyzzyplugh");
    assert_int_equal(daybook("hide", ID).status, 2);
    daybook_ok("hide", ID, "--yes");
    assert_nowhere("xyzzyplugh");
}

static void dropping_part_of_a_turn_leaves_the_rest_of_it_safe(void **state)
{
    (void)state;
    struct three_turns turns = write_three_turns(LOG_CLAUDE, "home");
    log_shell(turns.log, "echo xyzzyplugh", "", 0);
    assert_true(log_flush(turns.log, NULL));
    refresh();
    write_file(turns.path, turns.text);
    daybook_ok("archive", "drop", ID, "earlier", "--yes");
    write_bytes(turns.path, turns.text, turns.ends[0]);
    assert_sql("Turn 0\nTurn 1\nTurn 2", PROMPTS);
    assert_nowhere("xyzzyplugh");
}

static void a_later_import_takes_nothing_from_the_sessions_heading(void **state)
{
    (void)state;
    struct three_turns turns = write_three_turns(LOG_CLAUDE, "home");
    const char *heading = "SELECT cwd, created_at FROM sessions", *before = sql("%s", heading);
    remove_path(turns.path);
    write_file("later.jsonl",
               quoted("{'type':'session','daybook':1,'id':'" ID "','source':'claude-code','branch':'next',"
                      "'created_at':'2036-01-01T09:00:00.000Z','updated_at':'2036-01-01T09:00:00.000Z','whole':true}\n"
                      "{'type':'turn','turn':0,'time':'2036-01-01T09:00:00.000Z','prompt':'Later'}\n"
                      "{'type':'end'}\n"));
    assert_contains(daybook_ok("import", home_path("later.jsonl")), "1 updated");
    assert_sql(before, "%s", heading);
    assert_sql("next", "SELECT branch FROM sessions");
}

static void restoring_swaps_the_words_and_hiding_deletes_both(void **state)
{
    (void)state;
    for (int has_log = 0; has_log < 2; has_log++) {
        struct three_turns turns = write_three_turns(LOG_CLAUDE, has_log ? "with" : "without");
        refresh();
        write_file(turns.path, replaced(turns.text, "Turn 1", "Edited"));
        refresh();
        if (!has_log)
            remove_path(turns.path);
        daybook_ok("archive", "restore", ID);
        assert_sql("Turn 0\nTurn 1\nTurn 2", PROMPTS);
        assert_index_is_fresh();
        assert_string_equal(kept_copies(), "earlier 2");
        daybook_ok("archive", "restore", ID, "2");
        assert_sql("Turn 0\nEdited\nTurn 2", PROMPTS);
        assert_int_equal(daybook("hide", ID).status, 2);
        daybook_ok("hide", ID, "--yes");
        assert_string_equal(run_program(NULL, NULL, ARGS("grep", "-rl", "Turn", home_path(ARCHIVE))).out, "");
    }
}

static void an_import_that_went_another_way_is_joined(void **state)
{
    (void)state;
    struct three_turns there = write_three_turns(LOG_CLAUDE, "there");
    log_wait(there.log, 60000);
    add_turn(&there, "There");
    const char *file = home_path("../there.jsonl");
    daybook_ok("export", "--output", file);
    for (int has_log = 0; has_log < 2; has_log++) {
        struct three_turns here = write_three_turns(LOG_CLAUDE, has_log ? "with" : "without");
        add_turn(&here, "Here");
        refresh();
        if (!has_log)
            remove_path(here.path);
        assert_contains(daybook_ok("import", file), "1 updated");
        assert_sql("Turn 0\nTurn 1\nTurn 2\nHere\nThere", PROMPTS);
        assert_contains(daybook_ok("import", file), "1 already here");
        assert_sql("5", "SELECT count(*) FROM usage");
    }
}

static void a_masked_export_is_no_other_copy(void **state)
{
    (void)state;
    struct three_turns turns = write_three_turns(LOG_CLAUDE, "home");
    add_turn(&turns, "Use " FAKE_TOKEN " for it");
    daybook_ok("export", "--output", home_path("masked.jsonl"));
    assert_contains(daybook_ok("import", home_path("masked.jsonl")), "1 already here");
    assert_string_equal(kept_copies(), "");
}

static void the_sync_folder_gives_back_what_only_it_has(void **state)
{
    (void)state;
    struct three_turns turns = write_three_turns(LOG_CODEX, "home");
    write_file(".config/daybook/config.ini", "[history]\narchive = none\n");
    daybook_ok("sync", "init", home_path("shared"), "--device", "one");
    daybook_ok("sync");
    write_bytes(turns.path, turns.text, turns.ends[0]);
    assert_sql("Turn 0", PROMPTS);
    assert_contains(daybook("sync").errors, "joined");
    assert_contains(read_file("shared/one/sessions/" ID ".jsonl"), "Turn 2");
    assert_sql("Turn 0\nTurn 1\nTurn 2", PROMPTS);
}

static void turns_that_copilot_erased_and_said_so_stay_gone(void **state)
{
    (void)state;
    struct three_turns turns = write_three_turns(LOG_COPILOT, "home");
    refresh();
    write_bytes(turns.path, turns.text, turns.ends[0]);
    append_file(turns.path, quoted("{'type':'session.info','data':{'infoType':'rewind'},'id':'r',"
                                   "'timestamp':'2026-12-25T13:00:00.000Z'}\n"));
    assert_sql("Turn 0", PROMPTS);
    assert_string_equal(kept_copies(), "");
}

static void a_request_that_vs_code_undid_stays_gone(void **state)
{
    (void)state;
    static const char CHAT[] = ".config/Code/User/workspaceStorage/w/chatSessions/" ID ".jsonl";
    write_file(".config/daybook/config.ini", "[history]\narchive = vscode\n");
    write_file(CHAT, quoted("{'kind':0,'v':{'sessionId':'" ID "','requests':["
                            "{'requestId':'a','timestamp':1790000000000,'message':{'text':'Kept'}},"
                            "{'requestId':'b','timestamp':1790000060000,'message':{'text':'Undone'}}]}}\n"));
    assert_sql("Kept\nUndone", PROMPTS);
    append_file(CHAT, quoted("{'kind':2,'k':['requests'],'i':1}\n"));
    assert_sql("Kept", PROMPTS);
    assert_string_equal(kept_copies(), "");
}

static void a_side_file_that_lost_lines_is_not_the_same_log(void **state)
{
    (void)state;
    struct provenance held = {.log = {3, 7}, .roles = 3, .side_lines = 2}, next = held;
    assert_false(judge_is_same_log(&held, &next));
    next.log_path = "log.jsonl";
    assert_true(judge_is_same_log(&held, &next));
    next.side_lines = 1;
    assert_false(judge_is_same_log(&held, &next));
    next.side_lines = 2;
    next.roles = 1;
    assert_false(judge_is_same_log(&held, &next));
}

/* The archive's file is made to say what a worse reader would have: another prompt, and a turn that is none. */
static void a_better_reader_sets_nothing_aside(void **state)
{
    (void)state;
    static const char NO_TURN_AT_ALL[] =
        "{'type':'turn','turn':3,'time':'2026-12-25T12:00:09.500Z','prompt':'<notification>'}\n{'type':'claims'";
    for (int names_its_log = 0; names_its_log < 2; names_its_log++) {
        write_three_turns(LOG_CLAUDE, names_its_log ? "new" : "released");
        refresh();
        const char *worse = replaced(read_file(ARCHIVED), "\"Turn 1\"", "\"<wrapped>Turn one\"");
        const char *claims = strstr(worse, "{\"type\":\"claims\"");
        worse = format("%.*s%s%s", (int)(claims - worse), worse, quoted(NO_TURN_AT_ALL),
                       claims + strlen("{\"type\":\"claims\""));
        write_file(ARCHIVED, names_its_log ? worse : replaced(worse, "\"provenance\"", "\"unknown\""));
        remove_path(".cache");
        assert_sql("Turn 0\nTurn 1\nTurn 2", PROMPTS);
        assert_string_equal(kept_copies(), "");
        assert_lacks(read_file(ARCHIVED), "wrapped");
    }
}

static void a_released_file_with_more_than_the_log_is_still_joined(void **state)
{
    (void)state;
    struct three_turns turns = write_three_turns(LOG_CLAUDE, "home");
    refresh();
    write_file(ARCHIVED, replaced(read_file(ARCHIVED), "\"provenance\"", "\"unknown\""));
    write_bytes(turns.path, turns.text, turns.ends[1]);
    remove_path(".cache");
    assert_sql("Turn 0\nTurn 1\nTurn 2", PROMPTS);
}

static void a_cut_file_does_not_pass_for_an_older_readers(void **state)
{
    (void)state;
    for (int has_cache = 0; has_cache < 2; has_cache++) {
        struct three_turns turns = write_three_turns(LOG_CLAUDE, has_cache ? "with" : "without");
        refresh();
        const char *whole = read_file(ARCHIVED);
        write_bytes(ARCHIVED, whole, (size_t)(strstr(whole, "{\"type\":\"provenance\"") - whole));
        write_file(turns.path, replaced(turns.text, "Turn 1", "Edited"));
        if (!has_cache)
            remove_path(".cache");
        assert_string_equal(kept_copies(), "1");
    }
}

static void any_one_line_of_an_only_copy_costs_that_line_and_the_index_gives_it_back(void **state)
{
    (void)state;
    struct three_turns turns = write_three_turns(LOG_CLAUDE, "home");
    refresh();
    remove_path(turns.path);
    const char *calls = describe_calls(ID), *whole = read_file(ARCHIVED), *rest = whole, *line;
    for (size_t length; text_next_line(&rest, &line, &length);) {
        const char *damaged = format("%.*sX%s", (int)(line - whole), whole, line + 1);
        write_file(ARCHIVED, damaged);
        assert_sql("Turn 0\nTurn 1\nTurn 2", PROMPTS);
        assert_string_equal(describe_calls(ID), calls);
        assert_lacks(read_file(ARCHIVED), "X\"type\"");

        write_file(ARCHIVED, damaged);
        remove_path(".cache");
        bool is_turn = text_starts_with(line, "{\"type\":\"turn\"");
        assert_sql(is_turn ? "2|claude-code" : "3|claude-code", "SELECT count(*), source FROM turns, sessions");
        write_file(ARCHIVED, whole);
        remove_path(".cache");
        refresh();
    }
    assert_string_equal(kept_copies(), "");
}

static void a_session_stays_in_the_index_until_the_archive_can_take_it(void **state)
{
    (void)state;
    struct three_turns turns = write_three_turns(LOG_CLAUDE, "home");
    write_file(ARCHIVE, "in the folder's way");
    refresh();
    remove_path(turns.path);
    assert_contains(daybook("sessions").errors, "only the index has");
    assert_int_equal(daybook("reindex", "--force").status, 1);
    remove_path(ARCHIVE);
    daybook_ok("reindex", "--force");
    remove_path(".cache");
    assert_sql("Turn 0\nTurn 1\nTurn 2", PROMPTS);
}

static void a_file_of_a_newer_format_is_not_replaced(void **state)
{
    (void)state;
    write_three_turns(LOG_CLAUDE, "home");
    const char *newer = quoted("{'type':'session','daybook':2,'id':'" ID "','source':'claude-code'}\n");
    write_file(ARCHIVED, newer);
    assert_contains(daybook("reindex").errors, "newer daybook");
    assert_string_equal(read_file(ARCHIVED), newer);
}

static void doctor_finds_a_flipped_bit_in_the_index(void **state)
{
    (void)state;
    write_three_turns(LOG_CLAUDE, "home");
    refresh();
    struct buf index = {0};
    assert_true(file_read(home_path(".cache/daybook/index.db"), SIZE_MAX / 2, &index, NULL));
    size_t flipped = 0;
    for (size_t at = 0; at + strlen("Turn 2") < index.length; at++)
        if (memcmp(index.data + at, "Turn 2", strlen("Turn 2")) == 0) {
            index.data[at] ^= 1;
            flipped++;
        }
    assert_true(flipped > 0);
    write_bytes(".cache/daybook/index.db", index.data, index.length);
    assert_contains(daybook_ok("show", ID), "Turn 2");
    remove_path(".cache");
    write_bytes(".cache/daybook/index.db", index.data, index.length);
    buf_release(&index);
    assert_contains(daybook("doctor").errors, "the index was damaged");
    assert_string_equal(daybook("doctor").errors, "");
}

/* SQLite keeps a rollback journal for the moment in which a new file is turned to write-ahead logging. */
static void an_index_whose_creation_was_killed_is_made_again(void **state)
{
    (void)state;
    write_three_turns(LOG_CLAUDE, "home");
    sqlite3 *db = db_open(home_path("index.db"), SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, NULL);
    assert_true(db_exec(db, "PRAGMA synchronous = OFF; CREATE TABLE t (x); BEGIN; INSERT INTO t VALUES (1)", NULL));
    assert_true(folder_make(home_path(".cache/daybook"), NULL));
    succeed(run_program(NULL, NULL,
                        ARGS("cp", home_path("index.db"), home_path("index.db-journal"), home_path(".cache/daybook"))));
    sqlite3_close(db);
    assert_sql("Turn 0\nTurn 1\nTurn 2", PROMPTS);
}

static void check_whole_state(void *context, const struct refresh_progress *progress)
{
    (void)progress;
    struct session_list sessions = {0};
    assert_true(query_sessions(context, &(struct filter){0}, &sessions, NULL));
    assert_int_equal(sessions.count, MANY_SESSIONS);
    session_list_release(&sessions);
}

static void a_reader_sees_all_sessions_throughout_a_rebuild(void **state)
{
    (void)state;
    for (int i = 0; i < MANY_SESSIONS; i++)
        write_editing_session(LOG_CLAUDE, format("s%d", i), "shop", "Work");
    struct refresh_options options = {.force = true, .on_progress = check_whole_state, .context = test_query()};
    struct error err;
    require(index_refresh(test_settings(), &options, NULL, &err), &err);
}

static void export_writes_over_no_agents_file_and_none_of_ours(void **state)
{
    (void)state;
    struct three_turns turns = write_three_turns(LOG_CLAUDE, "home");
    assert_int_equal(symlink(turns.path, home_path("soft")), 0);
    assert_int_equal(link(turns.path, home_path("hard")), 0);
    assert_int_equal(symlink(home_path(".claude/projects/new.jsonl"), home_path("dangling")), 0);
    daybook_ok("sync", "init", home_path("shared"), "--device", "one");
    const char *archived = ARCHIVED;
    const char *const paths[] = {
        turns.path, "soft", "hard", "dangling", ".claude/settings.json", archived, "shared/one/device.json"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        struct run run = daybook("export", "--output", paths[i]);
        assert_int_equal(run.status, 2);
        assert_contains(run.errors, "own files");
    }
    assert_string_equal(read_file(turns.path), turns.text);
    daybook_ok("export", "--output", "shared/notes.md");
    daybook_ok("export", "--output", "shared/notes.md");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(a_log_cut_anywhere_reads_as_it_did_whatever_became_of_the_cache),
        HOME_TEST(a_joined_log_grows_by_appending),
        HOME_TEST(a_log_begun_anew_in_the_middle_of_a_turn_adds_to_that),
        HOME_TEST(a_scrubbed_log_is_shown_and_its_old_copy_can_be_dropped_everywhere),
        HOME_TEST(with_no_copy_to_drop_a_forced_reindex_erases_what_was_scrubbed),
        HOME_TEST(a_session_that_is_only_synced_has_its_copy_to_drop_after_a_sync),
        HOME_TEST(a_long_log_scrubbed_to_the_same_length_is_read_again),
        HOME_TEST(the_files_of_a_commit_outlast_its_worktree_and_the_cache),
        HOME_TEST(a_turn_that_was_deleted_on_purpose_can_be_dropped),
        HOME_TEST(a_reply_that_lost_its_prompt_goes_with_the_dropped_turn_until_the_log_is_mended),
        HOME_TEST(what_is_dropped_leaves_the_sync_folder_while_its_session_is_held_back),
        HOME_TEST(what_only_a_withdrawn_file_had_and_was_not_dropped_is_kept),
        HOME_TEST(an_exclusion_keeps_the_copies_and_only_hiding_deletes_them),
        HOME_TEST(dropping_part_of_a_turn_leaves_the_rest_of_it_safe),
        HOME_TEST(a_later_import_takes_nothing_from_the_sessions_heading),
        HOME_TEST(restoring_swaps_the_words_and_hiding_deletes_both),
        HOME_TEST(an_import_that_went_another_way_is_joined),
        HOME_TEST(a_masked_export_is_no_other_copy),
        HOME_TEST(the_sync_folder_gives_back_what_only_it_has),
        HOME_TEST(turns_that_copilot_erased_and_said_so_stay_gone),
        HOME_TEST(a_request_that_vs_code_undid_stays_gone),
        HOME_TEST(a_side_file_that_lost_lines_is_not_the_same_log),
        HOME_TEST(a_better_reader_sets_nothing_aside),
        HOME_TEST(a_released_file_with_more_than_the_log_is_still_joined),
        HOME_TEST(a_cut_file_does_not_pass_for_an_older_readers),
        HOME_TEST(any_one_line_of_an_only_copy_costs_that_line_and_the_index_gives_it_back),
        HOME_TEST(a_session_stays_in_the_index_until_the_archive_can_take_it),
        HOME_TEST(a_file_of_a_newer_format_is_not_replaced),
        HOME_TEST(doctor_finds_a_flipped_bit_in_the_index),
        HOME_TEST(an_index_whose_creation_was_killed_is_made_again),
        HOME_TEST(a_reader_sees_all_sessions_throughout_a_rebuild),
        HOME_TEST(export_writes_over_no_agents_file_and_none_of_ours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
