#include "store/record/git_names.h"
#include "tests/support/support.h"

static void a_remote_gives_its_repository_without_credentials(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"https://dev:s3/cret@github.com/acme/shop.git", "acme/shop"},
        {"git@github.com:acme/shop.git", "acme/shop"},
        {"ssh://git@host:2222/group/acme/shop/", "acme/shop"},
        {"https://dev.azure.com/org/acme/_git/shop", "acme/shop"},
        {"acme/shop", "acme/shop"},
        {"/srv/git/shop.git", "(null)"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const char *name = arena_adopt(test_arena(), git_repository_of_remote(CASES[i][0]));
        assert_string_equal(name ? name : "(null)", CASES[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(a_remote_gives_its_repository_without_credentials),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
