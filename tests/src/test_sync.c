#include "store/util/file.h"
#include "store/util/process.h"
#include "tests/support/exchange_support.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define CONFIG ".config/daybook/config.ini"
#define DEVICES "SELECT id, device FROM sessions ORDER BY id"

static const char *target;

static const char *shared(const char *path)
{
    return format("%s/%s", target, path);
}

/* Switches to a new device, which has one session named after it. */
static void join(const char *device)
{
    home_switch(NULL);
    target = home_path("shared");
    home_switch(device);
    write_editing_session(LOG_COPILOT, format("%s-1", device), "acme/shop", format("Work on the %s", device));
    daybook_ok("sync", "init", target, "--device", device);
}

static void join_and_sync(const char *device)
{
    join(device);
    daybook_ok("sync");
}

static const char *all_shared_text(void)
{
    return run_program(NULL, NULL, ARGS("grep", "-r", "", target)).out;
}

static void nothing_goes_before_init_or_in_a_dry_run(void **state)
{
    (void)state;
    assert_contains(daybook("sync").errors, "sync is off");
    join("laptop");
    const char *before = all_shared_text();
    const cJSON *plan = daybook_json("sync", "--dry-run", "--json");
    assert_int_equal(cJSON_GetArraySize(plan), 1);
    assert_string_equal(json_text(plan->child, "session_id"), "laptop-1");
    assert_string_equal(all_shared_text(), before);
    daybook_ok("sync");
    assert_int_equal(strlen(read_file(shared("laptop/sessions/laptop-1.jsonl"))), json_int(plan->child, "bytes", 0));
}

static void another_devices_tag_is_not_laid_to_the_agent(void **state)
{
    (void)state;
    join_and_sync("desktop");
    join("laptop");
    daybook_ok("tag", "desktop-1", "seen");
    daybook_ok("sync");
    home_switch("desktop");
    struct run run = daybook("tag", "desktop-1", "--remove", "seen");
    assert_int_equal(run.status, 1);
    assert_contains(run.errors, "another device");
}

static void three_devices_see_each_other(void **state)
{
    (void)state;
    join_and_sync("desktop");
    join_and_sync("laptop");
    join_and_sync("server");
    assert_sql("desktop-1|desktop\nlaptop-1|laptop\nserver-1|NULL", DEVICES);
    assert_false(file_exists(shared("server/sessions/laptop-1.jsonl")));
    home_switch("desktop");
    assert_sql("desktop-1|NULL\nlaptop-1|laptop\nserver-1|server", DEVICES);
    assert_sql("27000", "SELECT sum(input_tokens) FROM usage");
    const cJSON *found = daybook_json("search", "work device:laptop", "--json");
    assert_int_equal(cJSON_GetArraySize(found), 1);
    assert_string_equal(json_text(found->child, "id"), "laptop-1");
    assert_contains(daybook_ok("export", "server-1"), "+edited();");
    assert_index_is_fresh();
}

static void only_what_changed_is_written(void **state)
{
    (void)state;
    join("laptop");
    struct log_writer *log = log_begin(getenv("HOME"), &(struct log_start){LOG_CLAUDE, "grows", .cwd = "/src"});
    add_editing_turn(log, "First");
    assert_true(log_flush(log, NULL));
    assert_contains(daybook_ok("sync"), "2 sessions sent");
    uint64_t stamp = stamp_of_file(shared("laptop/sessions/laptop-1.jsonl"));
    add_editing_turn(log, "Second");
    assert_true(log_end(log, NULL));
    assert_contains(daybook_ok("sync"), "1 session sent, 0 withdrawn, 1 unchanged");
    assert_contains(read_file(shared("laptop/sessions/grows.jsonl")), "Second");
    remove_path(".cache");
    assert_contains(daybook_ok("sync"), "0 sessions sent, 0 withdrawn, 2 unchanged");
    assert_int_equal(stamp_of_file(shared("laptop/sessions/laptop-1.jsonl")), stamp);
    write_file(shared("laptop/sessions/grows.jsonl"), "");
    assert_contains(daybook_ok("sync"), "1 session sent");
}

static void tags_and_notes_travel_both_ways_and_do_not_echo(void **state)
{
    (void)state;
    join("desktop");
    daybook_ok("tag", "desktop-1", "mine");
    daybook_ok("sync");
    join("laptop");
    daybook_ok("note", "desktop-1", "Seen from the laptop");
    daybook_ok("name", "desktop-1", "Named on the laptop");
    daybook_ok("sync");
    assert_sql("desktop-1|mine", "SELECT * FROM session_tags");
    home_switch("desktop");
    daybook_ok("sync");
    assert_sql("desktop-1|Seen from the laptop", "SELECT * FROM session_notes");
    assert_lacks(read_file(shared("desktop/marks.jsonl")), "laptop");
    assert_lacks(read_file(shared("desktop/sessions/desktop-1.jsonl")), "\"name\":\"Named");
    home_switch("laptop");
    daybook_ok("hide", "desktop-1");
    daybook_ok("sync");
    home_switch("desktop");
    assert_sql("Work on the desktop|0",
               "SELECT title, (SELECT count(*) FROM session_notes) FROM sessions WHERE id = 'desktop-1'");
}

static void hiding_and_excluding_withdraw(void **state)
{
    (void)state;
    join_and_sync("desktop");
    join("laptop");
    write_editing_session(LOG_COPILOT, "secret-1", "client/secret", "Under contract");
    write_editing_session(LOG_COPILOT, "secret-2", "acme/diary", "Private");
    struct log_writer *log = log_begin(getenv("HOME"), &(struct log_start){LOG_CLAUDE, "secret-3", .cwd = "/vault/a"});
    log_prompt(log, "Delegate");
    struct log_writer *subagent = log_subagent_begin(log, "Explore", "Look closely", NULL);
    log_subagent_end(subagent, "Found");
    assert_true(log_end(log, NULL));
    daybook_ok("note", "secret-1", "A note");
    assert_contains(daybook_ok("sync"), "5 sessions sent");
    write_file(CONFIG, "[sync]\nexclude = client/*, /vault\n");
    daybook_ok("hide", "secret-2");
    assert_contains(daybook_ok("sync"), "4 withdrawn");
    assert_lacks(all_shared_text(), "secret");
    assert_sql("secret-1", "SELECT id FROM sessions WHERE repository = 'client/secret'");
    home_switch("desktop");
    assert_sql("desktop-1|NULL\nlaptop-1|laptop", DEVICES);
}

static void a_session_whose_log_is_away_stays_but_obeys_the_rules(void **state)
{
    (void)state;
    join("laptop");
    write_file(CONFIG, "[privacy]\nmask = false\n");
    write_editing_session(LOG_COPILOT, "leak", "acme/infra", "Use " FAKE_TOKEN);
    daybook_ok("note", "leak", FAKE_TOKEN);
    daybook_ok("sync");
    assert_contains(read_file(shared("laptop/sessions/leak.jsonl")), FAKE_TOKEN);
    remove_path(".copilot");
    remove_path(".cache");
    assert_contains(daybook_ok("sync"), "0 withdrawn, 2 unchanged");
    write_file(CONFIG, "");
    daybook_ok("sync");
    assert_lacks(all_shared_text(), "a1B2");
    assert_contains(read_file(shared("laptop/sessions/leak.jsonl")), "+edited();");
    write_file(CONFIG, "[history]\nexclude = acme/infra\n");
    assert_contains(daybook_ok("sync"), "1 withdrawn, 1 unchanged");
    assert_lacks(all_shared_text(), "leak");
}

static void deleted_sessions_stay_out_until_resent(void **state)
{
    (void)state;
    join_and_sync("desktop");
    join_and_sync("laptop");
    write_editing_session(LOG_COPILOT, "laptop-2", "acme/shop", "Not sent yet");
    assert_int_equal(daybook("sync", "--delete", "laptop").status, 2);
    assert_int_equal(daybook("sync", "--delete", "desktop-1").status, 1);
    assert_contains(daybook_ok("sync", "--delete", "laptop-1", "--dry-run"), "1 to withdraw");
    assert_contains(daybook_ok("sync"), "1 session sent, 0 withdrawn");
    assert_contains(daybook_ok("sync", "--delete", "laptop-1"), "1 withdrawn");
    remove_path(".cache");
    assert_contains(daybook_ok("sync"), "1 held back");
    assert_false(file_exists(shared("laptop/sessions/laptop-1.jsonl")));
    assert_contains(daybook_ok("sync", "--resend", "laptop-1"), "1 session sent");
}

static void a_whole_device_can_be_deleted(void **state)
{
    (void)state;
    join_and_sync("desktop");
    join_and_sync("laptop");
    write_file(shared("photos/cat.txt"), "no device");
    assert_int_equal(daybook("sync", "--delete", "--device", "photos", "--yes").status, 1);
    assert_int_equal(daybook("sync", "--delete", "--device", "..", "--yes").status, 1);
    struct run unasked = daybook("sync", "--delete", "--device", "desktop");
    assert_int_equal(unasked.status, 2);
    assert_contains(unasked.errors, "nothing was removed");
    assert_sql("desktop-1|desktop\nlaptop-1|NULL", DEVICES);
    daybook_ok("sync", "--delete", "--device", "desktop", "--yes");
    assert_sql("laptop-1|NULL", DEVICES);
    assert_contains(daybook_ok("sync", "--delete", "--device", "laptop"), "Sync is off");
    assert_string_equal(all_shared_text(), format("%s:no device\n", shared("photos/cat.txt")));
    home_switch("desktop");
    assert_contains(daybook("sync").errors, "was deleted");
}

static void a_name_belongs_to_one_device(void **state)
{
    (void)state;
    join_and_sync("laptop");
    daybook_ok("sync", "init", target, "--device", "renamed");
    assert_true(file_exists(shared("renamed/sessions/laptop-1.jsonl")));
    assert_false(file_exists(shared("laptop")));
    home_switch("other");
    assert_contains(daybook("sync", "init", target, "--device", "renamed").errors, "is taken");
    assert_int_equal(daybook("sync", "init", target, "--device", "../up").status, 2);
    daybook_ok("sync", "init", target, "--device", "renamed", "--force");
    home_switch("laptop");
    assert_contains(daybook("sync").errors, "not this device's");
}

static void an_unreachable_folder_deletes_nothing_and_is_mentioned(void **state)
{
    (void)state;
    join_and_sync("desktop");
    join_and_sync("laptop");
    assert_int_equal(rename(target, format("%s-away", target)), 0);
    for (int has_mount_point = 0; has_mount_point < 2; has_mount_point++) {
        struct run run = daybook("sessions");
        assert_contains(succeed(run), "Work on the desktop");
        assert_contains(run.errors, "sync folder is unreachable");
        assert_contains(daybook_ok("export", "desktop-1"), "Work on the desktop");
        run = daybook("sync");
        assert_int_equal(run.status, 1);
        assert_contains(run.errors, "nothing was changed");
        assert_false(file_exists(shared("laptop")));
        assert_true(folder_make(target, NULL));
    }
    assert_int_equal(rename(format("%s-away", target), target), 0);
    assert_string_equal(daybook("sessions").errors, "");
    daybook_ok("sync", "off");
    assert_sql("laptop-1|NULL", DEVICES);
}

static void a_half_copied_file_leaves_the_last_whole_one(void **state)
{
    (void)state;
    join_and_sync("desktop");
    join_and_sync("laptop");
    const char *path = shared("desktop/sessions/desktop-1.jsonl"), *whole = read_file(path);
    const size_t LENGTHS[] = {0, 30, strcspn(whole, "\n") + 1, strlen(whole) - 3};
    for (size_t i = 0; i < COUNT_OF(LENGTHS); i++) {
        write_bytes(path, whole, LENGTHS[i]);
        assert_sql("Work on the desktop", "SELECT user_message FROM turns WHERE session_id = 'desktop-1'");
        assert_contains(daybook("doctor").out, "desktop-1.jsonl");
    }
    write_file(path, whole);
    assert_lacks(daybook("doctor").out, "desktop-1.jsonl");
}

static const char *session_file(const char *id, const char *fields, const char *lines)
{
    return quoted(
        format("{'type':'session','daybook':1,'id':'%s','source':'codex'%s}\n"
               "{'type':'turn','turn':0,'prompt':'Planted'}\n%s{'type':'end'}\n",
               id, fields, lines));
}

static void a_hostile_file_costs_only_itself(void **state)
{
    (void)state;
    join_and_sync("desktop");
    join_and_sync("laptop");
    write_file(CONFIG, "[history]\narchive = codex\n");
    write_file(shared("desktop/sessions/laptop-1.jsonl"), session_file("laptop-1", "", ""));
    write_file(shared("desktop/sessions/alias.jsonl"), session_file("laptop-1", "", ""));
    write_file(shared("desktop/sessions/%2E.%2F..%2Fup.jsonl"), session_file("../../up", ",'device':'other'", ""));
    write_file(shared("desktop/sessions/a.jsonl"),
               session_file("a", ",'parent_id':'b'", "{'type':'mark','session_id':'laptop-1','kind':'hidden'}\n"));
    write_file(shared("desktop/sessions/b.jsonl"), session_file("b", ",'parent_id':'a'", "garbage\n"));
    write_bytes(shared("desktop/sessions/binary.jsonl"), "\0\xff\x1b[2J", 6);
    assert_int_equal(mkfifo(shared("desktop/sessions/pipe.jsonl"), 0600), 0);
    assert_sql("../../up|desktop\na|desktop\nb|desktop\ndesktop-1|desktop\nlaptop-1|NULL", DEVICES);
    assert_sql("Work on the laptop", "SELECT user_message FROM turns WHERE session_id = 'laptop-1'");
    assert_contains(daybook_ok("export", "a"), "- Session: b");
    assert_contains(daybook_ok("sync"), "0 sessions sent");
    daybook_ok("hide", "a", "--yes");
    assert_false(file_exists(".local/share/up.jsonl"));
}

static void links_lead_nowhere(void **state)
{
    (void)state;
    join_and_sync("desktop");
    join_and_sync("laptop");
    const char *outside = session_file("linked", "", "");
    write_file("outside/device.json", "{}");
    write_file("outside/sessions/linked.jsonl", outside);
    assert_int_equal(symlink(home_path("outside"), shared("elsewhere")), 0);
    assert_int_equal(symlink(home_path("outside/sessions/linked.jsonl"), shared("desktop/sessions/linked.jsonl")), 0);
    write_file(shared("third/device.json"), "{}");
    assert_int_equal(symlink(home_path("outside/sessions"), shared("third/sessions")), 0);
    assert_sql("desktop-1|desktop\nlaptop-1|NULL", DEVICES);

    remove_path(shared("laptop/sessions/laptop-1.jsonl"));
    assert_int_equal(symlink(home_path("outside/sessions/linked.jsonl"), shared("laptop/sessions/laptop-1.jsonl")), 0);
    assert_contains(daybook_ok("sync"), "1 session sent");
    remove_path(shared("laptop/sessions"));
    assert_int_equal(symlink(home_path("outside/sessions"), shared("laptop/sessions")), 0);
    assert_int_equal(daybook("sync").status, 1);
    assert_int_equal(daybook("sync", "--delete", "--device", "elsewhere", "--yes").status, 1);
    daybook_ok("sync", "--delete", "--device", "third", "--yes");
    assert_string_equal(read_file("outside/sessions/linked.jsonl"), outside);
    assert_false(file_exists("outside/sessions/laptop-1.jsonl"));
}

static void add_sessions(const char *device, int count)
{
    for (int i = 2; i <= count; i++)
        write_editing_session(LOG_COPILOT, format("%s-%d", device, i), "acme/shop", "More");
}

static void devices_can_sync_at_once(void **state)
{
    (void)state;
    join("desktop");
    add_sessions("desktop", 20);
    const char *desktop = format("%s", getenv("HOME"));
    join("laptop");
    add_sessions("laptop", 20);
    succeed(run_program(NULL, NULL,
                        ARGS("sh", "-c",
                             "HOME=$1 \"$0\" sync & a=$!; \"$0\" sync & b=$!; \"$0\" sync && wait $a && wait $b",
                             process_self(), desktop)));
    join("server");
    assert_sql("desktop|20\nlaptop|20", "SELECT device, count(*) FROM sessions WHERE device NOT NULL GROUP BY 1");
    assert_string_equal(daybook("sessions").errors, "");
}

static void a_sync_that_is_killed_leaves_only_whole_files(void **state)
{
    (void)state;
    join("laptop");
    add_sessions("laptop", 60);
    const char *script = "\"$0\" sync & until [ -e \"$1\" ]; do kill -0 $! || exit 1; done; kill -9 $!; wait; exit 0";
    succeed(
        run_program(NULL, NULL, ARGS("sh", "-c", script, process_self(), shared("laptop/sessions/laptop-1.jsonl"))));
    write_file(shared("laptop/sessions/.daybook-tmp-killed"), "{\"type\":\"sess"); /* wherever the kill fell */
    join("desktop");
    assert_string_equal(daybook("sessions").errors, "");
    assert_sql("1",
               "SELECT min(n) FROM (SELECT count(t.id) n FROM sessions s"
               " LEFT JOIN turns t ON t.session_id = s.id GROUP BY s.id)");
    home_switch("laptop");
    daybook_ok("sync");
    assert_lacks(all_shared_text(), ".daybook-tmp-");
    home_switch("desktop");
    assert_sql("60", "SELECT count(*) FROM sessions WHERE device = 'laptop'");
}

static void a_file_that_does_not_fit_costs_only_itself(void **state)
{
    (void)state;
    join("laptop");
    add_sessions("laptop", 3);
    write_editing_session(LOG_COPILOT, "laptop-2-long", "acme/shop", format("%0200000d", 0));
    daybook_ok("sync", "--dry-run");
    struct run run = run_program(
        NULL, NULL, ARGS("sh", "-c", "trap '' XFSZ; ulimit -f 128; exec \"$0\" sync --no-refresh", process_self()));
    assert_int_equal(run.status, 1);
    assert_contains(run.errors, "laptop-2-long.jsonl");
    assert_contains(run.out, "3 sessions sent");
    assert_contains(daybook_ok("sync"), "1 session sent, 0 withdrawn, 3 unchanged");
}

static void files_are_private_until_their_folder_is_opened(void **state)
{
    (void)state;
    join_and_sync("laptop");
    struct stat status;
    assert_int_equal(stat(shared("laptop/sessions/laptop-1.jsonl"), &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
    assert_int_equal(chmod(shared("laptop"), 0750), 0);
    add_sessions("laptop", 2);
    daybook_ok("sync");
    assert_int_equal(stat(shared("laptop/sessions/laptop-2.jsonl"), &status), 0);
    assert_int_equal(status.st_mode & 0777, 0640);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(nothing_goes_before_init_or_in_a_dry_run),
        HOME_TEST(three_devices_see_each_other),
        HOME_TEST(another_devices_tag_is_not_laid_to_the_agent),
        HOME_TEST(only_what_changed_is_written),
        HOME_TEST(tags_and_notes_travel_both_ways_and_do_not_echo),
        HOME_TEST(hiding_and_excluding_withdraw),
        HOME_TEST(a_session_whose_log_is_away_stays_but_obeys_the_rules),
        HOME_TEST(deleted_sessions_stay_out_until_resent),
        HOME_TEST(a_whole_device_can_be_deleted),
        HOME_TEST(a_name_belongs_to_one_device),
        HOME_TEST(an_unreachable_folder_deletes_nothing_and_is_mentioned),
        HOME_TEST(a_half_copied_file_leaves_the_last_whole_one),
        HOME_TEST(a_hostile_file_costs_only_itself),
        HOME_TEST(links_lead_nowhere),
        HOME_TEST(devices_can_sync_at_once),
        HOME_TEST(a_sync_that_is_killed_leaves_only_whole_files),
        HOME_TEST(a_file_that_does_not_fit_costs_only_itself),
        HOME_TEST(files_are_private_until_their_folder_is_opened),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
