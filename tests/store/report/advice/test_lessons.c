#include "store/report/advice/correction.h"
#include "store/report/advice/recipe.h"
#include "store/report/advice/setup.h"
#include "store/util/text.h"
#include "tests/support/support.h"

static void corrections_give_their_rule(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"no, use pnpm not npm", "Use pnpm, not npm."},
        {"Don’t use npm, use pnpm please", "Use pnpm, not npm."},
        {"use `pnpm` instead of `npm`. Then run the tests", "Use pnpm, not npm."},
        {"No. We use pnpm here", "Use pnpm."},
        {"I told you to use named exports rather than default exports", "Use named exports, not default exports."},
        {"no, use the logger not console.log", "Use logger, not console.log."},
        {"no, use vitest not jest in the web package", "Use vitest not jest in the web package."},
        {"please don't edit generated files\nand be quick", "Don't edit generated files."},
        {"always run the linter before committing", "Always run the linter before committing."},
        {"no, tests go in spec/", "Tests go in spec/."},
        {"不要用 npm，用 pnpm", "不要用 npm，用 pnpm。"},
        {"不对，请用pnpm而不是npm", "用pnpm而不是npm。"},
        {"不对，注释必须用中文写", "注释必须用中文写。"},
        {"不要修改生成的文件", "不要修改生成的文件。"},
        {"That failed. Use pnpm instead.", "Use pnpm."},
        {"no, that broke the build. Tests must not touch the network", "Tests must not touch the network."},
        {"it's pnpm, not npm", "Use pnpm, not npm."},
        {"no, this repo uses pnpm", "Use pnpm."},
        {"Add a footer. Don't touch the tests.", "none"},
        {"no, that's wrong", "correction"},
        {"no, I meant the login page", "correction"},
        {"no, use the other one", "correction"},
        {"don't commit yet", "correction"},
        {"don't do that", "correction"},
        {"不对", "correction"},
        {"no problem, carry on", "none"},
        {"no tests are failing now", "none"},
        {"No thanks", "none"},
        {"never mind", "none"},
        {"now add a footer", "none"},
        {"Use a subagent to audit it", "none"},
        {"should we use pnpm instead of npm?", "none"},
        {"不错，继续", "none"},
        {"别的文件也看看", "none"},
        {"用户不是管理员的时候显示错误", "none"},
        {"", "none"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct correction found = correction_of(CASES[i][0], test_arena());
        assert_string_equal(
            format("%s: %s", CASES[i][0], text_or(found.rule, found.is_correction ? "correction" : "none")),
            format("%s: %s", CASES[i][0], CASES[i][1]));
    }
}

static void a_command_replaces_only_the_same_job(void **state)
{
    (void)state;
    static const char *const CASES[][3] = {
        {"npm test", "pnpm test", "pnpm/npm"},
        {"npm install && npm test", "pnpm install && pnpm test", "pnpm/npm"},
        {"python tool.py", "python3 tool.py", "python3/python"},
        {"pytest tests/a.py -q", "uv run pytest tests/a.py -q 2>&1", "uv run pytest/pytest"},
        {"npm test", "cd /src/shop/web && npm test", "cd web && npm test/npm test"},
        {"cd /src/shop && npm test", "make test", "make test/npm test"},
        {"npm test", "npm run test:unit", "npm run test:unit/npm test"},
        {"npm install", "npm install --legacy-peer-deps", "npm install --legacy-peer-deps/npm install"},
        {"go build ./...", "CGO_ENABLED=0 go build ./...", "CGO_ENABLED=0 go build/go build"},
        {"npm test", "npm test", ""},
        {"npm test", "npm install", ""},
        {"npm test", "pnpm install", ""},
        {"pytest", "pytest tests/a.py", ""},
        {"pytest tests/a.py", "pytest tests/b.py", ""},
        {"npm test", "npm test || true", ""},
        {"npm test", "pnpm test | tail", ""},
        {"cat a.txt", "cat -n a.txt", ""},
        {"python a.py", "black a.py", ""},
        {"git push", "git push --force", ""},
        {"git commit", "git commit --no-verify", ""},
        {"make install", "sudo make install", ""},
        {"make", "make --help", ""},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct recipe failed, worked;
        struct substitute fix;
        bool replaces = recipe_of(CASES[i][0], "/src/shop", test_arena(), &failed) &&
                        recipe_of(CASES[i][1], "/src/shop", test_arena(), &worked) &&
                        recipe_replaces(&worked, &failed, false, test_arena(), &fix);
        assert_string_equal(format("%s: %s", CASES[i][1], replaces ? format("%s/%s", fix.wanted, fix.unwanted) : ""),
                            format("%s: %s", CASES[i][1], CASES[i][2]));
    }
}

static void instructions_give_a_rule_in_other_words_but_not_its_opposite(void **state)
{
    (void)state;
    assert_true(text_gives_rule("# Tools\r\n* Always use PNPM.\r\n", "Use pnpm, not npm.", "pnpm"));
    assert_true(text_gives_rule("Install with `pnpm install`", "Use pnpm, not npm.", "pnpm"));
    assert_true(text_gives_rule("不要用 npm，请用 pnpm", "Use pnpm, not npm.", "pnpm"));
    assert_false(text_gives_rule("Use npm, not pnpm.", "Use pnpm, not npm.", "pnpm"));
    assert_false(text_gives_rule("Use npm instead of pnpm.", "Use pnpm, not npm.", "pnpm"));
    assert_false(text_gives_rule("Use pnpm.", "Use npm, not yarn.", "npm"));
    assert_false(text_gives_rule("The settings page has tabs.", "Use tabs, not spaces.", "tabs"));
    assert_true(text_gives_rule("- Never edit a generated file by hand.", "Don't edit generated files.", NULL));
    assert_false(text_gives_rule("- Edit generated files freely.", "Don't edit generated files.", NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(corrections_give_their_rule),
        HOME_TEST(a_command_replaces_only_the_same_job),
        HOME_TEST(instructions_give_a_rule_in_other_words_but_not_its_opposite),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
