#include "store/source/kit/shell_changes.h"
#include "store/util/path.h"
#include "tests/support/support.h"

/* "KIND PATH" for each, run in /app. */
static const char *changes_after(const char *command, const char *failure)
{
    struct shell_changes changes = shell_changes_of(command, "/app", failure);
    struct buf out = {0};
    LIST_EACH (const struct shell_change, change, changes.files)
        buf_join(&out, ", ", format("%s %s", TOUCH_KIND_NAMES[change->kind], path_shorten("/app", change->path)));
    assert_true(!changes.files.count || shell_may_change_files(command));
    shell_changes_release(&changes);
    return arena_take(test_arena(), &out);
}

#define assert_changes(command, expected) assert_string_equal(changes_after(command, NULL), expected)

static void edits_in_place_name_their_files_and_not_their_script(void **state)
{
    (void)state;
    assert_changes("sed -i 's/a/b/' a.c b.c", "edit a.c, edit b.c");
    assert_changes("sed -i '' -e 's/a/b/' -e 1d a.c", "edit a.c");
    assert_changes("sed -E -i.bak 1d .env", "edit .env");
    assert_changes("sed --in-place --expression=1d a.c", "edit a.c");
    assert_changes("perl -0pi -e 's/a/b/' a.c", "edit a.c");
    assert_changes("sed -n 1,5p a.c; perl -Mstrict -e 1 a.c", "");
}

static void redirections_write_unless_they_go_nowhere(void **state)
{
    (void)state;
    assert_changes("cat > a.c <<'END'\nrm b.c > c.c\nEND\necho x >>'my notes.md'", "edit a.c, edit my notes.md");
    assert_changes("echo x | sudo tee -a /etc/hosts >/dev/null", "edit /etc/hosts");
    assert_changes("make 2>&1 2>err >&2; make >/tmp/out; make >build.log; echo 'a > b'; [[ a > b ]]; ((n > 3))", "");
    struct shell_changes changes = shell_changes_of("cat <<END >a.c\none\ntwo\nEND", "/app", NULL);
    assert_string_equal(changes.files.items[0].content, "one\ntwo\n");
    shell_changes_release(&changes);
}

static void moves_copies_and_removals(void **state)
{
    (void)state;
    assert_changes("mv a.c b.c", "delete a.c, create b.c");
    assert_changes("git mv a.c src", "delete a.c, create src/a.c");
    assert_changes("cp .env.example .env; cp -r a b", "create .env");
    assert_changes("rm -f -- -a.c; git rm b.c; git rm --cached c.c", "delete -a.c, delete b.c");
    assert_changes("rm -rf node_modules .venv dist/ old.c", "delete old.c");
}

static void paths_follow_the_folder_and_are_never_guessed(void **state)
{
    (void)state;
    assert_changes("cd src && rm a.c; (cd lib; rm b.c); (rm c.c); git -C .. rm d.c",
                   "delete src/a.c, delete src/lib/b.c, delete src/c.c, delete d.c");
    assert_changes("rm *.o $OUT ~/a {a,b}.c; cd \"$DIR\"; rm a.c /app/b.c", "delete b.c");
    assert_changes("test -f a.c || touch a.c", "");
}

static void a_failed_line_keeps_what_came_before_the_failure(void **state)
{
    (void)state;
    assert_string_equal(changes_after("sed -i 1d a.c && npm test && rm b.c", "1 test failed"), "edit a.c");
    assert_string_equal(changes_after("cat >a.c <<END\nx\nEND\nmake", "make: *** Error 1"), "edit a.c");
    assert_string_equal(changes_after("sed -i 1d a.c && npm test", "sed: can't read a.c"), "");
    assert_string_equal(changes_after("cd gone && rm a.c && make", "bash: cd: gone: No such file"), "");
    assert_string_equal(changes_after("rm a.c", ""), "");
    assert_string_equal(changes_after("rm a.c && rm b.c", ""), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(edits_in_place_name_their_files_and_not_their_script),
        HOME_TEST(redirections_write_unless_they_go_nowhere),
        HOME_TEST(moves_copies_and_removals),
        HOME_TEST(paths_follow_the_folder_and_are_never_guessed),
        HOME_TEST(a_failed_line_keeps_what_came_before_the_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
