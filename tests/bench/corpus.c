#include "tests/bench/corpus.h"

#include "src/demo/log_writer.h"
#include "store/util/file.h"
#include "store/util/json.h"
#include "store/util/timestamp.h"
#include "tests/bench/vocabulary.h"
#include "tests/support/random.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    SEED = 20261225,
    REPOSITORIES = 40,
    DAYS = 180,
    LONGEST_SESSION = 2000,
    GROWING_BYTES = 100 * 1000 * 1000
};
enum {
    FIRST_CONTEXT = 14000,
    FULL_CONTEXT = 160000
};

struct corpus {
    const char *home;
    struct vocabulary vocabulary;
    struct buf text, other, path;
    int64_t context; /* tokens, in the session being written */
    int64_t turns, input, output, prose_bytes, tool_bytes;
};

static size_t below(struct corpus *corpus, size_t limit)
{
    return random_below(&corpus->vocabulary.random, limit);
}

static const char *prose(struct corpus *corpus, double median)
{
    vocabulary_prose(&corpus->vocabulary, vocabulary_size(&corpus->vocabulary, median, 0.8), &corpus->text);
    corpus->prose_bytes += (int64_t)corpus->text.length;
    return corpus->text.data;
}

static const char *tool_output(struct corpus *corpus, double median)
{
    vocabulary_code(&corpus->vocabulary, vocabulary_size(&corpus->vocabulary, median, 1.0), &corpus->text);
    corpus->tool_bytes += (int64_t)corpus->text.length;
    return corpus->text.data;
}

static void request(struct corpus *corpus, struct log_writer *log)
{
    int64_t fresh = 200 + (int64_t)below(corpus, 2500);
    struct log_tokens tokens = {
        .input = corpus->context + fresh, .cache_read = corpus->context, .output = 40 + (int64_t)below(corpus, 600)};
    log_usage(log, tokens);
    corpus->input += tokens.input;
    corpus->output += tokens.output;
    corpus->context = tokens.input > FULL_CONTEXT ? FIRST_CONTEXT : tokens.input;
}

static void call_tool(struct corpus *corpus, struct log_writer *log)
{
    static const char *const COMMANDS[] = {"npm test -- ", "git diff ", "npx eslint ", "wc -l ", "go test ./"};
    const char *path = vocabulary_path(&corpus->vocabulary, &corpus->path);
    size_t kind = below(corpus, 100);
    buf_truncate(&corpus->other, 0);
    if (kind < 40) {
        log_read(log, path, tool_output(corpus, 2300));
    } else if (kind < 52) {
        log_search(log, vocabulary_prose(&corpus->vocabulary, 1, &corpus->other), tool_output(corpus, 900));
    } else if (kind < 70) {
        log_edit(log, path, vocabulary_code(&corpus->vocabulary, 120, &corpus->other),
                 vocabulary_code(&corpus->vocabulary, 220, &corpus->text));
    } else if (kind < 97) {
        buf_printf(&corpus->other, "%s%s", RANDOM_ITEM(&corpus->vocabulary.random, COMMANDS), path);
        log_shell(log, corpus->other.data, tool_output(corpus, 1300), below(corpus, 8) == 0);
    } else {
        buf_printf(&corpus->other, "[main %07zx] Update %s\n 1 file changed\n", below(corpus, 1 << 28), path);
        log_shell(log, "git commit -am Update", corpus->other.data, 0);
    }
}

static void write_turn(struct corpus *corpus, struct log_writer *log, const char *prompt)
{
    log_prompt(log, prompt ? prompt : prose(corpus, 130));
    for (size_t calls = below(corpus, 8); calls; calls--) {
        request(corpus, log);
        call_tool(corpus, log);
    }
    request(corpus, log);
    log_reply(log, prose(corpus, 700));
    log_wait(log, 20 * SECOND_MS);
    corpus->turns++;
}

static struct log_writer *begin_session(struct corpus *corpus, int client, int64_t time_ms)
{
    size_t repository = below(corpus, below(corpus, REPOSITORIES) + 1);
    struct arena arena = {0};
    corpus->context = FIRST_CONTEXT;
    struct log_writer *log = log_begin(
        corpus->home,
        &(struct log_start){.client = (enum log_client)client,
                            .cwd = arena_printf(&arena, "%s/src/project-%zu", corpus->home, repository),
                            .repository = arena_printf(&arena, "acme/project-%zu", repository),
                            .branch = below(corpus, 2) ? "main" : arena_printf(&arena, "topic-%zu", below(corpus, 200)),
                            .time_ms = time_ms,
                            .preamble_bytes = 20000});
    arena_release(&arena);
    return log;
}

static bool write_session(struct corpus *corpus, int number, int sessions, struct error *err)
{
    int64_t age_ms = DAYS * DAY_MS / sessions * (sessions - number) + HOUR_MS;
    bool is_longest = number == sessions * 9 / 10;
    size_t turns = is_longest ? LONGEST_SESSION : vocabulary_size(&corpus->vocabulary, 4.2, 1.15);
    struct log_writer *log = begin_session(corpus, number % 3, time_now() - age_ms);
    /* Words by which measure.py finds a usual session, the longest and the newest hundred. */
    write_turn(corpus, log,
               number == sessions / 2     ? "Ask the xylophonist"
               : is_longest               ? "Ask the marathoner"
               : sessions - number <= 100 ? "Look at the latecomer"
                                          : NULL);
    for (size_t turn = 1; turn < turns && log_time(log) < time_now(); turn++)
        write_turn(corpus, log, NULL);
    char *path = xstrdup(log_path(log));
    struct timespec ended = {.tv_sec = (time_t)(log_time(log) / SECOND_MS)};
    bool ok = log_end(log, err);
    utimensat(AT_FDCWD, path, (struct timespec[]){ended, ended}, 0);
    if (number % 3 == LOG_COPILOT) {
        char *workspace = xformat("%.*s/workspace.yaml", (int)(strrchr(path, '/') - path), path);
        utimensat(AT_FDCWD, workspace, (struct timespec[]){ended, ended}, 0);
        free(workspace);
    }
    free(path);
    return ok;
}

static void print_totals(const struct corpus *corpus)
{
    printf("{\"repositories\":%d,\"turns\":%" PRId64 ",\"input_tokens\":%" PRId64 ",\"output_tokens\":%" PRId64
           ",\"prose_bytes\":%" PRId64 ",\"tool_bytes\":%" PRId64 "}\n",
           REPOSITORIES, corpus->turns, corpus->input, corpus->output, corpus->prose_bytes, corpus->tool_bytes);
    fflush(stdout);
}

static void corpus_release(struct corpus *corpus)
{
    vocabulary_release(&corpus->vocabulary);
    buf_release(&corpus->text);
    buf_release(&corpus->other);
    buf_release(&corpus->path);
}

bool corpus_write(const char *home, int sessions, struct error *err)
{
    struct corpus corpus = {.home = home};
    vocabulary_init(&corpus.vocabulary, SEED);
    bool ok = true;
    for (int number = 0; ok && number < sessions; number++)
        ok = write_session(&corpus, number, sessions, err);
    print_totals(&corpus);
    corpus_release(&corpus);
    return ok;
}

bool corpus_write_growing(const char *home, int client, struct error *err)
{
    struct corpus corpus = {.home = home};
    vocabulary_init(&corpus.vocabulary, SEED);
    struct log_writer *log = begin_session(&corpus, client, time_now() - 3 * DAY_MS);
    bool ok = true;
    for (struct stat status = {0}; ok && status.st_size < GROWING_BYTES; stat(log_path(log), &status)) {
        write_turn(&corpus, log, NULL);
        ok = log_flush(log, err);
    }
    for (print_totals(&corpus); ok && getchar() == '\n'; print_totals(&corpus)) {
        write_turn(&corpus, log, NULL);
        ok = log_flush(log, err);
    }
    ok = log_end(log, err) && ok;
    corpus_release(&corpus);
    return ok;
}
