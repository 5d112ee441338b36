/* The scratch HOME and its files. */
#include "tests/support/support.h"

#include "store/schema/index_db.h"
#include "store/util/db.h"
#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/process.h"
#include "store/util/text.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

extern char **environ; /* NOLINT(readability-redundant-declaration): only some libcs declare it */

struct cleanup {
    void (*run)(void *thing);
    void *thing;
};

static struct {
    char *scratch;
    struct arena arena;
    LIST(struct cleanup) cleanups;
} test;

struct arena *test_arena(void)
{
    return &test.arena;
}

void at_test_end(void (*run)(void *thing), void *thing)
{
    LIST_ADD(test.cleanups, (struct cleanup){run, thing});
}

const char *format(const char *template, ...)
{
    struct buf text = {0};
    va_list args;
    va_start(args, template);
    buf_vprintf(&text, template, args);
    va_end(args);
    return arena_take(&test.arena, &text);
}

void home_switch(const char *name)
{
    const char *home = format("%s/%s", test.scratch, name ? name : "home");
    assert_true(folder_make(home, NULL));
    assert_int_equal(chdir(home), 0);
    setenv("HOME", home, 1);
    setenv("PATH", format("%s/bin:%s", home, TOOLS_FOLDER), 1);
}

static void clear_environment(void)
{
    while (environ && *environ)
        unsetenv(format("%.*s", (int)strcspn(*environ, "="), *environ));
}

int home_setup(void **state)
{
    (void)state;
    clear_environment();
    char *made = folder_make_temporary("test", NULL);
    test.scratch = made ? realpath(made, NULL) : NULL;
    free(made);
    if (!test.scratch || !folder_make(format("%s/tmp", test.scratch), NULL))
        return -1;
    home_switch(NULL);
    setenv("TMPDIR", format("%s/tmp", test.scratch), 1);
    setenv("TZ", "UTC", 1);
    setenv("LANG", "C.UTF-8", 1);
    setenv("DAYBOOK_NOW", TEST_NOW, 1);
    setenv("GIT_CONFIG_NOSYSTEM", "1", 1);
    setenv("GIT_AUTHOR_NAME", "dev", 1);
    setenv("GIT_COMMITTER_NAME", "dev", 1);
    setenv("EMAIL", "dev@example.com", 1);
    tzset();
    text_use_utf8();
    process_set_self(DAYBOOK_BINARY);
    return 0;
}

int home_teardown(void **state)
{
    (void)state;
    for (size_t i = test.cleanups.count; i-- > 0;)
        test.cleanups.items[i].run(test.cleanups.items[i].thing);
    LIST_RELEASE(test.cleanups);
    int moved = chdir("/");
    folder_remove(test.scratch);
    free(test.scratch);
    arena_release(&test.arena);
    return moved;
}

const char *home_path(const char *path)
{
    return *path == '/' ? path : *path ? format("%s/%s", getenv("HOME"), path) : format("%s", getenv("HOME"));
}

const char *source_path(const char *path)
{
    return format("%s/%s", SOURCE_FOLDER, path);
}

void home_add_sample(const char *set)
{
    const char *home = home_path("");
    assert_int_equal(chdir(test.scratch), 0);
    assert_int_equal(rmdir(home), 0);
    succeed(run_program(
        NULL, NULL, ARGS(PYTHON, "-B", source_path("tests/tools/sample_home.py"), format("samples/%s", set), home)));
    assert_int_equal(chdir(home), 0);
}

const cJSON *sample_truth(const char *set)
{
    static const char RECORDED_HOME[] = "/home/dev";
    const char *rest = read_file(source_path(format("tests/samples/%s/truth.json", set)));
    struct buf moved = {0};
    for (const char *at; (at = strstr(rest, RECORDED_HOME)); rest = at + strlen(RECORDED_HOME)) {
        buf_add(&moved, rest, (size_t)(at - rest));
        buf_puts(&moved, home_path(""));
    }
    buf_puts(&moved, rest);
    return parse_json(arena_take(&test.arena, &moved));
}

const cJSON *sample_session(const char *set, const char *key)
{
    const cJSON *session, *sessions = json_array(sample_truth(set), "sessions");
    cJSON_ArrayForEach (session, sessions)
        if (json_is(session, "key", key))
            return session;
    fail_msg("%s has no session %s", set, key);
    return NULL;
}

static const char *with_its_folder(const char *path)
{
    path = home_path(path);
    assert_true(folder_make(arena_adopt(&test.arena, path_folder(path)), NULL));
    return path;
}

static void put_bytes(const char *path, int flags, const void *bytes, size_t length)
{
    int fd = open(with_its_folder(path), O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0644);
    assert_true(fd >= 0 && file_write_all(fd, bytes, length));
    close(fd);
}

void write_bytes(const char *path, const void *bytes, size_t length)
{
    put_bytes(path, O_TRUNC, bytes, length);
}

void write_file(const char *path, const char *text)
{
    put_bytes(path, O_TRUNC, text, strlen(text));
}

void append_file(const char *path, const char *text)
{
    put_bytes(path, O_APPEND, text, strlen(text));
}

const char *read_file(const char *path)
{
    struct buf text = {0};
    struct error err;
    require(file_read(home_path(path), SIZE_MAX / 2, &text, &err), &err);
    return arena_take(&test.arena, &text);
}

void remove_path(const char *path)
{
    assert_true(file_exists(home_path(path)));
    folder_remove(home_path(path));
}

void write_program(const char *name, const char *script)
{
    const char *path = home_path(format("bin/%s", name));
    write_file(path, text_starts_with(script, "#!") ? script : format("#!/bin/sh\n%s\n", script));
    assert_int_equal(chmod(path, 0755), 0);
}

void run_sqlite(const char *path, const char *statements)
{
    struct error err;
    sqlite3 *db = index_db_open(with_its_folder(path), SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, &err);
    bool ok = db && db_exec(db, "PRAGMA synchronous = OFF", &err) && db_exec(db, statements, &err);
    sqlite3_close(db);
    require(ok, &err);
}

const char *quoted(const char *text)
{
    char *copy = arena_strndup(&test.arena, text, strlen(text));
    for (char *at = copy; *at; at++)
        *at = (char)(*at == '\'' ? '"' : *at == '`' ? '\'' : *at);
    return copy;
}
