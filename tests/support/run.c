/* Running programs, and checking what they said. */
#include "tests/support/support.h"

#include "store/util/process.h"
#include "store/util/text.h"

#include <stdio.h>
#include <string.h>

enum {
    HUNG_MS = 300 * 1000
};

void require(bool ok, const struct error *err)
{
    if (!ok)
        fail_msg("%s", err->message);
}

struct run run_program(const char *folder, const char *input, const char *const argv[])
{
    struct process process = {.argv = argv,
                              .folder = folder ? home_path(folder) : NULL,
                              .input = input,
                              .input_length = input ? strlen(input) : 0,
                              .timeout_ms = HUNG_MS};
    struct error err;
    bool ran = process_run(&process, &err);
    struct run run = {process.status, arena_take(test_arena(), &process.out),
                      arena_take(test_arena(), &process.errors)};
    require(ran, &err);
    if (strstr(run.errors, "Sanitizer") || strstr(run.errors, "runtime error:"))
        fail_msg("%s", run.errors);
    return run;
}

struct run run_daybook(const char *folder, const char *input, const char *const args[])
{
    size_t count = 0;
    while (args[count])
        count++;
    const char **argv = arena_alloc(test_arena(), (count + 2) * sizeof *argv);
    argv[0] = process_self();
    memcpy(argv + 1, args, count * sizeof *argv);
    return run_program(folder, input, argv);
}

const char *succeed(struct run run)
{
    if (run.status)
        fail_msg("exit %d: %s", run.status, run.errors);
    return run.out;
}

static void delete_json(void *value)
{
    cJSON_Delete(value);
}

const cJSON *parse_json(const char *text)
{
    struct error err;
    cJSON *value = json_parse(text, &err);
    if (!value)
        fail_msg("%s in: %.500s", err.message, text);
    at_test_end(delete_json, value);
    return value;
}

void check_contains(const char *text, const char *part, bool wanted, const char *file, int line)
{
    if ((strstr(text_or(text, ""), part) != NULL) == wanted)
        return;
    fprintf(stderr, "expected %s \"%s\" in:\n%s\n", wanted ? "to find" : "not to find", part, text_or(text, ""));
    _fail(file, line);
}
