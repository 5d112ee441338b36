/* ./dev on a fresh machine, whose package manager and build tools are stand-ins. */
#include "tests/support/support.h"

#include "store/util/file.h"
#include "tests/support/machine.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* It compiles once, and its daybook prints its arguments and its input. */
static const char CMAKE[] =
    "[ \"$1\" = --build ] || { echo '-- Configuring'; exit; }\n"
    "cat >/dev/null\n"
    "[ ! -e \"$HOME/broken\" ] || { echo 'a.c:1: error: oops' >&2; exit 2; }\n"
    "[ -e \"$2/daybook\" ] || printf '[ 10%%] Building C object a.o\\n[ 90%%] Building C object b.o\\n'\n"
    "printf '#!/bin/sh\\necho \"$@\"; cat; exit 3\\n' >\"$2/daybook\"; chmod +x \"$2/daybook\"\n"
    "echo '[100%] Built target daybook'\n";

/* Of all that a build needs, only cJSON and inih are missing. */
static void make_machine(const char *manager)
{
    for (const char *const *name = ARGS("tr", "sort", "paste", "tee", "getconf"); *name; name++)
        home_add_program(*name);
    write_file("checkout/dev", read_file(source_path("dev")));
    write_program("id", "echo 1000");
    write_program("sudo", "echo sudo >>\"$HOME/calls\"; \"$@\"");
    write_program("cc", "");
    write_program("make", "");
    write_program("cmake", CMAKE);
    write_program("pkg-config", "[ -e \"$HOME/calls\" ] || { [ \"$2\" != libcjson ] && [ \"$2\" != inih ]; }");
    if (manager)
        write_program(manager, "[ \"$1\" = --prefix ] || echo \"$@\" >>\"$HOME/calls\"");
}

static struct run dev_run(void)
{
    return run_program(NULL, "typed\n", ARGS("sh", "checkout/dev", "run", "sql", "-"));
}

/* What the terminal showed. */
static const char *dev_run_on_terminal(const char *typed, int status)
{
    int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    assert_true(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    const char *device = format("%s", ptsname(terminal));
    int held = open(device, O_RDWR | O_NOCTTY);
    assert_true(held >= 0 && file_write_all(terminal, typed, strlen(typed)));
    const char *script = "exec sh checkout/dev run <\"$0\" 2>\"$0\"";
    assert_int_equal(run_program(NULL, NULL, ARGS("sh", "-c", script, device)).status, status);
    assert_true(file_write_all(held, "END", 3));
    struct buf shown = {0};
    for (char byte; !strstr(buf_text(&shown), "END") && read(terminal, &byte, 1) == 1;)
        buf_putc(&shown, byte);
    close(held);
    close(terminal);
    return arena_take(test_arena(), &shown);
}

static void each_manager_gets_its_own_names(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {{"apt-get", "libcjson-dev libinih-dev"},
                                           {"dnf", "cjson-devel inih-devel"},
                                           {"pacman", "cjson libinih"},
                                           {"brew", "cjson inih"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        home_switch(CASES[i][0]);
        make_machine(CASES[i][0]);
        assert_contains(dev_run().errors, format("missing, to be installed with %s: %s\n", CASES[i][0], CASES[i][1]));
        assert_contains(read_file("calls"), format(" %s\n", CASES[i][1]));
        assert_int_equal(strstr(read_file("calls"), "sudo") == NULL, strcmp(CASES[i][0], "brew") == 0);
    }
}

static void on_a_terminal_it_asks(void **state)
{
    (void)state;
    make_machine("apt-get");
    assert_contains(dev_run_on_terminal("n\n", 1), "libcjson-dev libinih-dev\r\nInstall them? [Y/n] ");
    assert_false(file_exists("calls"));
    assert_contains(dev_run_on_terminal("\n\004", 3), "building daybook [ 90%]");
    assert_contains(read_file("calls"), "libcjson-dev libinih-dev");
}

static void what_it_cannot_install_it_names(void **state)
{
    (void)state;
    make_machine(NULL);
    assert_contains(dev_run().errors, "Install what Debian calls: libcjson-dev libinih-dev\n");
    write_program("dnf", "exit 1");
    remove_path("bin/sudo");
    assert_contains(dev_run().errors, "there is no sudo here");
    write_program("id", "echo 0");
    struct run run = dev_run();
    assert_int_equal(run.status, 1);
    assert_contains(run.errors, "dnf could not install them");
}

static void a_build_is_quiet_unless_it_fails(void **state)
{
    (void)state;
    make_machine("apt-get");
    write_file("calls", "");
    assert_string_equal(dev_run().errors, "dev: building daybook\n");
    struct run run = dev_run();
    assert_string_equal(run.errors, "");
    assert_string_equal(run.out, "sql -\ntyped\n");
    assert_int_equal(run.status, 3);
    assert_string_equal(read_file("calls"), "");

    write_file("broken", "");
    run = dev_run();
    assert_int_equal(run.status, 1);
    assert_string_equal(run.out, "");
    assert_contains(run.errors, "a.c:1: error: oops");
}

static void uninstall_takes_away_what_install_put_there_and_no_more(void **state)
{
    (void)state;
    make_machine(NULL);
    home_add_program("rmdir");
    write_program("pkg-config", "");
    write_program(
        "cmake",
        format("if [ \"$1\" = --install ]; then\n"
               "  mkdir -p \"$4/bin\" \"$4/share/man/man1\"\n"
               "  touch \"$4/bin/daybook\" \"$4/share/man/man1/daybook.1\"\n"
               "  printf '%%s\\n%%s' \"$4/bin/daybook\" \"$4/share/man/man1/daybook.1\" >\"$2/install_manifest.txt\"\n"
               "  exit\n"
               "fi\n%s",
               CMAKE));
    write_file(".local/share/daybook/journal.db", "mine");
    const char *said = succeed(run_program(NULL, NULL, ARGS("sh", "checkout/dev", "install")));
    assert_contains(said, format("Add %s to your PATH", home_path(".local/bin")));
    assert_true(file_exists(home_path(".local/share/man/man1/daybook.1")));
    remove_path("checkout/build");
    succeed(run_program(NULL, NULL, ARGS("sh", "checkout/dev", "uninstall")));
    assert_false(file_exists(home_path(".local/bin/daybook")));
    assert_false(file_exists(home_path(".local/share/man")));
    assert_false(file_exists(home_path(".local/share/doc")));
    assert_string_equal(read_file(".local/share/daybook/journal.db"), "mine");
    assert_false(file_exists(home_path("calls"))); /* no sudo */
    assert_contains(run_program(NULL, NULL, ARGS("sh", "checkout/dev", "uninstall")).errors, "nothing was installed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(each_manager_gets_its_own_names),  HOME_TEST(on_a_terminal_it_asks),
        HOME_TEST(what_it_cannot_install_it_names),  HOME_TEST(uninstall_takes_away_what_install_put_there_and_no_more),
        HOME_TEST(a_build_is_quiet_unless_it_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
