#include "tests/screen/histories.h"
#include "tests/support/support.h"
#include "ui/browser.h"
#include "ui/core/actions.h"
#include "ui/text/theme.h"

#include <string.h>

static struct keymap keymap_of(const char *config)
{
    struct keymap keymap;
    struct error err;
    write_config(config);
    require(keymap_load(test_settings(), &keymap, &err), &err);
    return keymap;
}

static const char *mistake_in(const char *config)
{
    struct error err;
    write_config(config);
    assert_false(browser_check_config(test_settings(), &err));
    return format("%s", err.message);
}

static void the_manual_lists_exactly_the_action_table(void **state)
{
    (void)state;
    struct buf tables = {0};
    for (int action = ACTION_NONE + 1; action < ACTION_COUNT; action++) {
        const struct action_info *info = &ACTIONS[action];
        if (info->section)
            buf_printf(&tables, "\n### %s\n\n| Keys | Action | Does |\n|---|---|---|\n", info->section);
        buf_puts(&tables, "| `");
        for (const char *at = info->keys; *at; at++)
            buf_puts(&tables, *at == ' ' ? "` `" : format("%c", *at));
        buf_printf(&tables, "` | `%s` | %s |\n", info->name, info->help);
    }
    assert_contains(read_file(source_path("docs/usage.md")), format("%s\n## ", arena_take(test_arena(), &tables)));
}

static void the_manual_names_every_colour_role(void **state)
{
    (void)state;
    const char *manual = read_file(source_path("docs/usage.md"));
    for (enum role role = 0; role < ROLE_FIRST_AGENT; role++)
        assert_contains(strstr(manual, "[colors]"), format("`%s`", role_name(role)));
}

static void no_view_has_two_actions_on_one_key(void **state)
{
    (void)state;
    static const unsigned VIEWS[] = {SCOPE_LIST | SCOPE_SESSION, SCOPE_STANDUP, SCOPE_COST, SCOPE_TIPS, SCOPE_SQL};
    struct keymap keymap = keymap_of("");
    for (size_t view = 0; view < COUNT_OF(VIEWS); view++)
        for (int action = ACTION_NONE + 1; action < ACTION_COUNT; action++) {
            assert_int_not_equal(keymap.keys[action][0], 0);
            for (int i = 0; i < KEYS_PER_ACTION && keymap.keys[action][i] && (ACTIONS[action].scopes & VIEWS[view]);
                 i++)
                assert_int_equal(keymap_find(&keymap, keymap.keys[action][i], VIEWS[view]), action);
        }
}

static void a_configured_key_leaves_its_default_action(void **state)
{
    (void)state;
    struct keymap keymap = keymap_of("[keys]\nstar = s, ctrl-s F5\nhide = none\nsql = Semicolon #\n");
    assert_int_equal(keymap_find(&keymap, 's', SCOPE_SESSION), ACTION_STAR);
    assert_int_equal(keymap_find(&keymap, CONTROL('S'), SCOPE_SESSION), ACTION_STAR);
    assert_int_equal(keymap_find(&keymap, PRESS_F1 + 4, SCOPE_SESSION), ACTION_STAR);
    assert_int_equal(keymap_find(&keymap, '*', SCOPE_SESSION), ACTION_NONE);
    assert_int_equal(keymap_find(&keymap, 'X', SCOPE_SESSION), ACTION_NONE);
    assert_int_equal(keymap_find(&keymap, ';', SCOPE_LIST), ACTION_SQL);
    assert_string_equal(keymap_key(&keymap, ACTION_STANDUP).text, "2");
}

static void a_mistake_gets_its_line_and_cause(void **state)
{
    (void)state;
    assert_contains(mistake_in("[keys]\nfly = f\n"), "config.ini:2: [keys] has no action 'fly'");
    assert_contains(mistake_in("[keys]\nup = x\ndown = x\n"), "config.ini:3: x is already the key of up");
    assert_contains(mistake_in("[keys]\nquit = none\n"), "config.ini:2: this leaves no key for quit");
    assert_contains(mistake_in("[keys]\nup = 1 2 3 4 5 6 7\n"), "at most 6 keys");
    assert_contains(mistake_in("[colors]\n\nsky = blue\n"), "config.ini:3: [colors] has no role 'sky'");
    assert_contains(mistake_in("[colors]\nmatch = red on teal\n"), "config.ini:2: 'teal' is not a colour");
    assert_contains(mistake_in("[colors]\nmatch = 256\n"), "'256' is not a colour");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(the_manual_lists_exactly_the_action_table), HOME_TEST(the_manual_names_every_colour_role),
        HOME_TEST(no_view_has_two_actions_on_one_key),        HOME_TEST(a_configured_key_leaves_its_default_action),
        HOME_TEST(a_mistake_gets_its_line_and_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
