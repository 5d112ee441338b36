/* Includes run one way, no folders form a circle, and each sharp edge stays in its folder. */
#include "tests/support/support.h"

#include "store/util/file.h"
#include "store/util/text.h"

#include <ctype.h>
#include <string.h>

/* From the top down. A file belongs to the first folder that starts its path, and includes only from that folder and
 * from later rows. Two folders in one row do not include each other. Subfolders need no row: the search for circles
 * keeps them in order. */
/* clang-format off */
static const char *const LAYERS[][2] = {
    {"src/"},
    {"ui/"},
    {"store/ops/"},
    {"store/exchange/"},
    {"store/report/"},
    {"store/live/"},
    {"store/query/"},
    {"store/price/"},
    {"store/index/"},
    {"store/archive/"},
    {"store/source/"},
    {"store/journal/", "store/git/"},
    {"store/schema/"},
    {"store/config/"},
    {"store/record/"},
    {"store/util/"},
};
/* clang-format on */

/* Headers that only some files may include. */
static const struct private_header {
    const char *header;
    const char *const *users;
} PRIVATE_HEADERS[] = {
    {"ui/core/app.h", ARGS("ui/core/", "ui/browser.c")}, /* views use view.h */
};

/* C11, POSIX, three that every Unix has, and the libraries. */
static const char PORTABLE_HEADERS[] =
    " assert.h ctype.h errno.h float.h inttypes.h limits.h locale.h math.h setjmp.h signal.h stdalign.h stdarg.h"
    " stdatomic.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h time.h wchar.h wctype.h"
    " dirent.h fcntl.h fnmatch.h ftw.h glob.h langinfo.h poll.h pthread.h pwd.h regex.h sched.h spawn.h strings.h"
    " sys/mman.h sys/resource.h sys/select.h sys/socket.h sys/stat.h sys/statvfs.h sys/time.h sys/types.h sys/wait.h "
    "termios.h "
    "unistd.h"
    " getopt.h sys/file.h sys/ioctl.h"
    " cJSON.h ini.h md4c.h md4c-html.h sha2.h sqlite3.h utf8proc.h xxhash.h yaml.h zstd.h ";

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

struct layer {
    const char *folder; /* NULL for a path that has no row */
    size_t row;
};

static struct layer layer_of(const char *path)
{
    for (size_t row = 0; row < COUNT_OF(LAYERS); row++)
        for (size_t i = 0; i < COUNT_OF(LAYERS[row]); i++)
            if (LAYERS[row][i] && text_starts_with(path, LAYERS[row][i]))
                return (struct layer){LAYERS[row][i], row};
    return (struct layer){0};
}

static bool may_include(const char *path, const char *header)
{
    struct layer from = layer_of(path), to = layer_of(header);
    if (!from.folder || !to.folder || strstr(header, ".."))
        return false;
    for (size_t i = 0; i < COUNT_OF(PRIVATE_HEADERS); i++)
        if (text_equal(header, PRIVATE_HEADERS[i].header))
            return starts_with_one_of(path, PRIVATE_HEADERS[i].users);
    return from.folder == to.folder || from.row < to.row;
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

struct include {
    const char *header;
    bool is_system;
};

static bool next_include(const char **rest, struct include *out)
{
    const char *line;
    for (size_t length; text_next_line(rest, &line, &length);) {
        const char *at = text_after(line, "#include ");
        if (at) {
            *out = (struct include){format("%.*s", (int)strcspn(at + 1, "\">"), at + 1), *at != '"'};
            return true;
        }
    }
    return false;
}

static const char *faults_of(const char *path, const char *text)
{
    struct buf faults = {0};
    struct include include;
    for (const char *rest = text; next_include(&rest, &include);)
        if (include.is_system ? !may_include_system(path, include.header) : !may_include(path, include.header))
            buf_printf(&faults, "%s may not include %s\n", path, include.header);
    if (!text_starts_with(path, "store/"))
        refuse_words(&faults, path, text, DATABASE_CALLS);
    if (!text_ends_with(path, "_linux.c") && !text_ends_with(path, "_portable.c"))
        refuse_words(&faults, path, text, LINUX_ONLY);
    return arena_take(test_arena(), &faults);
}

/* An include from one folder into another. */
struct arrow {
    const char *from, *to;
    const char *cause;
    bool seen;
};

struct arrows {
    struct arrow *items;
    size_t count, capacity;
};

/* Of a path, the folder that comes after its first `shared` bytes; for a file right there, the shared folder itself. */
static const char *folder_after(const char *path, size_t shared)
{
    const char *slash = strchr(path + shared, '/');
    return format("%.*s", (int)(slash ? (size_t)(slash + 1 - path) : shared), path);
}

/* An arrow joins the folders at which the two paths part. So a/x/ using b/, and b/ using a/y/, is a circle between a/
 * and b/, and a folder's own files count as one more of its subfolders. */
static void add_arrows(struct arrows *arrows, const char *path, const char *text)
{
    struct include include;
    for (const char *rest = text; next_include(&rest, &include);) {
        if (include.is_system)
            continue;
        size_t shared = 0;
        for (size_t i = 0; path[i] && path[i] == include.header[i]; i++)
            if (path[i] == '/')
                shared = i + 1;
        struct arrow arrow = {.from = folder_after(path, shared), .to = folder_after(include.header, shared)};
        bool known = text_equal(arrow.from, arrow.to);
        LIST_EACH (const struct arrow, other, *arrows)
            known = known || (text_equal(other->from, arrow.from) && text_equal(other->to, arrow.to));
        arrow.cause = format("%s includes %s", path, include.header);
        if (!known)
            LIST_ADD(*arrows, arrow);
    }
}

static bool leads_to(struct arrows *arrows, const char *from, const char *goal)
{
    LIST_EACH (struct arrow, arrow, *arrows) {
        if (arrow->seen || !text_equal(arrow->from, from))
            continue;
        arrow->seen = true;
        if (text_equal(arrow->to, goal) || leads_to(arrows, arrow->to, goal))
            return true;
    }
    return false;
}

/* Names one include for each arrow that is part of a circle. Releases the arrows. */
static const char *circles_in(struct arrows *arrows)
{
    struct buf faults = {0};
    LIST_EACH (const struct arrow, arrow, *arrows) {
        LIST_EACH (struct arrow, each, *arrows)
            each->seen = false;
        if (leads_to(arrows, arrow->to, arrow->from))
            buf_printf(&faults, "%s and %s are in a circle: %s\n", arrow->from, arrow->to, arrow->cause);
    }
    LIST_RELEASE(*arrows);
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
    assert_true(strings_contain(&paths, "src/main.c"));
    struct buf faults = {0};
    struct arrows arrows = {0};
    LIST_EACH (const char *const, path, paths) {
        const char *text = read_file(source_path(*path));
        buf_puts(&faults, faults_of(*path, text));
        add_arrows(&arrows, *path, text);
        if (text_ends_with(*path, "_linux.c") &&
            !strings_contain(&paths, format("%.*sportable.c", (int)(strlen(*path) - strlen("linux.c")), *path)))
            buf_printf(&faults, "%s has no portable twin\n", *path);
    }
    LIST_RELEASE(paths);
    buf_puts(&faults, circles_in(&arrows));
    assert_string_equal(arena_take(test_arena(), &faults), "");
}

/* Adds NAME for each line that begins `struct NAME {` or `enum NAME {`. Those that were there already are faults. */
static void add_type_names(struct strings *names, struct buf *faults, const char *path, const char *text)
{
    const char *line;
    for (size_t length; text_next_line(&text, &line, &length);) {
        const char *start = text_or(text_after(line, "struct "), text_after(line, "enum "));
        const char *end = start ? start + strcspn(start, " \n") : NULL;
        if (!text_starts_with(end, " {"))
            continue;
        const char *name = arena_strndup(test_arena(), start, (size_t)(end - start));
        if (strings_contain(names, name))
            buf_printf(faults, "%s defines %s, as another header does\n", path, name);
        LIST_ADD(*names, name);
    }
}

static void no_two_headers_give_a_type_one_name(void **state)
{
    (void)state;
    struct strings paths = {0}, names = {0};
    struct buf faults = {0};
    find_code("src", &paths);
    find_code("ui", &paths);
    find_code("store", &paths);
    LIST_EACH (const char *const, path, paths)
        if (text_ends_with(*path, ".h"))
            add_type_names(&names, &faults, *path, read_file(source_path(*path)));
    assert_true(strings_contain(&names, "session"));
    LIST_RELEASE(paths);
    LIST_RELEASE(names);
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
        {"store/ops/a.c", "store/live/a.c", "\"store/report/outline.h\""},
        {"store/git/a.c", "store/journal/a.c", "\"store/git/git.h\""},
        {"store/report/a.c", "store/source/a.c", "\"store/query/query.h\""},
        {"store/git/a.c", "store/util/a.c", "\"store/record/history.h\""},
        {"store/git/a.c", "store/new/a.c", "\"store/util/buf.h\""},
        {"ui/terminal/a.c", "src/a.c", "<curses.h>"},
        {"ui/terminal/a.c", "ui/views/a.c", "<curses.h>"},
        {"ui/terminal/a.c", "ui/terminal/a.h", "<curses.h>"},
        {"ui/core/a.c", "ui/views/a.c", "\"ui/core/app.h\""},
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

/* Takes pairs of a file and the header that it includes. */
static const char *circles_among(const char *const pairs[])
{
    struct arrows arrows = {0};
    for (; *pairs; pairs += 2)
        add_arrows(&arrows, pairs[0], format("#include \"%s\"\n", pairs[1]));
    return circles_in(&arrows);
}

static void a_circle_is_found(void **state)
{
    (void)state;
    assert_string_equal(circles_among(ARGS("ui/a/a.c", "ui/b/b.h", "ui/b/b.c", "ui/a/a.h", "ui/c/c.c", "ui/a/a.h")),
                        "ui/a/ and ui/b/ are in a circle: ui/a/a.c includes ui/b/b.h\n"
                        "ui/b/ and ui/a/ are in a circle: ui/b/b.c includes ui/a/a.h\n");
    assert_contains(circles_among(ARGS("ui/a/a.c", "ui/b/b.h", "ui/b/b.c", "ui/c/c.h", "ui/c/c.c", "ui/a/a.h")),
                    "ui/c/ and ui/a/ are in a circle");
    assert_contains(circles_among(ARGS("ui/a/a.c", "ui/a/x/x.h", "ui/a/x/x.c", "ui/a/a.h")),
                    "ui/a/ and ui/a/x/ are in a circle");
    assert_contains(circles_among(ARGS("ui/a/x/x.c", "ui/b/b.h", "ui/b/b.c", "ui/a/y/y.h")),
                    "ui/a/ and ui/b/ are in a circle");
    assert_string_equal(
        circles_among(ARGS("ui/a/a.c", "ui/a/x/x.h", "ui/a/x/x.c", "ui/ab/b.h", "ui/a/a.c", "ui/a/b.h")), "");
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
        HOME_TEST(the_tree_keeps_to_its_layers), HOME_TEST(no_two_headers_give_a_type_one_name),
        HOME_TEST(a_wrong_include_is_found),     HOME_TEST(a_circle_is_found),
        HOME_TEST(a_call_out_of_place_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
