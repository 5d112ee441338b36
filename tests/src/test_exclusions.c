/* What sync does when it cannot tell whether a session is excluded, and what a git that hangs costs. */
#include "store/util/file.h"
#include "tests/support/exchange_support.h"

#include <string.h>

#define CONFIG ".config/daybook/config.ini"
#define SENT(id) file_exists("shared/laptop/sessions/" id ".jsonl")

static void make_checkout(const char *folder, const char *repository)
{
    git_ok(NULL, "init", "-q", folder);
    git_ok(folder, "remote", "add", "origin", format("https://example.invalid/%s.git", repository));
}

/* Claude Code records no repository. */
static void work_in(const char *folder, const char *id)
{
    struct log_writer *log = log_begin(getenv("HOME"), &(struct log_start){LOG_CLAUDE, id, .cwd = home_path(folder)});
    add_editing_turn(log, "Some work");
    assert_true(log_end(log, NULL));
}

static void join(const char *config)
{
    write_file(CONFIG, config);
    daybook_ok("sync", "init", home_path("shared"), "--device", "laptop");
}

static void a_folders_repository_outlasts_the_checkout_and_the_cache(void **state)
{
    (void)state;
    make_checkout("secret", "client/secret");
    make_checkout("shop", "acme/shop");
    write_file("plain/notes.txt", "");
    work_in("secret", "secret");
    work_in("shop", "shop");
    work_in("plain", "plain");
    daybook_ok("reindex");
    for (const char *const *gone = ARGS("secret", "shop", "plain", ".cache"); *gone; gone++)
        remove_path(*gone);
    join("[sync]\nexclude = client/*\n");
    struct run run = daybook("sync");
    assert_contains(succeed(run), "2 sessions sent, 0 withdrawn, 0 unchanged, 1 held back");
    assert_string_equal(run.errors, "");
    assert_false(SENT("secret"));
    write_file(CONFIG, "[history]\nexclude = client/*\n");
    assert_sql("plain|NULL\nshop|acme/shop", "SELECT id, repository FROM sessions ORDER BY id");
}

static void what_the_first_releases_index_knew_of_a_folder_is_kept(void **state)
{
    (void)state;
    work_in("gone", "old");
    assert_true(folder_make(".cache/daybook", NULL));
    run_sqlite(
        ".cache/daybook/index.db",
        format("CREATE TABLE folder (path, git_root, repository); INSERT INTO folder VALUES ('%s', '%s', 'acme/shop')",
               home_path("gone"), home_path("gone")));
    assert_sql("acme/shop", "SELECT repository FROM sessions");
}

static void a_folder_that_became_something_else_stays_excluded(void **state)
{
    (void)state;
    make_checkout("work", "client/secret");
    work_in("work", "secret");
    join("[sync]\nexclude = client/*\n");
    daybook_ok("sync");
    remove_path("work/.git");
    remove_path(".cache");
    daybook_ok("sync", "--release");
    make_checkout("work", "acme/shop");
    daybook_ok("reindex", "--force");
    daybook_ok("sync", "--release", "secret");
    assert_false(SENT("secret"));
}

static void what_cannot_be_told_waits_until_it_is_released(void **state)
{
    (void)state;
    work_in("gone", "unknown");
    work_in("shop/.claude/worktrees/fix", "guessed");
    daybook_ok("note", "unknown", "About a client");
    join("[sync]\nexclude = client/*\n");
    struct run run = daybook("sync");
    assert_contains(succeed(run), "0 sessions sent, 0 withdrawn, 0 unchanged, 2 held back");
    assert_contains(run.errors, format("in %s: its repository cannot be told", home_path("gone")));
    assert_contains(run.errors, "its repository is only a guess");
    assert_contains(run.errors, "sync --release ID");
    assert_false(file_exists("shared/laptop/marks.jsonl"));
    daybook_ok("sync", "--release", "--dry-run");
    assert_contains(daybook_ok("sync", "--release", "unknown"), "1 session sent");
    assert_contains(read_file("shared/laptop/marks.jsonl"), "About a client");
    remove_path(".cache");
    assert_contains(daybook_ok("sync"), "1 unchanged, 1 held back");
    assert_contains(daybook_ok("sync", "--release"), "1 session sent");
}

static void a_glob_of_folders_needs_no_repository(void **state)
{
    (void)state;
    work_in("gone", "unknown");
    join("[sync]\nexclude = ~/contracts\n");
    assert_contains(daybook_ok("sync"), "1 session sent");
}

static void holding_back_withdraws_nothing_and_adds_nothing(void **state)
{
    (void)state;
    work_in("gone", "unknown");
    daybook_ok("note", "unknown", "Before");
    daybook_ok("note", "unknown", "Key " FAKE_TOKEN);
    join("[privacy]\nmask = false\n");
    daybook_ok("sync");
    write_file(CONFIG, "[sync]\nexclude = client/*\n");
    daybook_ok("note", "unknown", "After");
    assert_contains(daybook_ok("sync"), "0 withdrawn, 0 unchanged, 1 held back");
    assert_true(SENT("unknown"));
    const char *marks = read_file("shared/laptop/marks.jsonl");
    assert_contains(marks, "Before");
    assert_contains(marks, "Key [masked]");
    assert_lacks(marks, "After");
}

static void a_conflict_copy_is_no_session_but_leaves_with_its_original(void **state)
{
    (void)state;
    const char *conflict = "shared/laptop/sessions/one.sync-conflict-20261225-120000-ABCDEFG.jsonl";
    write_editing_session(LOG_COPILOT, "one", "acme/shop", "First");
    join("");
    daybook_ok("sync");
    write_file(conflict, read_file("shared/laptop/sessions/one.jsonl"));
    assert_lacks(daybook_ok("sync"), "no longer on this machine");
    daybook_ok("hide", "one");
    daybook_ok("sync");
    assert_false(file_exists(conflict));
}

static void a_session_that_moved_into_an_excluded_repository_stays_out(void **state)
{
    (void)state;
    make_checkout("secret", "client/secret");
    make_checkout("shop", "acme/shop");
    make_checkout("blog", "acme/blog");
    for (const char *const *to = ARGS("secret", "blog", "gone", "shop/gone"); *to; to++) {
        const char *id = format("to-%s", strchr(*to, '/') ? "subfolder" : *to);
        struct log_writer *log =
            log_begin(getenv("HOME"), &(struct log_start){LOG_CLAUDE, id, .cwd = home_path("shop")});
        const char *path = format("%s", log_path(log));
        add_editing_turn(log, "Some work");
        assert_true(log_end(log, NULL));
        append_file(path, format("{\"type\":\"relocated\",\"relocatedCwd\":\"%s\"}\n", home_path(*to)));
    }
    join("[sync]\nexclude = client/*\n");
    assert_contains(daybook("sync").errors, "a folder whose repository cannot be told");
    assert_false(SENT("to-secret"));
    assert_false(SENT("to-gone"));
    assert_true(SENT("to-blog"));
    assert_true(SENT("to-subfolder"));
    write_file(CONFIG, "[history]\nexclude = client/*\n");
    assert_sql("to-blog\nto-gone\nto-subfolder", "SELECT id FROM sessions ORDER BY id");
}

/* A session that begins and ends in ~/shop, with these lines in between. Gives its log's path. */
static const char *work_with_detour(enum log_client client, const char *id, const char *lines)
{
    struct log_writer *log = log_begin(getenv("HOME"), &(struct log_start){client, id, .cwd = home_path("shop")});
    const char *path = format("%s", log_path(log));
    add_editing_turn(log, "Some work");
    assert_true(log_flush(log, NULL));
    append_file(path, quoted(lines));
    add_editing_turn(log, "More work");
    assert_true(log_end(log, NULL));
    return path;
}

static const char *there_and_back(const char *before, const char *folder, const char *after)
{
    return format("%s'%s'%s\n%s'%s'%s\n", before, home_path(folder), after, before, home_path("shop"), after);
}

static const char *shell_in(const char *folder)
{
    return format("{'type':'user','uuid':'%s','cwd':'%s','message':{'role':'user','content':'A detour'}}\n", folder,
                  home_path(folder));
}

static void every_folder_that_a_session_worked_in_counts(void **state)
{
    (void)state;
    make_checkout("secret", "client/secret");
    make_checkout("shop", "acme/shop");
    make_checkout("blog", "acme/blog");
    work_with_detour(LOG_CLAUDE, "moved", there_and_back("{'type':'relocated','relocatedCwd':", "secret", "}"));
    work_with_detour(LOG_CLAUDE, "shell", shell_in("secret"));
    work_with_detour(LOG_CODEX, "turn", there_and_back("{'type':'turn_context','payload':{'cwd':", "secret", "}}"));
    work_with_detour(LOG_CODEX, "call",
                     "{'type':'response_item','payload':{'type':'function_call','name':'exec_command','call_id':'c',"
                     "'arguments':'{\\'cmd\\':\\'ls\\',\\'workdir\\':\\'../secret\\'}'}}\n");
    work_with_detour(LOG_COPILOT, "context",
                     there_and_back("{'type':'session.context_changed','data':{'cwd':", "secret", "}}"));
    work_with_detour(LOG_CLAUDE, "harmless", format("%s%s", shell_in("blog"), shell_in("shop/gone")));
    for (const char *const *glob = ARGS("client/*", "~/secret"); *glob; glob++) {
        join(format("[sync]\nexclude = %s\n", *glob));
        struct run run = daybook("sync");
        assert_contains(succeed(run), "5 held back");
        assert_string_equal(run.errors, "");
        assert_true(SENT("harmless"));
        write_file(CONFIG, format("[history]\nexclude = %s\n", *glob));
        assert_sql("harmless", "SELECT id FROM sessions");
    }
}

static void a_checkout_inside_the_sessions_own_is_another(void **state)
{
    (void)state;
    make_checkout("shop", "acme/shop");
    make_checkout("shop/vendor", "client/secret");
    write_file("shop/vendor/src/main.c", "");
    work_with_detour(LOG_CLAUDE, "nested", shell_in("shop/vendor/src"));
    join("[sync]\nexclude = client/*\n");
    assert_contains(daybook_ok("sync"), "0 sessions sent");
}

static void a_visited_folder_that_is_gone_goes_by_what_is_left_of_its_checkout(void **state)
{
    (void)state;
    make_checkout("shop", "acme/shop");
    make_checkout("blog", "acme/blog");
    make_checkout("secret", "client/secret");
    make_checkout("shop/vendor", "client/vendor");
    make_checkout("deleted", "client/deleted");
    write_file("deleted/src/main.c", "");
    work_in("deleted/src", "witness");
    daybook_ok("reindex");
    remove_path("deleted");
    int count = 0;
    for (const char *const *gone = ARGS("secret/tmp/deep", "secret/.claude/worktrees/fix", "secret.worktrees/fix",
                                        "shop/vendor/tmp", "deleted/tmp", "conductor/workspaces/ledger/fix");
         *gone; gone++)
        work_with_detour(LOG_CLAUDE, format("gone%d", count++), format("%s%s", shell_in(*gone), shell_in("shop")));
    work_with_detour(LOG_CLAUDE, "harmless", format("%s%s", shell_in("blog/tmp"), shell_in("blog.worktrees/fix")));
    write_file(CONFIG, "[history]\nexclude = client/*, ledger\n");
    assert_sql("harmless", "SELECT id FROM sessions");
    while (count--)
        assert_false(file_exists(format(".local/share/daybook/archive/gone%d.jsonl", count)));
}

static void a_folder_counts_after_the_log_has_lost_it(void **state)
{
    (void)state;
    make_checkout("secret", "client/secret");
    make_checkout("shop", "acme/shop");
    const char *cut = work_with_detour(LOG_CLAUDE, "cut", shell_in("secret"));
    const char *deleted = work_with_detour(LOG_CLAUDE, "deleted", shell_in("secret"));
    daybook_ok("reindex");
    for (const char *const *gone = ARGS(cut, deleted, "secret", ".cache"); *gone; gone++)
        remove_path(*gone);
    work_in("shop", "cut");
    join("[sync]\nexclude = client/*\n");
    assert_contains(daybook_ok("sync"), "0 sessions sent, 0 withdrawn, 0 unchanged, 2 held back");
}

/* The last of them is in ~/secret. Gives its log's path. */
static const char *work_in_too_many_folders(void)
{
    const char *lines = "";
    for (int i = 0; i < 100; i++)
        lines = format("%s%s", lines, shell_in(format("shop/%0200d", i)));
    return work_with_detour(LOG_CLAUDE, "many", format("%s%s", lines, shell_in(format("secret/%0200d", 0))));
}

static void history_leaves_out_a_session_with_too_many_folders_and_says_so_once(void **state)
{
    (void)state;
    const char *path = work_in_too_many_folders();
    write_file(CONFIG, "[history]\nexclude = ~/secret\n");
    assert_contains(daybook("search", "work").errors, "session many is neither indexed nor archived");
    assert_sql("0", "SELECT count(*) FROM sessions");
    assert_false(file_exists(".local/share/daybook/archive/many.jsonl"));
    append_file(path, quoted(shell_in("shop")));
    assert_lacks(daybook("search", "work").errors, "session many");
    write_file(CONFIG, "[history]\nexclude =\n");
    assert_sql("many", "SELECT id FROM sessions");
    join("");
    daybook_ok("sync");
    write_file(CONFIG, "[history]\nexclude = ~/secret\n");
    assert_contains(daybook_ok("sync"), "0 withdrawn");
}

static void a_session_with_too_many_folders_to_keep_waits(void **state)
{
    (void)state;
    work_in_too_many_folders();
    join("[sync]\nexclude = ~/secret\n");
    assert_contains(daybook("sync").errors, "it also worked in a folder");
    assert_false(SENT("many"));
}

/* Each is the next one's parent, and only the first ran in client/secret. */
static void import_three_generations(void)
{
    const char *const *ids = ARGS("root", "child", "grandchild");
    for (int i = 0; ids[i]; i++) {
        const char *place =
            i ? format("'parent_id':'%s','repository':'acme/shop'", ids[i - 1]) : "'repository':'client/secret'";
        append_file("family.jsonl",
                    quoted(format("{'type':'session','daybook':1,'id':'%s','source':'codex',%s,'whole':true}\n"
                                  "{'type':'turn','turn':0,'time':'2026-12-01T09:00:00.000Z','prompt':'xyzzy%s'}\n"
                                  "{'type':'end'}\n",
                                  ids[i], place, ids[i])));
    }
    daybook_ok("import", "family.jsonl");
}

static void assert_only_in(const char *files, const char *text)
{
    assert_string_equal(run_program(NULL, NULL, ARGS("grep", "-rl", text, ".")).out, files);
}

static void hiding_reaches_the_subagents_of_subagents(void **state)
{
    (void)state;
    import_three_generations();
    join("");
    daybook_ok("sync");
    assert_true(SENT("grandchild"));
    daybook_ok("hide", "root", "--yes");
    daybook_ok("sync");
    daybook_ok("sync");
    assert_only_in("./family.jsonl\n", "xyzzy");
}

static void a_rebuilt_index_hides_them_too_until_unhide(void **state)
{
    (void)state;
    struct log_writer *log = log_begin(getenv("HOME"), &(struct log_start){LOG_CODEX, "root", .cwd = "/src"});
    log_prompt(log, "Delegate");
    struct log_writer *child = log_subagent_begin(log, "worker", "Delegate again", NULL);
    struct log_writer *grandchild = log_subagent_begin(child, "worker", "Use xyzzyplugh", NULL);
    const char *sent = format("shared/laptop/sessions/%s.jsonl", log_id(grandchild));
    log_subagent_end(grandchild, "Done.");
    log_subagent_end(child, "Done.");
    assert_true(log_end(log, NULL));
    join("");
    assert_contains(daybook_ok("sync"), "3 sessions sent");
    const char *as_sent = read_file(sent);
    daybook_ok("hide", "root");
    daybook_ok("sync");
    write_file(sent, as_sent); /* as the first release sent it again */
    remove_path(".cache");
    daybook_ok("sync");
    assert_false(file_exists(sent));
    assert_string_equal(run_program(NULL, NULL, ARGS("grep", "-rl", "xyzzyplugh", ".cache")).out, "");
    daybook_ok("unhide", "root");
    assert_contains(daybook_ok("sync"), "3 sessions sent");
}

static void subagents_that_ran_elsewhere_are_excluded_with_their_session(void **state)
{
    (void)state;
    import_three_generations();
    join("[history]\nexclude = client/*\n");
    assert_contains(daybook_ok("sync"), "0 sessions sent");
    assert_lacks(daybook_ok("export", "--format", "jsonl"), "xyzzy");
    write_file(CONFIG, "");
    assert_contains(daybook_ok("sync"), "3 sessions sent");
}

/* Gives its log's path. */
static const char *write_codex_subagent(const char *id, const char *parent_id, const char *prompt)
{
    const char *path = write_editing_session(LOG_CODEX, id, "acme/shop", prompt);
    const char *text = read_file(path), *payload = strstr(text, "\"payload\":{") + strlen("\"payload\":{");
    const char *source = format("'source':{'subagent':{'thread_spawn':{'parent_thread_id':'%s'}}},", parent_id);
    write_file(path, format("%.*s%s%s", (int)(payload - text), text, quoted(source), payload));
    return path;
}

/* A Codex session in client/secret, with a subagent that ran in acme/shop. The session's log is moved to ~/away. */
static const char *delegate_and_lose_the_parent(void)
{
    const char *parent = write_editing_session(LOG_CODEX, "parent", "client/secret", "Delegate");
    write_codex_subagent("child", "parent", "Use xyzzyplugh");
    write_file("away", read_file(parent));
    remove_path(parent);
    return parent;
}

static void a_subagent_waits_until_its_session_is_known(void **state)
{
    (void)state;
    for (const char *const *section = ARGS("sync", "history"); *section; section++) {
        home_switch(*section);
        const char *parent = delegate_and_lose_the_parent();
        join(format("[%s]\nexclude = client/*\n", *section));
        assert_contains(daybook("sync").errors, "the session that started it");
        assert_false(file_exists(home_path("shared/laptop/sessions/child.jsonl")));
        write_file(parent, read_file("away"));
        struct run run = daybook("sync");
        assert_contains(succeed(run), "0 sessions sent");
        assert_string_equal(run.errors, "");
    }
}

static void a_subagent_that_was_sent_leaves_once_its_session_is_known(void **state)
{
    (void)state;
    for (const char *const *section = ARGS("sync", "history"); *section; section++) {
        home_switch(*section);
        const char *parent = delegate_and_lose_the_parent();
        join(format("[%s]\nexclude = client/*\n", *section));
        assert_contains(daybook_ok("sync", "--release"), "1 session sent");
        write_file(parent, read_file("away"));
        assert_contains(daybook_ok("sync"), "1 withdrawn");
    }
}

static void a_subagent_goes_if_nothing_is_excluded_or_its_session_was_sent(void **state)
{
    (void)state;
    const char *parent = delegate_and_lose_the_parent();
    join("");
    assert_contains(daybook_ok("sync"), "1 session sent");
    write_file(parent, read_file("away"));
    assert_contains(daybook_ok("sync"), "1 session sent");
    remove_path(parent);
    write_file(CONFIG, "[sync]\nexclude = other/*\n");
    assert_string_equal(daybook("sync").errors, "");
}

static void a_subagent_without_a_log_leaves_when_its_session_enters_an_excluded_folder(void **state)
{
    (void)state;
    struct log_writer *log = log_begin(getenv("HOME"), &(struct log_start){LOG_CODEX, "root", .cwd = "/src"});
    log_prompt(log, "Delegate");
    struct log_writer *child = log_subagent_begin(log, "worker", "Work", NULL);
    const char *path = format("%s", log_path(log)), *child_path = format("%s", log_path(child));
    log_subagent_end(child, "Done.");
    assert_true(log_end(log, NULL));
    join("[sync]\nexclude = /secret\n");
    assert_contains(daybook_ok("sync"), "2 sessions sent");
    remove_path(child_path);
    daybook_ok("sync");
    append_file(path, quoted("{'type':'turn_context','payload':{'cwd':'/secret'}}\n"));
    assert_contains(daybook_ok("sync"), "2 withdrawn");
}

static void an_exclusion_reaches_subagents_at_any_depth(void **state)
{
    (void)state;
    for (int i = 0; i < 30; i++) {
        const char *place =
            i ? format("'parent_id':'s%d','repository':'acme/shop'", i - 1) : "'repository':'client/secret'";
        append_file("line.jsonl", quoted(format("{'type':'session','daybook':1,'id':'s%d','source':'codex',%s,"
                                                "'updated_at':'2026-12-01T09:%02d:00.000Z','whole':true}\n"
                                                "{'type':'turn','turn':0,'prompt':'Work'}\n{'type':'end'}\n",
                                                i, place, i)));
    }
    daybook_ok("import", "line.jsonl");
    join("");
    assert_contains(daybook_ok("sync"), "30 sessions sent");
    write_file(CONFIG, "[sync]\nexclude = client/*\n");
    assert_contains(daybook_ok("sync"), "30 withdrawn");
}

static void assert_not_in_the_cache(const char *word)
{
    assert_string_equal(run_program(NULL, NULL, ARGS("grep", "-rl", word, home_path(".cache"))).out, "");
}

static void the_words_of_a_session_leave_the_index_when_it_becomes_excluded(void **state)
{
    (void)state;
    for (const char *const *how = ARGS("glob", "rebuild", "move"); *how; how++) {
        home_switch(*how);
        const char *path = write_editing_session(LOG_CODEX, "secret", "client/secret", "Use xyzzyplugh");
        write_editing_session(LOG_CODEX, "shop", "acme/shop", "Mend the checkout");
        write_file(CONFIG, "[history]\nexclude = /contracts\n");
        assert_contains(daybook_ok("search", "xyzzyplug"), "xyzzyplugh");
        if (strcmp(*how, "move") == 0)
            append_file(path, quoted("{'type':'turn_context','payload':{'cwd':'/contracts'}}\n"));
        else
            write_file(CONFIG, "[history]\nexclude = client/*\n");
        succeed(strcmp(*how, "rebuild") == 0 ? daybook("reindex", "--force") : daybook("reindex"));
        assert_not_in_the_cache("xyzzyplugh");
        assert_contains(daybook_ok("search", "--near", "chekcout"), "Mend the checkout");
    }
}

static void a_growing_subagent_of_an_excluded_session_is_not_taken_in(void **state)
{
    (void)state;
    const char *parent = delegate_and_lose_the_parent();
    write_file(parent, read_file("away"));
    write_file(CONFIG, "[history]\nexclude = client/*\narchive = codex\n");
    daybook_ok("reindex");
    assert_not_in_the_cache("xyzzyplugh");
    const char *child = run_program(NULL, NULL, ARGS("grep", "-rl", "xyzzyplugh", ".codex")).out;
    append_file(format("%.*s", (int)strcspn(child, "\n"), child), quoted("{'type':'turn_context','payload':{}}\n"));
    daybook_ok("reindex");
    assert_false(file_exists(".local/share/daybook/archive/child.jsonl"));
    write_file(CONFIG, "");
    assert_sql("child\nparent", "SELECT id FROM sessions ORDER BY id");
}

static void assert_not_archived(const char *word)
{
    assert_string_equal(run_program(NULL, NULL, ARGS("grep", "-rl", word, home_path(".local"))).out, "");
}

static void subagents_that_are_read_with_their_excluded_session_are_not_archived(void **state)
{
    (void)state;
    write_file(CONFIG, "[history]\nexclude = client/*\narchive = codex\n");
    write_editing_session(LOG_CODEX, "secret", "client/secret", "Delegate");
    write_editing_session(LOG_CODEX, "shop", "acme/shop", "Delegate");
    for (int i = 0; i < 6; i++) {
        write_codex_subagent(format("secret%d", i), i ? format("secret%d", i - 1) : "secret", "Use xyzzyplugh");
        write_codex_subagent(format("shop%d", i), i ? format("shop%d", i - 1) : "shop", "Harmless");
    }
    daybook_ok("reindex");
    assert_not_archived("xyzzyplugh");
    for (int i = 0; i < 6; i++)
        assert_contains(read_file(format(".local/share/daybook/archive/shop%d.jsonl", i)), "Harmless");
    assert_sql("7", "SELECT count(*) FROM turns");
}

static void a_subagent_of_claude_code_is_not_archived_as_its_session_moves(void **state)
{
    (void)state;
    write_file(CONFIG, "[history]\nexclude = /contracts\n");
    struct log_writer *log = log_begin(getenv("HOME"), &(struct log_start){LOG_CLAUDE, "root", .cwd = "/src"});
    const char *path = format("%s", log_path(log));
    log_prompt(log, "Delegate");
    assert_true(log_flush(log, NULL));
    daybook_ok("reindex");
    log_subagent_end(log_subagent_begin(log, "worker", "Use xyzzyplugh", NULL), "Done.");
    assert_true(log_end(log, NULL));
    append_file(path, quoted("{'type':'relocated','relocatedCwd':'/contracts'}\n"));
    daybook_ok("reindex");
    assert_not_archived("xyzzyplugh");
}

static void what_a_subagent_adds_is_not_archived_as_a_session_further_up_moves(void **state)
{
    (void)state;
    write_file(CONFIG, "[history]\nexclude = /contracts\narchive = codex\n");
    const char *root = write_editing_session(LOG_CODEX, "root", "acme/shop", "Delegate");
    write_codex_subagent("child", "root", "Delegate again");
    const char *grandchild = write_codex_subagent("grandchild", "child", "Work");
    const char *prompt = quoted("{'type':'event_msg','payload':{'type':'user_message','message':'WORD'}}\n");
    const char *word = strstr(prompt, "WORD"), *archived = ".local/share/daybook/archive/grandchild.jsonl";
    daybook_ok("reindex");
    for (const char *const *to = ARGS("blog", "contracts"); *to; to++) {
        append_file(root, quoted(format("{'type':'turn_context','payload':{'cwd':'/%s'}}\n", *to)));
        append_file(grandchild, format("%.*sAbout %s%s", (int)(word - prompt), prompt, *to, word + strlen("WORD")));
        daybook_ok("reindex");
    }
    assert_contains(read_file(archived), "About blog");
    assert_not_archived("About contracts");
}

static void subagents_that_name_each_other_as_parents_are_still_read(void **state)
{
    (void)state;
    write_file(CONFIG, "[history]\nexclude = /contracts\narchive = codex\n");
    write_codex_subagent("one", "other", "Work");
    write_codex_subagent("other", "one", "Work");
    assert_sql("2", "SELECT count(*) FROM turns");
}

static void a_session_that_was_sent_leaves_when_it_enters_a_folder_that_history_excludes(void **state)
{
    (void)state;
    for (const char *const *glob = ARGS("~/secret", "client/*"); *glob; glob++) {
        home_switch(**glob == '~' ? "folder" : "repository");
        make_checkout(home_path("secret"), "client/secret");
        write_file("shop/notes.txt", "");
        const char *path = work_with_detour(LOG_CLAUDE, "moved", "");
        daybook_ok("note", "moved", "A remark");
        join(format("[history]\nexclude = %s\n", *glob));
        assert_contains(daybook_ok("sync"), "1 session sent");
        append_file(path, quoted(shell_in("secret")));
        assert_contains(daybook_ok("sync"), "1 withdrawn");
        assert_false(file_exists(home_path("shared/laptop/sessions/moved.jsonl")));
        assert_string_equal(run_program(NULL, NULL, ARGS("grep", "-rl", "A remark", home_path("shared"))).out, "");
    }
}

static void an_older_copy_does_not_bring_back_a_session_that_entered_an_excluded_folder(void **state)
{
    (void)state;
    for (const char *const *how = ARGS("deleted", "uncached", "restored", "unsynced", "unarchived"); *how; how++) {
        home_switch(*how);
        make_checkout(home_path("secret"), "client/secret");
        make_checkout(home_path("shop"), "acme/shop");
        const char *path = work_with_detour(LOG_CLAUDE, "moved", ""), *before = read_file(path);
        bool is_archived = strcmp(*how, "unarchived") != 0;
        join(format("[history]\nexclude = client/*\n%s", is_archived ? "" : "archive = none\n"));
        assert_contains(daybook_ok("sync"), "1 session sent");
        append_file(path, quoted(shell_in("secret")));
        daybook_ok(is_archived && strcmp(*how, "unsynced") != 0 ? "sync" : "reindex");
        remove_path(path);
        if (strcmp(*how, "uncached") == 0)
            remove_path(".cache");
        if (strcmp(*how, "restored") == 0)
            write_file(path, before);
        assert_contains(daybook_ok("sync"), "0 sessions sent");
        assert_false(file_exists(home_path("shared/laptop/sessions/moved.jsonl")));
        assert_sql("0", "SELECT count(*) FROM sessions");
        write_file(CONFIG, "[history]\nexclude = other/*\n");
        assert_contains(daybook_ok("sync"), is_archived ? "1 session sent" : "0 sessions sent");
    }
}

static void an_older_copy_does_not_bring_back_a_session_that_a_guess_excludes(void **state)
{
    (void)state;
    make_checkout("secret", "client/secret");
    const char *path = work_with_detour(LOG_CLAUDE, "moved", "");
    write_file(CONFIG, "[history]\nexclude = client/*\n");
    assert_sql("moved", "SELECT id FROM sessions");
    append_file(path, quoted(shell_in("secret/gone")));
    daybook_ok("reindex");
    remove_path(path);
    assert_sql("0", "SELECT count(*) FROM sessions");
}

static void a_repository_that_a_log_names_only_later_keeps_its_older_copy_out(void **state)
{
    (void)state;
    make_checkout("secret", "client/secret");
    write_file("shop/notes.txt", "");
    const char *path = work_with_detour(LOG_COPILOT, "moved", "");
    join("[history]\nexclude = client/*\narchive = copilot-cli\n");
    assert_contains(daybook_ok("sync"), "1 session sent");
    append_file(path, quoted(format("{'type':'session.context_changed','data':{'cwd':'%s','gitRoot':'%s',"
                                    "'repository':'client/secret'}}\n",
                                    home_path("secret"), home_path("secret"))));
    assert_contains(daybook_ok("sync"), "1 withdrawn");
    remove_path(".copilot/session-state/moved");
    assert_contains(daybook_ok("sync"), "0 sessions sent");
    write_file(CONFIG, "");
    assert_contains(daybook_ok("sync"), "1 session sent");
}

static void a_guess_that_history_excludes_withdraws_nothing(void **state)
{
    (void)state;
    work_in("shop/.claude/worktrees/fix", "guessed");
    join("");
    daybook_ok("sync");
    write_file(CONFIG, "[history]\nexclude = shop\n");
    assert_sql("0", "SELECT count(*) FROM sessions");
    assert_contains(daybook_ok("sync"), "0 withdrawn");
    assert_true(SENT("guessed"));
}

static void a_long_log_that_is_excluded_only_at_its_end_is_not_taken_in_as_it_grows(void **state)
{
    (void)state;
    struct log_writer *log = log_begin(getenv("HOME"), &(struct log_start){LOG_CODEX, "long", .cwd = "/src"});
    const char *path = format("%s", log_path(log)), *prompt = format("xyzzyplugh%*s.", 100 * 1024, "");
    const char *move = quoted("{'type':'turn_context','payload':{'cwd':'/contracts'}}\n");
    for (int i = 0; i < 60; i++) /* more than one batch */
        add_editing_turn(log, prompt);
    assert_true(log_end(log, NULL));
    append_file(path, move);
    write_file(CONFIG, "[history]\nexclude = /contracts\narchive = codex\n");
    daybook_ok("reindex");
    assert_not_in_the_cache("xyzzyplugh");
    assert_not_archived("xyzzyplugh");
    remove_path(".local/share/daybook/archive");
    append_file(path, move);
    daybook_ok("reindex");
    assert_false(file_exists(".local/share/daybook/archive"));
}

static void a_hidden_namesake_stays_hidden_when_the_other_session_is_gone(void **state)
{
    (void)state;
    write_editing_session(LOG_COPILOT, "same", "acme/shop", "First");
    struct log_writer *log = log_begin(getenv("HOME"), &(struct log_start){LOG_CLAUDE, "same", .cwd = "/src"});
    log_prompt(log, "Private");
    log_subagent_end(log_subagent_begin(log, "worker", "Private too", NULL), "Done.");
    assert_true(log_end(log, NULL));
    daybook_ok("hide", "claude-code@same");
    remove_path(".copilot/session-state/same");
    assert_sql("0", "SELECT count(*) FROM turns");
    daybook_ok("unhide", "--all");
    assert_sql("2", "SELECT count(*) FROM turns");
}

static void a_hung_git_is_asked_once_in_a_run_and_again_in_the_next(void **state)
{
    (void)state;
    for (const char *const *name = ARGS("a", "b", "c"); *name; name++) {
        make_checkout(*name, format("client/%s", *name));
        work_in(*name, *name);
    }
    join("[sync]\nexclude = client/*\n");
    write_program("git", "echo asked >>\"$HOME/asked\"; exec sleep 60");
    struct run run = daybook("sync");
    assert_contains(succeed(run), "0 sessions sent");
    assert_contains(run.errors, "git did not answer in time");
    assert_string_equal(read_file("asked"), "asked\n");
    remove_path("bin/git");
    assert_string_equal(daybook("sync").errors, "");
    assert_sql("client/a\nclient/b\nclient/c", "SELECT repository FROM sessions ORDER BY 1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(a_folders_repository_outlasts_the_checkout_and_the_cache),
        HOME_TEST(what_the_first_releases_index_knew_of_a_folder_is_kept),
        HOME_TEST(a_folder_that_became_something_else_stays_excluded),
        HOME_TEST(what_cannot_be_told_waits_until_it_is_released),
        HOME_TEST(a_glob_of_folders_needs_no_repository),
        HOME_TEST(holding_back_withdraws_nothing_and_adds_nothing),
        HOME_TEST(a_conflict_copy_is_no_session_but_leaves_with_its_original),
        HOME_TEST(a_session_that_moved_into_an_excluded_repository_stays_out),
        HOME_TEST(every_folder_that_a_session_worked_in_counts),
        HOME_TEST(a_checkout_inside_the_sessions_own_is_another),
        HOME_TEST(a_visited_folder_that_is_gone_goes_by_what_is_left_of_its_checkout),
        HOME_TEST(a_folder_counts_after_the_log_has_lost_it),
        HOME_TEST(history_leaves_out_a_session_with_too_many_folders_and_says_so_once),
        HOME_TEST(a_session_with_too_many_folders_to_keep_waits),
        HOME_TEST(hiding_reaches_the_subagents_of_subagents),
        HOME_TEST(a_rebuilt_index_hides_them_too_until_unhide),
        HOME_TEST(subagents_that_ran_elsewhere_are_excluded_with_their_session),
        HOME_TEST(a_subagent_waits_until_its_session_is_known),
        HOME_TEST(a_subagent_that_was_sent_leaves_once_its_session_is_known),
        HOME_TEST(a_subagent_goes_if_nothing_is_excluded_or_its_session_was_sent),
        HOME_TEST(a_subagent_without_a_log_leaves_when_its_session_enters_an_excluded_folder),
        HOME_TEST(an_exclusion_reaches_subagents_at_any_depth),
        HOME_TEST(the_words_of_a_session_leave_the_index_when_it_becomes_excluded),
        HOME_TEST(a_growing_subagent_of_an_excluded_session_is_not_taken_in),
        HOME_TEST(subagents_that_are_read_with_their_excluded_session_are_not_archived),
        HOME_TEST(a_subagent_of_claude_code_is_not_archived_as_its_session_moves),
        HOME_TEST(what_a_subagent_adds_is_not_archived_as_a_session_further_up_moves),
        HOME_TEST(subagents_that_name_each_other_as_parents_are_still_read),
        HOME_TEST(a_session_that_was_sent_leaves_when_it_enters_a_folder_that_history_excludes),
        HOME_TEST(an_older_copy_does_not_bring_back_a_session_that_entered_an_excluded_folder),
        HOME_TEST(an_older_copy_does_not_bring_back_a_session_that_a_guess_excludes),
        HOME_TEST(a_repository_that_a_log_names_only_later_keeps_its_older_copy_out),
        HOME_TEST(a_guess_that_history_excludes_withdraws_nothing),
        HOME_TEST(a_long_log_that_is_excluded_only_at_its_end_is_not_taken_in_as_it_grows),
        HOME_TEST(a_hidden_namesake_stays_hidden_when_the_other_session_is_gone),
        HOME_TEST(a_hung_git_is_asked_once_in_a_run_and_again_in_the_next),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
