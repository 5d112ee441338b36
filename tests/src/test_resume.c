#include "store/util/file.h"
#include "tests/support/checkout.h"

#include <stdio.h>
#include <stdlib.h>

static const char *printed(const char *id)
{
    return daybook_ok("resume", id, "--print");
}

static void session_in(enum log_client client, const char *id, const char *folder)
{
    shop_session_end(shop_session(client, id, folder, 1, "Fix the footer"));
}

static void move_path(const char *from, const char *to)
{
    assert_int_equal(rename(home_path(from), home_path(to)), 0);
}

static void it_follows_a_session_that_moved(void **state)
{
    (void)state;
    const char *scratch = home_path("scratch"), *parser = home_path("parser");
    write_file("scratch/file", "");
    write_file("parser/file", "");
    const char *const MOVES[] = {
        [LOG_COPILOT] = "{'type':'session.context_changed','id':'%s','data':{'cwd':'%s'}}\n",
        [LOG_CLAUDE] = "{'type':'relocated','other':'%s','relocatedCwd':'%s'}\n",
        [LOG_CODEX] = "{'type':'turn_context','payload':{'turn_id':'%s','cwd':'%s'}}\n",
    };
    for (enum log_client client = LOG_COPILOT; client <= LOG_CODEX; client++) {
        struct log_writer *log = shop_session(client, NULL, "scratch", (int)client, "Sketch a parser");
        const char *id = format("%s", log_id(log)), *path = format("%s", log_path(log));
        shop_session_end(log);
        assert_contains(printed(id), format("cd %s && ", scratch));
        append_file(path, quoted(format(MOVES[client], "there", parser)));
        assert_contains(printed(id), format("cd %s && ", parser));
        assert_sql(scratch, "SELECT cwd FROM sessions WHERE id = '%s'", id);
        append_file(path, quoted(format(MOVES[client], "back", scratch)));
        assert_contains(printed(id), format("cd %s && ", scratch));
    }
}

static void a_removed_worktree_gives_way_to_its_repository(void **state)
{
    (void)state;
    shop_create();
    git_ok(home_path("shop"), "worktree", "add", "-q", "../beside");
    session_in(LOG_CLAUDE, "beside", "beside");
    refresh();
    git_ok(home_path("shop"), "worktree", "remove", "../beside");
    session_in(LOG_CLAUDE, "inside", "shop/.claude/worktrees/fix");
    write_program("claude", "echo \"$PWD $*\"");
    for (const char *const *id = ARGS("beside", "inside"); *id; id++) {
        struct run run = daybook("resume", *id);
        assert_string_equal(succeed(run), format("%s --resume %s\n", home_path("shop"), *id));
        assert_contains(run.errors, format("resuming in %s, since ", home_path("shop")));
        assert_string_equal(printed(*id), format("cd %s && claude --resume %s\n", home_path("shop"), *id));
    }
}

static void without_any_folder_it_says_what_will_work(void **state)
{
    (void)state;
    session_in(LOG_CLAUDE, "one", "gone");
    assert_string_equal(printed("one"), "claude --resume one\n");
    struct run run = daybook("resume", "one");
    assert_int_equal(run.status, 1);
    assert_contains(run.errors, "does not exist; to resume in another, run this there: claude --resume one");
}

static void write_qwen_session(const char *home, const char *folder)
{
    write_file(format("%s/projects/p/chats/q.jsonl", home),
               quoted(format("{'uuid':'u','sessionId':'q','type':'user','timestamp':'" TEST_NOW "','cwd':'%s',"
                             "'message':{'role':'user','parts':[{'text':'Fix the footer'}]}}\n",
                             home_path(folder))));
}

static void a_client_that_is_bound_to_the_folder_is_not_started_elsewhere(void **state)
{
    (void)state;
    shop_create();
    write_qwen_session(".qwen", "shop/.qwen/worktrees/fix");
    struct run run = daybook("resume", "q", "--print");
    assert_int_equal(run.status, 1);
    assert_contains(run.errors, "Qwen Code resumes a session only there: make it again first");
}

static void a_second_home_is_named_in_the_clients_own_variable(void **state)
{
    (void)state;
    static const struct {
        const char *set, *home, *moved, *variable, *value;
    } AGENTS[] = {
        {"claude-code", ".claude", "work", "CLAUDE_CONFIG_DIR", "work"},
        {"codex", ".codex", "work", "CODEX_HOME", "work"},
        {"copilot-cli", ".copilot", "work", "COPILOT_HOME", "work"},
        {"gemini-cli", ".gemini", "work/.gemini", "GEMINI_CLI_HOME", "work"},
        {"qwen-code", ".qwen", "work", "QWEN_HOME", "work"},
        {"pi", ".pi/agent", "work", "PI_CODING_AGENT_DIR", "work"},
        {"opencode", ".local/share/opencode", "work", "OPENCODE_DB", "work/opencode.db"},
    };
    for (size_t i = 0; i < COUNT_OF(AGENTS); i++) {
        home_switch(AGENTS[i].set);
        home_add_sample(AGENTS[i].set);
        const char *id = sql("SELECT id FROM sessions WHERE repository = 'acme/shop' AND cwd LIKE '%%/shop' LIMIT 1");
        assert_lacks(printed(id), AGENTS[i].variable);
        assert_true(folder_make(home_path("work"), NULL));
        move_path(AGENTS[i].home, AGENTS[i].moved);
        write_file(".config/daybook/config.ini", format("[sources]\n%s = ~/%s\n", AGENTS[i].set, AGENTS[i].moved));
        assert_contains(printed(id), format("&& %s=%s ", AGENTS[i].variable, home_path(AGENTS[i].value)));
    }
}

static void the_client_gets_the_variable_or_is_rid_of_it(void **state)
{
    (void)state;
    write_file("shop/file", "");
    write_file(".config/file", "");
    session_in(LOG_CLAUDE, "early", "shop");
    move_path(".claude", ".config/claude");
    session_in(LOG_CLAUDE, "usual", "shop");
    write_program("claude", "echo \"${CLAUDE_CONFIG_DIR-unset}\"");
    assert_string_equal(daybook_ok("resume", "early"), format("%s\n", home_path(".config/claude")));

    write_file(".config/daybook/config.ini", "[sources]\nclaude-code = ~/.claude\n");
    setenv("CLAUDE_CONFIG_DIR", home_path("elsewhere"), 1);
    assert_string_equal(daybook_ok("resume", "usual"), "unset\n");
    assert_contains(printed("usual"), "&& env -u CLAUDE_CONFIG_DIR claude --resume usual");
}

/* `kind` is "folder" or "workspace". */
static void write_chat(const char *user_data, const char *id, const char *kind, const char *uri)
{
    const char *storage = format("%s/User/workspaceStorage/%s", user_data, id);
    write_file(format("%s/workspace.json", storage), quoted(format("{'%s':'%s'}", kind, uri)));
    write_file(
        format("%s/chatSessions/%s.json", storage, id),
        quoted("{'version':3,'requests':[{'requestId':'r','timestamp':1798190000000,'message':{'text':'Go'}}]}"));
}

static void vs_code_opens_the_same_thing_in_the_same_edition(void **state)
{
    (void)state;
    write_file("my app/all.code-workspace", "{}");
    const char *app = format("%s%%20app", home_path("my"));
    const char *uri = format("file://%s", app);
    write_chat(".config/Code", "ab?de", "folder", uri);
    assert_contains(
        printed("ab?de"),
        format("code --open-url 'vscode://file%s?session=vscode-chat-session%%3A%%2F%%2Flocal%%2FYWI_ZGU'", app));
    write_chat(".config/Code - Insiders", "preview", "folder", uri);
    assert_contains(printed("preview"), "code-insiders --open-url 'vscode-insiders://file/");
    write_chat(".var/app/com.vscodium.codium/config/VSCodium", "boxed", "folder", uri);
    assert_contains(printed("boxed"), "flatpak run com.vscodium.codium --open-url 'vscodium://file/");
    write_chat(".config/Code", "several", "workspace", format("%s/all.code-workspace", uri));
    assert_contains(printed("several"), "/all.code-workspace?session=");
    write_chat(".config/Code", "far", "folder", "vscode-remote://ssh-remote%2Bbox/srv/app");
    write_program("code", "echo \"$*\"");
    assert_contains(daybook_ok("resume", "far"), "--open-url vscode://vscode-remote/ssh-remote+box/srv/app?session=");
    write_chat("editor-data", "own", "folder", uri);
    write_file(".config/daybook/config.ini", "[sources]\nvscode = ~/editor-data/User\n");
    assert_contains(printed("own"), format("code --user-data-dir %s --open-url", home_path("editor-data")));
}

static void a_chat_without_its_workspace_file_has_the_folder_of_its_links(void **state)
{
    (void)state;
    write_file(".config/Code/User/workspaceStorage/1/chatSessions/bare.json",
               quoted("{'version':3,'requests':[{'requestId':'r','message':{'text':'Go'},"
                      "'response':[{'value':'Done','baseUri':{'path':'/gone/100% app/','scheme':'file'}}]}]}"));
    assert_contains(daybook("resume", "bare").errors,
                    "/gone/100% app does not exist, and VS Code lists a chat only there");
}

static void under_wsl_the_windows_side_is_read(void **state)
{
    (void)state;
    const char *windows = "mnt/c/Users/Ada L/AppData";
    write_chat(format("%s/Roaming/Code", windows), "linux", "folder", "vscode-remote://wsl%2BUbuntu/home/ada/shop");
    write_chat(format("%s/Roaming/Code", windows), "native", "folder", "file:///c%3A/src/shop");
    setenv("PATH", format("%s:%s/Local/Microsoft/WindowsApps", getenv("PATH"), home_path(windows)), 1);
    assert_sql("0", "SELECT count(*) FROM sessions");
    setenv("WSL_DISTRO_NAME", "Ubuntu", 1);
    assert_sql("linux|/home/ada/shop\nnative|C:\\src\\shop", "SELECT id, cwd FROM sessions ORDER BY id");
    assert_string_equal(printed("linux"), "code --folder-uri vscode-remote://wsl%2BUbuntu/home/ada/shop\n");
    assert_contains(daybook("resume", "native").errors, "open there: vscode://file/C%3A/src/shop?session=");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(it_follows_a_session_that_moved),
        HOME_TEST(a_removed_worktree_gives_way_to_its_repository),
        HOME_TEST(without_any_folder_it_says_what_will_work),
        HOME_TEST(a_client_that_is_bound_to_the_folder_is_not_started_elsewhere),
        HOME_TEST(a_second_home_is_named_in_the_clients_own_variable),
        HOME_TEST(the_client_gets_the_variable_or_is_rid_of_it),
        HOME_TEST(vs_code_opens_the_same_thing_in_the_same_edition),
        HOME_TEST(a_chat_without_its_workspace_file_has_the_folder_of_its_links),
        HOME_TEST(under_wsl_the_windows_side_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
