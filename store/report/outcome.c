#include "store/report/outcome.h"

#include "store/record/shell.h"
#include "store/util/path.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <string.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

enum {
    DETAIL_LIMIT = 120, /* characters */
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
};

const char *const ENDING_NAMES[] = {"finished", "running",       "permission", "active",          "stopped",
                                    "error",    "tests_failing", "question",   "plan_unfinished", NULL};

/* Programs that do nothing but run tests. */
static const char *const RUNNERS[] = {"pytest", "py.test", "unittest", "jest", "vitest", "mocha", "ava",   "ctest",
                                      "rspec",  "phpunit", "pest",     "tox",  "nox",    "bats",  "prove", NULL};
/* Programs that run them as one of their tasks. */
static const char *const TASK_RUNNERS[] = {
    "npm",   "pnpm",    "yarn",      "bun",     "deno",   "go",        "cargo", "make",  "just",     "task",
    "mvn",   "mvnw",    "gradle",    "gradlew", "dotnet", "swift",     "mix",   "rake",  "rails",    "sbt",
    "bazel", "meson",   "ninja",     "zig",     "dart",   "flutter",   "stack", "cabal", "composer", "playwright",
    "turbo", "artisan", "manage.py", "nx",      "ng",     "terraform", NULL};
/* Words that stand before the program that matters. */
static const char *const LAUNCHERS[] = {"env",    "time",    "timeout", "sudo", "nice",  "npx", "bunx",     "uv",
                                        "uvx",    "poetry",  "pipenv",  "pdm",  "hatch", "run", "exec",     "bundle",
                                        "python", "python3", "py",      "php",  "bash",  "sh",  "xvfb-run", NULL};

static bool names_tests(const char *task)
{
    return text_is_one_of(task, WORDS("test", "tests", "nextest")) || text_starts_with(task, "test:") ||
           text_starts_with(task, "test-") || text_ends_with(task, ":test") || text_is_one_of(task, RUNNERS);
}

static bool is_test_script(const char *name)
{
    return text_is_one_of(name, WORDS("test.sh", "tests.sh")) || text_starts_with(name, "run_tests") ||
           text_starts_with(name, "run-tests") || text_starts_with(name, "runtests");
}

/* The task is the first word that is no option, nor the value of one that picks a folder or package. */
static bool task_runs_tests(const char *program, const char *const *word, const char *const *end)
{
    bool takes_several = text_is_one_of(program, WORDS("make", "mvn", "mvnw", "gradle", "gradlew"));
    for (; word < end; word++) {
        if (names_tests(*word) || (text_equal(program, "make") && text_equal(*word, "check")))
            return true;
        if (text_is_one_of(*word, WORDS("-C", "-w", "-F", "--prefix", "--filter", "--workspace", "--dir", "workspace")))
            word += word + 1 < end;
        else if (!takes_several && **word != '-' && !text_is_one_of(*word, WORDS("run", "exec")))
            return false;
    }
    return false;
}

static bool starts_tests(const struct strings *words)
{
    const char *const *word = words->items, *const *end = word + words->count;
    for (const char *const *option = word; option < end; option++)
        if (text_is_one_of(*option, WORDS("--help", "--version", "--collect-only", "--no-run", "--listTests")))
            return false;
    while (word < end && (text_is_one_of(path_name(*word), LAUNCHERS) || strchr("-0123456789", **word) ||
                          strchr(*word, '=') || text_starts_with(path_name(*word), "python3.")))
        word++;
    if (word == end)
        return false;
    const char *program = path_name(*word);
    if (text_is_one_of(program, RUNNERS) || is_test_script(program))
        return true;
    if (text_equal(program, "node"))
        return strings_contain(words, "--test");
    bool own_script = text_starts_with(*word, "./");
    return (own_script || text_is_one_of(program, TASK_RUNNERS)) && task_runs_tests(program, word + 1, end);
}

/* The last of its commands that starts tests, or NULL. */
static const struct shell_command *find_tests(const struct shell_line *line)
{
    for (size_t i = line->commands.count; i-- > 0;)
        if (starts_tests(&line->commands.items[i].words))
            return &line->commands.items[i];
    return NULL;
}

bool command_runs_tests(const char *command)
{
    struct shell_line line = shell_split(command);
    bool found = find_tests(&line);
    shell_line_release(&line);
    return found;
}

/* A line's exit status is its last command's. Success still vouches for all that && leads up to it. */
static enum test_result judge_status(const struct call *call, const struct shell_command *tests)
{
    bool pipes_fail = strstr(call->subject, "pipefail");
    while (tests->joint == JOINT_PIPE && pipes_fail)
        tests++;
    if (call->status == CALL_FAILED)
        return tests->joint == JOINT_END ? TESTS_FAILED : TESTS_UNCLEAR;
    while (tests->joint == JOINT_AND)
        tests++;
    return tests->joint == JOINT_END ? TESTS_PASSED : TESTS_UNCLEAR;
}

enum test_result test_result_of(const struct call *call)
{
    if (call->kind != CALL_SHELL || (call->status != CALL_OK && call->status != CALL_FAILED) ||
        call->exit_code == EXIT_CANNOT_RUN || call->exit_code == EXIT_NOT_FOUND)
        return TESTS_NOT_RUN;
    struct shell_line line = shell_split(call->subject);
    const struct shell_command *tests = find_tests(&line);
    enum test_result result = tests ? judge_status(call, tests) : TESTS_NOT_RUN;
    shell_line_release(&line);
    return result;
}

const struct call *last_test_run(const struct history *history)
{
    for (size_t i = history->calls.count; i-- > 0;)
        if (test_result_of(&history->calls.items[i]) != TESTS_NOT_RUN)
            return &history->calls.items[i];
    return NULL;
}

static const struct call *last_own_call(const struct history *history, enum call_kind kind)
{
    for (size_t i = history->calls.count; i-- > 0;)
        if (history->calls.items[i].kind == (int)kind && !history->calls.items[i].agent)
            return &history->calls.items[i];
    return NULL;
}

/* The reply's last sentence if it is a question, and not only a polite offer of more. */
static const char *closing_question(const char *reply, struct arena *arena)
{
    const char *end = reply + strlen(reply);
    while (end > reply && strchr(" \t\r\n*_", end[-1]))
        end--;
    if (!(end > reply && end[-1] == '?') && !(end - reply >= 3 && text_starts_with(end - 3, "？")))
        return NULL;
    const char *start = end - 1;
    while (start > reply && start[-1] != '\n' && !(start - reply >= 2 && start[-1] == ' ' && strchr(".!", start[-2])) &&
           !(start - reply >= 3 && text_starts_with(start - 3, "。")))
        start--;
    for (const char *const *offer = WORDS("anything else", "can I help", "may I help", "can I assist",
                                          "would you like to work on", "would you like to do", "can I do for you");
         *offer; offer++)
        if (text_contains_folded(start, *offer))
            return NULL;
    start += strspn(start, "*_ ");
    return arena_strndup(arena, start, (size_t)(end - start));
}

static struct ending ending_of(enum ending_kind kind, int turn, const char *detail, struct arena *arena)
{
    return (struct ending){kind, turn,
                           text_is_blank(detail) ? NULL : arena_adopt(arena, text_line(detail, DETAIL_LIMIT)), 0};
}

static struct ending plan_ending(const struct call *plan, int last_turn, struct arena *arena)
{
    struct ending ending = {.kind = ENDING_FINISHED, .turn = last_turn};
    const char *rest = plan ? plan->subject : NULL, *line;
    for (size_t length; rest && text_next_line(&rest, &line, &length);) {
        const char *step = text_after(line, "[ ]");
        if (step && !ending.steps_left)
            ending = ending_of(ENDING_PLAN_UNFINISHED, plan->turn,
                               arena_strndup(arena, step, length - (size_t)(step - line)), arena);
        ending.steps_left += !!step;
    }
    return ending;
}

struct ending conversation_ending(const struct history *history, const struct roll_call *roll, int64_t now_ms,
                                  struct arena *arena)
{
    if (!history->turns.count)
        return (struct ending){.kind = ENDING_FINISHED, .turn = NO_TURN};
    const struct turn *last = LIST_LAST(history->turns);
    const struct call *ask = last_own_call(history, CALL_ASK);
    /* A report may end before the session's last turn. */
    bool is_latest = last->index + 1 >= history->session.turn_count;
    const struct attendee *attendee = is_latest ? roll_call_find(roll, history->session.id) : NULL;
    enum life_state state = attendee ? attendee->life.state : LIFE_UNSEEN;
    if (life_is_waiting(state))
        return ending_of(state == LIFE_QUESTION ? ENDING_QUESTION : ENDING_PERMISSION, last->index,
                         attendee->life.detail, arena);
    if (state == LIFE_WORKING || (state == LIFE_LIMITED && last->outcome == TURN_OPEN))
        return ending_of(ENDING_RUNNING, last->index, NULL, arena);
    if (last->outcome == TURN_FAILED)
        return ending_of(ENDING_ERROR, last->index, last->error, arena);
    if (ask && ask->turn == last->index && ask->status == CALL_PENDING && last->outcome != TURN_DONE)
        return ending_of(ENDING_QUESTION, last->index, ask->subject, arena);
    if (last->outcome == TURN_OPEN && roll_call_is_active(roll, &history->session, now_ms))
        return ending_of(ENDING_ACTIVE, last->index, NULL, arena);
    if (last->outcome != TURN_DONE)
        return ending_of(ENDING_STOPPED, last->index, last->prompt, arena);
    const char *question = closing_question(text_or(last->reply, ""), arena);
    return question ? ending_of(ENDING_QUESTION, last->index, question, arena)
                    : plan_ending(last_own_call(history, CALL_PLAN), last->index, arena);
}

struct ending ending_after_failed_tests(struct ending ending, const char *command, int turn, struct arena *arena)
{
    bool says_more = ending.kind == ENDING_ERROR || ending_is_ongoing(ending.kind);
    return says_more ? ending : ending_of(ENDING_TESTS_FAILING, turn, command, arena);
}

struct ending session_ending(const struct history *history, const struct roll_call *roll, int64_t now_ms,
                             struct arena *arena)
{
    struct ending ending = conversation_ending(history, roll, now_ms, arena);
    const struct call *tests = last_test_run(history);
    bool failed = tests && test_result_of(tests) == TESTS_FAILED;
    return failed ? ending_after_failed_tests(ending, tests->subject, tests->turn, arena) : ending;
}
