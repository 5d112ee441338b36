/* After any sequence of changes to the sources, a refreshed index equals one built from nothing. */
#include "tests/support/support.h"

#include "store/query/search/search.h"
#include "store/report/cost/cost.h"
#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/text.h"
#include "tests/support/made_up.h"
#include "tests/support/random.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

enum {
    SEEDS = 4,
    STEPS = 45
};

static const char *const WORDS[] = {"ant", "bee", "beetle", "cicada", "moth", "wasp"};

/* The writer writes in another HOME, from which its log is copied in pieces of any size. */
struct subject {
    enum log_client client;
    struct log_writer *log;
    const char *path;
    size_t copied;
};

struct world {
    uint64_t random;
    LIST(struct subject) subjects;
};

static const char *words(struct world *world)
{
    return format("%s %s", RANDOM_ITEM(&world->random, WORDS), RANDOM_ITEM(&world->random, WORDS));
}

static void write_turn(struct world *world, struct log_writer *log)
{
    log_prompt(log, words(world));
    for (size_t steps = random_below(&world->random, 5); steps; steps--) {
        const char *file = format("src/%s.c", RANDOM_ITEM(&world->random, WORDS));
        log_usage(log, (struct log_tokens){.input = 900, .cache_read = 500, .output = (int64_t)steps});
        switch (random_below(&world->random, 7)) {
        case 0:
            log_shell(log, format("make %s", words(world)), words(world), (int)random_below(&world->random, 2));
            break;
        case 1:
            log_shell(log, "git commit -m Work", format("[main abcdef%zu] Work", random_below(&world->random, 3)), 0);
            break;
        case 2:
            log_read(log, file, words(world));
            break;
        case 3:
            log_edit(log, file, "old\n", "new\n");
            break;
        case 4:
            log_remark(log, words(world));
            break;
        case 5:
            log_reasoning(log, words(world));
            break;
        default:
            log_compaction(log, words(world), (struct log_tokens){.input = 70, .output = 7});
        }
    }
    log_reply(log, words(world));
    made_up_flush(log);
}

static void grow(struct world *world, struct subject *subject)
{
    write_turn(world, subject->log);
    const char *rest = read_file(log_path(subject->log)) + subject->copied;
    size_t length = random_below(&world->random, 2) ? strlen(rest) : random_below(&world->random, strlen(rest));
    append_file(subject->path, format("%.*s", (int)length, rest));
    subject->copied += length;
}

static void create(struct world *world)
{
    struct subject subject = {.client = (enum log_client)random_below(&world->random, 3)};
    home_switch("writer");
    subject.log =
        made_up_begin(subject.client, NULL, "acme/shop", 200 - (int)world->subjects.count - (int)(world->random % 100));
    subject.path = path_below(home_path(""), log_path(subject.log));
    home_switch(NULL);
    grow(world, &subject);
    LIST_ADD(world->subjects, subject);
}

static void move_or_rename(struct world *world, struct subject *subject)
{
    if (subject->client == LOG_COPILOT) {
        write_file(format(".copilot/session-state/%s/workspace.yaml", log_id(subject->log)),
                   format("name: %s\nuser_named: true\n", words(world)));
        return;
    }
    const char *text = read_file(subject->path);
    remove_path(subject->path);
    subject->path = format(subject->client == LOG_CODEX ? ".codex/archived_sessions/%s" : ".claude/projects/-moved/%s",
                           path_name(subject->path));
    write_file(subject->path, text);
}

/* Claude Code forks by copying the log, and Codex compresses an old one. */
static void copy_or_compress(struct world *world, const struct subject *subject)
{
    const char *text = read_file(subject->path);
    if (subject->client == LOG_CLAUDE) {
        write_file(format(".claude/projects/-forks/fork-%zu.jsonl", random_below(&world->random, 3)), text);
    } else if (subject->client == LOG_CODEX) {
        size_t room = ZSTD_compressBound(strlen(text));
        char *packed = arena_alloc(test_arena(), room);
        write_bytes(format("%s.zst", subject->path), packed, ZSTD_compress(packed, room, text, strlen(text), 1));
        remove_path(subject->path);
    }
}

static void change(struct world *world, struct subject *subject)
{
    size_t kind = file_exists(subject->path) ? random_below(&world->random, 12) : 0;
    char *text = kind ? (char *)read_file(subject->path) : NULL;
    if (!text || kind < 6) {
        grow(world, subject);
    } else if (kind == 6) {
        assert_int_equal(truncate(subject->path, (off_t)random_below(&world->random, strlen(text))), 0);
    } else if (kind == 7) {
        for (char *at = text; (at = strstr(at, "moth"));)
            *at = 'g';
        write_file(subject->path, text);
        grow(world, subject);
    } else if (kind == 8) {
        move_or_rename(world, subject);
    } else if (kind == 9) {
        copy_or_compress(world, subject);
    } else if (kind == 10) {
        append_file(subject->path, text);
    } else {
        remove_path(subject->path);
    }
}

/* word_start is no part of the dump, so it is compared with search_index here. */
static void assert_short_words_agree(struct query *query)
{
    static const char *const PREFIXES[] = {"b", "bee", "moth", "goth", "was"};
    for (size_t i = 0; i < COUNT_OF(PREFIXES); i++) {
        struct search_result result;
        struct error err;
        require(query_search(query, &(struct search_request){.text = PREFIXES[i], .filter.all = true}, &result, &err),
                &err);
        size_t found = result.found;
        search_result_release(&result);
        assert_sql(format("%zu", found),
                   "SELECT count(DISTINCT session_id) FROM search_index WHERE search_index MATCH '%s*'", PREFIXES[i]);
    }
}

/* Nor is spend_pack, which the cost report reads. */
static void assert_costs_agree(struct query *query)
{
    struct cost_report report;
    struct error err;
    require(cost_build(query, &(struct cost_request){.by = BY_MODEL}, &report, &err), &err);
    struct cost_sum sum = report.total.sum;
    cost_report_release(&report);
    assert_sql(format("%" PRId64 "|%" PRId64 "|%" PRId64, sum.input, sum.cache_read, sum.output),
               "SELECT coalesce(sum(input_tokens), -1), coalesce(sum(cache_read_tokens), -1), "
               "coalesce(sum(output_tokens), -1) FROM usage");
}

static void run_seed(void **state)
{
    struct world world = {.random = strtoull(*state, NULL, 10)};
    struct query *query = test_query();
    for (int step = 0; step < STEPS; step++) {
        for (size_t changes = 1 + random_below(&world.random, 2); changes; changes--) {
            if (world.subjects.count < 2 || random_below(&world.random, 10) == 0)
                create(&world);
            else
                change(&world, &world.subjects.items[random_below(&world.random, world.subjects.count)]);
        }
        assert_index_is_fresh();
        if (step % 5 == 0) {
            assert_short_words_agree(query);
            assert_costs_agree(query);
        }
    }
    assert_sql("1", "SELECT count(*) > 5 FROM turns");
    LIST_RELEASE(world.subjects);
}

int main(int argc, char **argv)
{
    int64_t first = 1;
    if (argc > 1 && !text_to_int(argv[1], &first))
        return fputs("usage: test_random_changes [FIRST_SEED]\n", stderr) != EOF;
    struct CMUnitTest tests[SEEDS];
    char names[SEEDS][32];
    for (int i = 0; i < SEEDS; i++) {
        snprintf(names[i], sizeof names[i], "%d", (int)first + i);
        tests[i] = (struct CMUnitTest){names[i], run_seed, home_setup, home_teardown, names[i]};
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
