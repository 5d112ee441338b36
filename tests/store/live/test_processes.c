/* Both ways of reading processes, on real ones. */
#include "tests/support/support.h"

#include "store/live/machines.h"
#include "store/source/kit/life.h"
#include "store/source/kit/source.h"
#include "store/util/process.h"
#include "store/util/text.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#define THREAD "01a2ae5d-38a5-7033-b239-035a6f0689e6"
#define LOCK ".codex/thread-writer-locks/" THREAD ".lock"
#define ODD_NAME "work/naïve file"

static pid_t child;

static void end_child(void *unused)
{
    (void)unused;
    if (child > 0 && kill(child, SIGKILL) == 0)
        waitpid(child, NULL, 0);
    child = 0;
}

/* A `sleep` that is called `codex`, holds a thread's lock, and has another file open. */
static void start_child(void)
{
    write_file(LOCK, "");
    write_file(ODD_NAME, "");
    write_file("bin/.keep", "");
    const char *program = home_path("bin/codex"), *lock = home_path(LOCK), *other = home_path(ODD_NAME);
    const char *folder = home_path("work");
    assert_int_equal(symlink(arena_adopt(test_arena(), process_find("sleep")), program), 0);
    int ends[2];
    assert_true(process_pipe(ends));
    child = fork();
    if (!child) {
        if (flock(open(lock, O_RDONLY), LOCK_EX) == 0 && open(other, O_RDONLY) >= 0 && chdir(folder) == 0)
            execve(program, (char *[]){"sleep", "600", NULL}, (char *[]){"TMUX_PANE_X=no", "TMUX_PANE=%7", NULL});
        _exit(1);
    }
    at_test_end(end_child, NULL);
    close(ends[1]);
    char nothing;
    assert_int_equal(read(ends[0], &nothing, 1), 0);
    close(ends[0]);
    unsetenv("DAYBOOK_NOW");
    setenv("PATH", "/usr/bin:/bin:/usr/sbin", 1);
}

static const char *real_path(const char *path)
{
    return arena_adopt(test_arena(), realpath(home_path(path), NULL));
}

/* The ids of the sessions that run by this agent's adapter. */
static const char *running(const struct machine_ops *ops, const char *source, const char *root)
{
    struct machine machine = {.ops = ops};
    struct life_look look = {.machine = &machine, .now_ms = time_now(), .arena = test_arena(), .source = source};
    source_named(source)->look(&look, real_path(root));
    struct buf ids = {0};
    LIST_EACH (const struct life, life, look.lives)
        buf_join(&ids, " ", life->id);
    LIST_RELEASE(look.lives);
    LIST_RELEASE(look.watched);
    LIST_RELEASE(look.pids);
    machine_close(&machine);
    return arena_take(test_arena(), &ids);
}

static void check_facts(const struct machine_ops *ops)
{
    struct machine machine = {.ops = ops};
    struct process_facts facts;
    assert_true(ops->process(&machine, child, &facts));
    assert_int_equal(facts.parent, getpid());
    assert_in_range(facts.started_ms, time_now() - MINUTE_MS, time_now() + 2 * SECOND_MS);
    assert_string_equal(ops->folder(&machine, child), real_path("work"));
    assert_string_equal(ops->variable(&machine, child, "TMUX_PANE"), "%7");
    assert_null(ops->variable(&machine, child, "TMUX"));

    struct strings arguments = {0}, open = {0}, locked = {0};
    ops->arguments(&machine, child, &arguments);
    assert_int_equal(arguments.count, 2);
    assert_true(strings_contain(&arguments, "600"));
    ops->open_files(&machine, child, real_path("work"), &open, &locked);
    assert_int_equal(open.count, 1);
    assert_true(strings_contain(&open, real_path(ODD_NAME)));
    ops->open_files(&machine, child, real_path(".codex"), &open, &locked);
    assert_true(strings_contain(&locked, real_path(LOCK)));
    LIST_RELEASE(arguments);
    LIST_RELEASE(open);
    LIST_RELEASE(locked);

    /* The second file is that of an earlier owner of the pid. */
    const char *state = "{'pid':%d,'sessionId':'%s','status':'idle','procStart':'%s','startedAt':1}";
    write_file(".claude/sessions/1.json", quoted(format(state, child, "alive", facts.start_mark)));
    write_file(".claude/sessions/2.json", quoted(format(state, child, "dead", "1")));
    machine_close(&machine);
}

static void check_machine(const struct machine_ops *ops)
{
    start_child();
    check_facts(ops);
    assert_string_equal(running(ops, "claude-code", ".claude"), "alive");
    assert_string_equal(running(ops, "codex", ".codex"), THREAD);

    /* Killed, and not yet reaped. */
    kill(child, SIGKILL);
    assert_int_equal(waitid(P_PID, (id_t)child, &(siginfo_t){0}, WEXITED | WNOWAIT), 0);
    assert_string_equal(running(ops, "claude-code", ".claude"), "");
    assert_string_equal(running(ops, "codex", ".codex"), "");
}

static void the_native_way_sees_a_process_and_its_end(void **state)
{
    (void)state;
    check_machine(native_machine_ops());
}

static void the_portable_way_does_too(void **state)
{
    (void)state;
    check_machine(&PORTABLE_MACHINE_OPS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(the_native_way_sees_a_process_and_its_end),
        HOME_TEST(the_portable_way_does_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
