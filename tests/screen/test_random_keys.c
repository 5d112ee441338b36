#include "store/util/map.h"
#include "store/util/text.h"
#include "tests/screen/screen.h"
#include "ui/core/actions.h"

#include <string.h>

enum {
    PRESSES = 10000,
    PRESSES_PER_BURST = 5
};

static int64_t seed = 1;

static int random_below(int limit)
{
    seed = (int64_t)(hash_bytes(&seed, sizeof seed, 0) >> 1);
    return (int)(seed % limit);
}

/* Any key of any action, but for those that would end the run or empty the history. */
static const char *random_action_key(const struct keymap *keymap)
{
    int action = 1 + random_below(ACTION_COUNT - 1);
    if (action == ACTION_QUIT || action == ACTION_SUSPEND ||
        ((action == ACTION_HIDE || action == ACTION_REINDEX) && random_below(10)))
        action = ACTION_OPEN;
    return format("<%s>", key_label(keymap->keys[action][0]).text);
}

static void press_something(const struct keymap *keymap)
{
    static const char *const OTHERS[] = {"<Enter>",  "<Esc>",  "<Tab>",    "<Down>",     "<Backspace>",
                                         "<Delete>", "<Left>", "<Ctrl-W>", "<Home>",     "e",
                                         "\"",       "登",     "😀",        "/the<Enter>"};
    /* Clicks are on odd rows and heights are even, so that no click is on the footer, where one would quit. */
    int kind = random_below(100), x = 1 + random_below(100), y = random_below(30) | 1;
    if (kind < 1)
        screen_resize(random_below(3) ? 40 + random_below(140) : 2 + random_below(20), 2 + random_below(48) / 2 * 2);
    else if (kind < 2)
        screen_paste("select\t*\nfrom \033[31m");
    else if (kind < 6)
        screen_send(format("\033[<0;%d;%dM\033[<0;%d;%dm", x, y, x, y));
    else if (kind < 8)
        screen_wheel(x, y, random_below(2));
    else if (kind < 45)
        screen_keys(OTHERS[random_below(COUNT_OF(OTHERS))]);
    else
        screen_keys(random_action_key(keymap));
}

static const char *const VIEW_SIGNS[] = {"╭ Sessions ", "╭ Standup", " Week ",   " Cost tips ",
                                         "╭ Query",     "╭ Keys",    "╭ Sources"};

static void note_views(bool seen[])
{
    screen_wait_frame();
    const char *text = screen_text();
    for (size_t i = 0; i < COUNT_OF(VIEW_SIGNS); i++)
        seen[i] |= strstr(text, VIEW_SIGNS[i]) != NULL;
}

static void ten_thousand_random_keys_leave_it_alive_and_leak_nothing(void **state)
{
    (void)state;

    struct keymap keymap;
    assert_true(keymap_load(test_settings(), &keymap, NULL));
    home_add_sample("copilot-cli");
    /* Another program on the terminal would eat the keys. */
    setenv("PAGER", "exit 0", 1);
    setenv("EDITOR", ":", 1);
    screen_start(100, 30);
    screen_wait("turn 1 of");
    bool seen[COUNT_OF(VIEW_SIGNS)] = {0};
    for (int count = 1; count <= PRESSES; count++) {
        press_something(&keymap);
        if (count % PRESSES_PER_BURST == 0)
            note_views(seen);
    }
    for (size_t i = 0; i < COUNT_OF(VIEW_SIGNS); i++)
        if (!seen[i])
            fail_msg("the keys never reached the view that shows \"%s\"", VIEW_SIGNS[i]);
    screen_resize(100, 30);
    screen_keys("<Enter><Enter><Esc><Esc>b<Esc><Esc><Esc><Esc>?");
    screen_wait("Show the standup");
    screen_keys("q");
    assert_int_equal(screen_wait_exit(), 0);
    assert_terminal_restored();
}

/* Takes another seed as its argument. */
int main(int count, char **arguments)
{
    if (count > 1)
        text_to_int(arguments[1], &seed);
    const struct CMUnitTest tests[] = {SCREEN_TEST(ten_thousand_random_keys_leave_it_alive_and_leak_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
