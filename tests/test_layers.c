/* Includes run one way, and each sharp edge stays in its folder. */
#include "tests/support/support.h"

#include "store/util/file.h"
#include "store/util/text.h"

#include <ctype.h>
#include <string.h>

/* Anyone may include from their own layer and from these. */
static const char *const COMMON[] = {"store/util/", "store/record/", "store/config/", "store/schema/", NULL};

/* The first row whose path starts the file's holds. A layer has no row until someone decides where it stands. */
static const struct layer {
    const char *path;
    const char *const *may_include;
} LAYERS[] = {
    {"src/demo/", ARGS("src/demo/", "store/git/", "store/source/kit/diff.h")},
    {"src/", ARGS("src/", "ui/", "store/report/", "store/exchange/", "store/query/", "store/index/", "store/journal/",
                  "store/git/", "store/price/")},
    {"ui/text/", ARGS("ui/text/", "store/query/search/pattern.h")},
    {"ui/terminal/", ARGS("ui/terminal/", "ui/text/")},
    {"ui/widgets/", ARGS("ui/widgets/", "ui/terminal/", "ui/text/", "ui/core/actions.h")},
    {"ui/",
     ARGS("ui/", "store/report/", "store/exchange/", "store/query/", "store/index/", "store/journal/", "store/git/")},
    {"store/exchange/", ARGS("store/exchange/", "store/report/", "store/query/", "store/journal/", "store/archive/")},
    {"store/report/", ARGS("store/report/", "store/query/", "store/price/", "store/git/")},
    {"store/query/originals.c", ARGS("store/query/", "store/source/")},          /* loads a tool's whole output */
    {"store/query/filter.c", ARGS("store/query/", "store/source/kit/source.h")}, /* names the agents */
    {"store/query/", ARGS("store/query/", "store/price/", "store/archive/")},
    {"store/price/", ARGS("store/price/")},
    {"store/index/", ARGS("store/index/", "store/archive/", "store/source/", "store/journal/", "store/git/")},
    {"store/source/", ARGS("store/source/", "store/archive/")},
    {"store/archive/", ARGS("store/archive/")},
    {"store/journal/", ARGS("store/journal/")},
    {"store/git/", ARGS("store/git/")},
    {"store/schema/", ARGS(NULL)},
    {"store/config/", ARGS(NULL)},
    {"store/record/", ARGS(NULL)},
    {"store/util/", NULL}, /* not even records */
};

/* C11, POSIX, three that every Unix has, and the libraries. */
static const char PORTABLE_HEADERS[] =
    " assert.h ctype.h errno.h float.h inttypes.h limits.h locale.h math.h setjmp.h signal.h stdalign.h stdarg.h"
    " stdatomic.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h time.h wchar.h wctype.h"
    " dirent.h fcntl.h fnmatch.h ftw.h glob.h langinfo.h poll.h pthread.h pwd.h regex.h sched.h spawn.h strings.h"
    " sys/mman.h sys/resource.h sys/socket.h sys/stat.h sys/statvfs.h sys/time.h sys/types.h sys/wait.h termios.h "
    "unistd.h"
    " getopt.h sys/file.h sys/ioctl.h"
    " cJSON.h ini.h md4c.h md4c-html.h sqlite3.h utf8proc.h xxhash.h yaml.h zstd.h ";

/* What portable headers declare only on Linux. */
static const char *const LINUX_ONLY[] = {
    "\"/proc/",  "\"/sys/",    "__linux__", "pipe2(",     "dup3(",        "accept4(",     "ppoll(",
    "memrchr(",  "strchrnul(", "mempcpy(",  "rawmemchr(", "qsort_r(",     "fallocate(",   "renameat2(",
    "statx(",    "syscall(",   "gettid(",   "execvpe(",   "prlimit(",     "memfd_create", "sched_getaffinity",
    "O_TMPFILE", "O_PATH",     "O_NOATIME", "POLLRDHUP",  "SOCK_CLOEXEC", "F_SETPIPE_SZ", "secure_getenv",
    NULL};
static const char *const DATABASE_CALLS[] = {"sqlite3_open_v2(",
                                             "sqlite3_open(",
                                             "sqlite3_prepare",
                                             "sqlite3_exec(",
                                             "sqlite3_step(",
                                             "query_prepare(",
                                             "stmt_prepare(",
                                             "db_open(",
                                             "db_exec(",
                                             "db_read_int(",
                                             NULL};

static bool starts_with_one_of(const char *text, const char *const starts[])
{
    while (*starts && !text_starts_with(text, *starts))
        starts++;
    return *starts;
}

static bool may_include(const char *path, const char *header)
{
    for (const struct layer *layer = LAYERS; layer < LAYERS + COUNT_OF(LAYERS) && !strstr(header, ".."); layer++)
        if (text_starts_with(path, layer->path))
            return layer->may_include
                       ? starts_with_one_of(header, layer->may_include) || starts_with_one_of(header, COMMON)
                       : text_starts_with(header, layer->path);
    return false;
}

static bool may_include_system(const char *path, const char *header)
{
    /* Not in a header, through which it would spread. */
    if (text_is_one_of(header, ARGS("curses.h", "term.h", "termcap.h")))
        return text_starts_with(path, "ui/terminal/") && text_ends_with(path, ".c");
    return strstr(PORTABLE_HEADERS, format(" %s ", header)) || text_ends_with(path, "_linux.c");
}

static void refuse_words(struct buf *faults, const char *path, const char *text, const char *const words[])
{
    for (; *words; words++)
        for (const char *at = text; (at = strstr(at, *words)); at++)
            if (at == text || !(isalnum((unsigned char)at[-1]) || at[-1] == '_')) {
                buf_printf(faults, "%s may not use %s\n", path, *words);
                break;
            }
}

static const char *faults_of(const char *path, const char *text)
{
    struct buf faults = {0};
    const char *line;
    size_t length;
    for (const char *rest = text; text_next_line(&rest, &line, &length);) {
        const char *at = text_after(line, "#include ");
        const char *header = at ? format("%.*s", (int)strcspn(at + 1, "\">"), at + 1) : NULL;
        if (at && !(*at == '"' ? may_include : may_include_system)(path, header))
            buf_printf(&faults, "%s may not include %s\n", path, header);
    }
    if (!text_starts_with(path, "store/"))
        refuse_words(&faults, path, text, DATABASE_CALLS);
    if (!text_ends_with(path, "_linux.c") && !text_ends_with(path, "_portable.c"))
        refuse_words(&faults, path, text, LINUX_ONLY);
    return arena_take(test_arena(), &faults);
}

static void find_code(const char *folder, struct strings *paths)
{
    struct strings names = {0};
    assert_true(folder_list(source_path(folder), test_arena(), &names, NULL));
    LIST_EACH (const char *const, name, names) {
        const char *path = format("%s/%s", folder, *name);
        if (file_is_folder(source_path(path)))
            find_code(path, paths);
        else if (text_ends_with(path, ".c") || text_ends_with(path, ".h"))
            LIST_ADD(*paths, path);
    }
    LIST_RELEASE(names);
}

static void the_tree_keeps_to_its_layers(void **state)
{
    (void)state;
    struct strings paths = {0};
    find_code("src", &paths);
    find_code("ui", &paths);
    find_code("store", &paths);
    assert_true(strings_contain(&paths, "store/index/watch_linux.c"));
    struct buf faults = {0};
    LIST_EACH (const char *const, path, paths) {
        buf_puts(&faults, faults_of(*path, read_file(source_path(*path))));
        if (text_ends_with(*path, "_linux.c") &&
            !strings_contain(&paths, format("%.*sportable.c", (int)(strlen(*path) - strlen("linux.c")), *path)))
            buf_printf(&faults, "%s has no portable twin\n", *path);
    }
    LIST_RELEASE(paths);
    assert_string_equal(arena_take(test_arena(), &faults), "");
}

static void a_wrong_include_is_found(void **state)
{
    (void)state;
    static const struct {
        const char *allowed, *refused, *include;
    } CASES[] = {
        {"src/a.c", "store/report/a.c", "\"ui/browser.h\""},
        {"src/a.c", "ui/a.c", "\"src/output/output.h\""},
        {"store/index/a.c", "ui/a.c", "\"store/source/kit/source.h\""},
        {"store/index/a.c", "src/commands/a.c", "\"store/source/kit/source.h\""},
        {"store/query/originals.c", "store/query/a.c", "\"store/source/kit/reading.h\""},
        {"store/report/a.c", "store/source/a.c", "\"store/query/query.h\""},
        {"store/git/a.c", "store/util/a.c", "\"store/record/history.h\""},
        {"store/git/a.c", "store/new/a.c", "\"store/util/buf.h\""},
        {"ui/terminal/a.c", "src/a.c", "<curses.h>"},
        {"ui/terminal/a.c", "ui/views/a.c", "<curses.h>"},
        {"ui/terminal/a.c", "ui/terminal/a.h", "<curses.h>"},
        {"ui/core/a.c", "ui/widgets/a.c", "\"ui/core/view.h\""},
        {"store/index/a_linux.c", "store/index/a_portable.c", "<sys/inotify.h>"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const char *text = format("/* A file. */\n#include %s\n", CASES[i].include);
        assert_string_equal(faults_of(CASES[i].allowed, text), "");
        assert_contains(faults_of(CASES[i].refused, text), format("%s may not include", CASES[i].refused));
    }
    assert_contains(faults_of("ui/a.c", "#include \"ui/../src/output.h\"\n"), "may not include");
    assert_contains(faults_of("ui/a.c", "#include <src/output/output.h>\n"), "may not include");
}

static void a_call_out_of_place_is_found(void **state)
{
    (void)state;
    assert_string_equal(faults_of("ui/a.c", "sqlite3_step(row);"), "ui/a.c may not use sqlite3_step(\n");
    assert_string_equal(faults_of("store/query/a.c", "sqlite3_step(row);"), "");
    assert_string_equal(faults_of("store/util/a.c", "pipe2(ends, 0);"), "store/util/a.c may not use pipe2(\n");
    assert_string_equal(faults_of("store/util/a_linux.c", "pipe2(ends, 0);"), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(the_tree_keeps_to_its_layers),
        HOME_TEST(a_wrong_include_is_found),
        HOME_TEST(a_call_out_of_place_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
