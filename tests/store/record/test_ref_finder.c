#include "store/record/history.h"
#include "store/util/text.h"
#include "tests/support/support.h"

static uint64_t seed = 1;

static int draw(int limit)
{
    seed = hash_mix(seed, 1);
    return (int)(seed % (uint64_t)limit);
}

/* Few values, so that short hashes meet their long ones, and numbers their addresses, in every order. */
static struct ref draw_ref(void)
{
    struct ref ref = {.type = draw(3), .turn = draw(10)};
    if (ref.type == REF_COMMIT) {
        ref.value = format("%.*s", 7 + draw(4), format("%07x%d%d%d", draw(60), draw(2), draw(2), draw(2)));
        return ref;
    }
    ref.value = format("%d", draw(60));
    ref.url = draw(2) ? format("https://example.invalid/%d/%s", draw(3), ref.value) : NULL;
    return ref;
}

static void many_refs_merge_as_if_each_were_compared_with_all(void **state)
{
    (void)state;
    struct history found = {0}, compared = {0};
    for (int i = 1; i <= 3000; i++) {
        struct ref ref = draw_ref();
        history_add_ref(&found, &ref);
        size_t place = 0;
        while (place < compared.refs.count && !ref_is_same(&compared.refs.items[place], &ref))
            place++;
        if (place == compared.refs.count)
            LIST_ADD(compared.refs, ref);
        else if (!compared.refs.items[place].url)
            compared.refs.items[place].url = ref.url;
        if (i % 700 == 0) {
            history_rewind(&found, 5);
            history_rewind(&compared, 5);
        }
    }
    assert_int_equal(found.refs.count, compared.refs.count);
    for (size_t i = 0; i < found.refs.count; i++) {
        assert_string_equal(found.refs.items[i].value, compared.refs.items[i].value);
        assert_true(text_equal(found.refs.items[i].url, compared.refs.items[i].url));
    }
    history_release(&found);
    history_release(&compared);
}

int main(void)
{
    const struct CMUnitTest tests[] = {HOME_TEST(many_refs_merge_as_if_each_were_compared_with_all)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
