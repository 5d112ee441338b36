#include "store/util/text.h"
#include "tests/screen/histories.h"
#include "tests/screen/screen.h"

#include <stdlib.h>
#include <wchar.h>

static void an_unknown_sequence_is_swallowed_whole(void **state)
{
    (void)state;
    static const char *const UNKNOWN_KEYS[] = {
        "\033[13;2u",      "\033[27;2;13~", "\033\r",     "\033c",      "\033é",       "\033[1;6A",
        "\033O2P",         "\033[[A",       "\033\033[A", "\033\033OA", "\033[?62;4c", "\033]11;rgb:3/3/3\a",
        "\033P>|3c\033\\",
    };
    browse_three_sessions(100, 24);
    screen_keys("/retry<Enter>");
    screen_wait("2 found");
    for (size_t i = 0; i < COUNT_OF(UNKNOWN_KEYS); i++) {
        /* Once among commands, and once in the box. */
        screen_send(format("%s/%s %zu", UNKNOWN_KEYS[i], UNKNOWN_KEYS[i], i));
        screen_wait(format("/ retry %zu ", i));
        screen_keys("<Ctrl-W><Backspace><Enter>");
    }
}

static void a_bare_escape_still_goes_back(void **state)
{
    (void)state;
    browse_three_sessions(100, 24);
    screen_keys("/budget<Enter>?");
    screen_wait("Keys");
    screen_send("\033\033");
    screen_wait("Add coupon codes");
    screen_keys("/budget");
    screen_wait_gone("Add coupon codes");
    screen_send("\033");
    screen_wait("Add coupon codes");
}

static void words_are_crossed_and_erased_under_any_term(void **state)
{
    (void)state;
    static const char *const TERMS[] = {"xterm-256color", "screen-256color", "linux"};
    static const char *const STEPS[][2] = {
        {"/one two/thrée four\033\177!", "/ one two/thrée ! "},
        {"\033b\033[1;5D<", "/ one <two/thrée ! "},
        {"\033f\033[1;3C>", "/ one <two/thrée> ! "},
        {"\033[1~\033d1", "/ 1 <two/thrée> ! "},
        {"\033[3;5~\033[4~?", "/ 1/thrée> !? "},
        {"\033\033[D+\033\033OD-", "/ -1/+thrée> !? "},
    };
    add_three_sessions();
    setenv("NCURSES_GPM_TERMS", "", 1); /* for the console, ncurses would load libgpm, which leaks */
    for (size_t term = 0; term < COUNT_OF(TERMS); term++) {
        setenv("TERM", TERMS[term], 1);
        screen_start(100, 24);
        for (size_t i = 0; i < COUNT_OF(STEPS); i++) {
            screen_send(STEPS[i][0]);
            screen_wait(STEPS[i][1]);
        }
    }
}

static void a_character_that_libc_does_not_know_is_not_a_blank(void **state)
{
    (void)state;
    text_use_utf8();
    /* Unassigned, in the block that new emoji come from. */
    assert_int_equal(wcwidth(0x1faff), -1);
    add_session(LOG_CODEX, "acme/shop", 1, "Hello", "before \U0001faff after");
    screen_start(80, 24);
    screen_wait("before \uFFFD after");
}

static void write_clipboard_program(const char *name)
{
    write_program(name, format("{ printf '%s %%s: ' \"$*\"; cat; } > \"$HOME/clipboard\"", name));
}

static void copying_uses_the_first_program_that_works_and_names_it(void **state)
{
    (void)state;
    setenv("DISPLAY", "none", 1);
    setenv("TMUX", "none", 1);
    setenv("SSH_CONNECTION", "none", 1);
    write_clipboard_program("pbcopy");
    write_clipboard_program("wl-copy");
    write_clipboard_program("tmux");
    write_program("xclip", "exit 1");
    const char *id = browse_three_sessions(100, 24);
    screen_keys("y");
    screen_wait("Copied the session's id to tmux's buffer");
    assert_string_equal(read_file("clipboard"), format("tmux load-buffer -w -: %s", id));
    assert_string_equal(screen_clipboard(), id);

    write_clipboard_program("xsel");
    screen_keys("y");
    screen_wait("Copied the session's id to the clipboard (xsel)");
    assert_string_equal(read_file("clipboard"), format("xsel --clipboard --input: %s", id));
}

static void a_program_that_stays_behind_is_not_waited_for(void **state)
{
    (void)state;
    write_program("pbcopy", "cat > \"$HOME/clipboard\"; sleep 5 &");
    browse_three_sessions(100, 24);
    screen_keys("y");
    screen_wait("to the clipboard (pbcopy)");
}

static void without_a_program_it_does_not_say_copied(void **state)
{
    (void)state;
    browse_three_sessions(80, 24);
    screen_keys("y");
    screen_wait("Asked the terminal to copy the session's id. Not every terminal does");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(an_unknown_sequence_is_swallowed_whole),
        SCREEN_TEST(a_bare_escape_still_goes_back),
        SCREEN_TEST(words_are_crossed_and_erased_under_any_term),
        SCREEN_TEST(a_character_that_libc_does_not_know_is_not_a_blank),
        SCREEN_TEST(copying_uses_the_first_program_that_works_and_names_it),
        SCREEN_TEST(a_program_that_stays_behind_is_not_waited_for),
        SCREEN_TEST(without_a_program_it_does_not_say_copied),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
