#include "tests/support/support.h"

#include "store/util/number.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

static const char *cleaned(const char *text)
{
    struct buf out = {0};
    text_add_clean(&out, text, strlen(text));
    return arena_take(test_arena(), &out);
}

static const char *clipped(const char *text, int cells)
{
    struct buf out = {0};
    int used = text_add_clipped(&out, text, cells);
    assert_int_equal(used, text_width(buf_text(&out), out.length));
    return arena_take(test_arena(), &out);
}

static const char *owned(char *text)
{
    return text ? arena_adopt(test_arena(), text) : "(null)";
}

static void controls_become_visible(void **state)
{
    (void)state;
    assert_string_equal(cleaned("\033]52;c;x\a\033[2J✓"), "␛]52;c;x␇␛[2J✓");
    assert_string_equal(cleaned("a\r\nb\rc\td"), "a\nb\nc\td");
    assert_string_equal(cleaned("\xc2\x9b"
                                "31m \xff \x7f"),
                        "\uFFFD31m \uFFFD ␡");
    assert_string_equal(cleaned("one\xe2\x80\xa8two"), "one\ntwo");
}

static void a_line_is_cut_by_characters(void **state)
{
    (void)state;
    assert_string_equal(owned(text_line("  fix\n\tthe   bug ", 80)), "fix the bug");
    assert_string_equal(owned(text_line("議事録のテンプレート", 4)), "議事録…");
    assert_string_equal(owned(text_line("four", 4)), "four");
    assert_string_equal(owned(text_line("ab cd", 4)), "ab…");
}

static void clipping_counts_cells_and_keeps_graphemes_whole(void **state)
{
    (void)state;
    assert_string_equal(clipped("議事録", 6), "議事録");
    assert_string_equal(clipped("議事録", 5), "議事…");
    assert_string_equal(clipped("議事録", 4), "議…");
    assert_string_equal(clipped("cafe\xcc\x81s!", 5), "cafe\xcc\x81…");
    assert_string_equal(clipped("a👩‍💻bcd", 4), "a…");
}

static void folding_drops_case_and_accents(void **state)
{
    (void)state;
    assert_true(text_contains_folded("Größe des CAFÉS", "grosse des cafe"));
    assert_false(text_contains_folded("cafe", "cafes"));
}

static void numbers_read_as_people_write_them(void **state)
{
    (void)state;
    assert_string_equal(number_grouped(-1234567).text, "-1,234,567");
    assert_string_equal(number_short(999950).text, "1.0M");
    assert_string_equal(number_short(INT64_C(5000000000)).text, "5.0B");
    assert_string_equal(number_dollars(0.004).text, "<$0.01");
    assert_string_equal(number_dollars(0).text, "$0.00");
    assert_string_equal(number_dollars(1204.096).text, "$1,204.10");
}

static void a_path_has_one_spelling(void **state)
{
    (void)state;
    static const char *const CASES[][3] = {
        {"/src/shop", "./a/../b.c", "/src/shop/b.c"},
        {NULL, "/a//b/", "/a/b"},
        {NULL, "/../a", "/a"},
        {NULL, "../../a/../b", "../../b"},
        {NULL, "file:///c%3A/Src/My%20App", "C:\\Src\\My App"},
        {"d:\\code", "api/main.go", "D:\\code\\api\\main.go"},
        {NULL, "vscode-remote://ssh-remote%2Bbox/home/dev", "/home/dev"},
        {NULL, "file://server/share/a", "\\\\server\\share\\a"},
        {"/src", "https://example.com/a", "https://example.com/a"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_string_equal(owned(path_resolve(CASES[i][0], CASES[i][1])), CASES[i][2]);
    assert_string_equal(path_shorten("C:\\src\\app", "C:\\Src\\App\\a.c"), "a.c");
    assert_string_equal(path_shorten("/src/app", "/src/App/a.c"), "/src/App/a.c");
    assert_string_equal(path_shorten("/src/app", "/src/apple"), "/src/apple");
}

static void base64_has_both_forms(void **state)
{
    (void)state;
    static const char *const CASES[][3] = {{"", "", ""},
                                           {"f", "Zg==", "Zg"},
                                           {"fo", "Zm8=", "Zm8"},
                                           {"foobar", "Zm9vYmFy", "Zm9vYmFy"},
                                           {"\xfb\xff", "+/8=", "-_8"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        for (enum base64_form form = BASE64_PADDED; form <= BASE64_URL; form++) {
            struct buf out = {0};
            text_add_base64(&out, CASES[i][0], form);
            assert_string_equal(buf_text(&out), CASES[i][1 + form]);
            buf_release(&out);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(base64_has_both_forms),   HOME_TEST(controls_become_visible),
        HOME_TEST(a_line_is_cut_by_characters),    HOME_TEST(clipping_counts_cells_and_keeps_graphemes_whole),
        HOME_TEST(folding_drops_case_and_accents), HOME_TEST(numbers_read_as_people_write_them),
        HOME_TEST(a_path_has_one_spelling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
