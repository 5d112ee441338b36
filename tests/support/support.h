/* What every test shares: a scratch HOME, files in it, the real binary, and SQL over what that indexed.
 * Text that these return, and every `struct run`, lives until the test ends. A helper that fails, fails the test. */
#pragma once

#include "store/config/settings.h"
#include "store/util/arena.h"
#include "store/util/json.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* The clock of every test, a Friday, shortly after the samples were recorded. The zone is UTC. */
#define TEST_NOW "2026-12-25T12:00:00.000Z"

/* Runs the test in an empty HOME of its own, which is also its working folder. The environment is HOME, TMPDIR, TZ,
 * LANG, DAYBOOK_NOW and a PATH of $HOME/bin and a folder that holds only git and a few POSIX tools; setenv adds more.
 */
#define HOME_TEST(test) cmocka_unit_test_setup_teardown(test, home_setup, home_teardown)
int home_setup(void **state);
int home_teardown(void **state);

struct arena *test_arena(void);
void at_test_end(void (*run)(void *thing), void *thing);
/* Fails the test with the error's message. */
void require(bool ok, const struct error *err);
PRINTF_LIKE(1, 2) const char *format(const char *template, ...);
/* Relative paths, here and below, are below HOME. */
const char *home_path(const char *path);
/* Switches to a second HOME beside the first, made if need be, or with NULL back to the first. */
void home_switch(const char *name);
/* Fills the HOME, which must be empty, from tests/samples/SET, with its git repositories. */
void home_add_sample(const char *set);
/* The set's truth.json, with its paths moved to this HOME. */
const cJSON *sample_truth(const char *set);
/* The session of this key in it. */
const cJSON *sample_session(const char *set, const char *key);
/* A path below the checkout. */
const char *source_path(const char *path);

void write_file(const char *path, const char *text); /* makes its folders */
void write_bytes(const char *path, const void *bytes, size_t length);
void append_file(const char *path, const char *text);
const char *read_file(const char *path);
void remove_path(const char *path);
/* An executable shell script in $HOME/bin. */
void write_program(const char *name, const char *script);
/* Runs statements on a database, which it creates if need be. */
void run_sqlite(const char *path, const char *statements);
/* Turns ' into ", so that JSON in a test needs no escapes. A ` gives a real '. */
const char *quoted(const char *text);

struct run {
    int status;
    const char *out, *errors;
};

#define ARGS(...) ((const char *const[]){__VA_ARGS__, NULL})
/* `folder` and `input` may be NULL. A sanitizer's report fails the test. */
struct run run_program(const char *folder, const char *input, const char *const argv[]);
struct run run_daybook(const char *folder, const char *input, const char *const args[]);
#define daybook(...) run_daybook(NULL, NULL, ARGS(__VA_ARGS__))
/* These require exit 0, and give stdout. */
const char *succeed(struct run run);
#define daybook_ok(...) succeed(daybook(__VA_ARGS__))
#define daybook_json(...) parse_json(daybook_ok(__VA_ARGS__))
#define git_ok(folder, ...) succeed(run_program(folder, NULL, ARGS("git", __VA_ARGS__)))
const cJSON *parse_json(const char *text);

/* In process. */
const struct settings *test_settings(void); /* loaded afresh by each call */
void refresh(void);
/* Refreshes, and opens a query that is closed when the test ends. */
struct query *test_query(void);
/* Refreshes, then runs SQL on the public tables: columns joined by "|", rows by "\n", NULL as "NULL". */
PRINTF_LIKE(1, 2) const char *sql(const char *template, ...);
/* Every public table and the problems, without row ids, in a fixed order: for comparing two indexes. */
const char *dump_index(void);
/* Fails unless a refresh of the present index gives the same dump as an index built from nothing. */
void assert_index_is_fresh(void);

void check_contains(const char *text, const char *part, bool wanted, const char *file, int line);
#define assert_contains(text, part) check_contains(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_contains(text, part, false, __FILE__, __LINE__)
#define assert_sql(expected, ...) assert_string_equal(sql(__VA_ARGS__), expected)
