#include "store/report/diff/patchwork.h"
#include "store/util/text.h"
#include "tests/support/random.h"
#include "tests/support/support.h"

#include <string.h>

static bool add_touch(struct patchwork *work, enum touch_kind kind, const char *diff)
{
    struct touch touch = {.turn = work->edits, .kind = (int)kind, .diff = diff};
    struct patch edit = patch_of_touch(&touch, test_arena());
    bool fits = patchwork_add(work, &edit, touch.turn);
    patch_release(&edit);
    return fits;
}

/* Each changed line ends with the number of its edit. */
static const char *finish(struct patchwork *work)
{
    struct patch patch = patchwork_finish(work);
    struct buf text = {0};
    LIST_EACH (const struct hunk, hunk, patch.hunks) {
        buf_printf(&text, "@%d,%d", (int)hunk->old_start, (int)hunk->new_start);
        for (size_t i = hunk->first; i < hunk->end; i++) {
            const struct patch_line *line = &patch.lines.items[i];
            buf_printf(&text, line->sign == ' ' ? "|%c%s" : "|%c%s%d", line->sign, line->text, line->turn);
        }
    }
    patch_release(&patch);
    return arena_take(test_arena(), &text);
}

static const char *joined(const char *const diffs[])
{
    struct patchwork work = {0};
    for (; *diffs; diffs++)
        assert_true(add_touch(&work, TOUCH_EDIT, *diffs));
    return finish(&work);
}

static void numbered_edits_join_across_gaps(void **state)
{
    (void)state;
    assert_string_equal(joined(ARGS("@@ -20,2 +20,2 @@\n t\n-u\n+U\n", "@@ -2,1 +2,3 @@\n b\n+x\n+y\n",
                                    "@@ -23,2 +23,2 @@\n-U\n+V\n v\n")),
                        "@2,2| b|+x1|+y1@20,22| t|-u0|+V2| v");
}

static void what_is_put_back_is_no_change(void **state)
{
    (void)state;
    assert_string_equal(joined(ARGS("@@ -5,2 +5,2 @@\n a\n-b\n+c\n", "@@ -5,2 +5,2 @@\n a\n-c\n+b\n")), "");
    assert_string_equal(joined(ARGS(" a\n-b\n+c\n", "-c\n+b\n")), "");
}

static void an_edit_without_numbers_needs_one_known_place(void **state)
{
    (void)state;
    struct patchwork work = {0};
    assert_true(add_touch(&work, TOUCH_EDIT, "@@\n a\n+b\n+b\n+c\n"));
    assert_false(add_touch(&work, TOUCH_EDIT, "@@\n-b\n+x\n"));
    assert_false(add_touch(&work, TOUCH_EDIT, "@@\n y\n-c\n z\n"));
    assert_false(add_touch(&work, TOUCH_EDIT, "@@ -1,1 +1,1 @@\n-a\n+x\n"));
    assert_true(add_touch(&work, TOUCH_EDIT, "@@\n-c\n+d\n"));
    assert_string_equal(finish(&work), "@-1,-1| a|+b0|+b0|+d1");
}

static void an_edit_without_numbers_may_reach_into_a_gap_or_lie_elsewhere(void **state)
{
    (void)state;
    assert_string_equal(joined(ARGS(" m\n+new\n n\n", " l\n m\n-new\n+newer\n n\n-o\n")),
                        "@-1,-1| l| m|+newer1| n|-o1");
    assert_string_equal(joined(ARGS(" m\n+new\n+}\n", " x\n }\n-y\n")), "@-1,-1| m|+new0|+}0@-1,-1| x| }|-y1");

    struct patchwork work = {0};
    assert_true(add_touch(&work, TOUCH_EDIT, "+total = sum;\n"));
    assert_false(add_touch(&work, TOUCH_EDIT, "-sum\n+round(sum)\n"));
    finish(&work);
    assert_true(add_touch(&work, TOUCH_EDIT, "@@ -5,1 +5,1 @@\n-a\n+b\n"));
    assert_false(add_touch(&work, TOUCH_EDIT, "-x\n+y\n"));
    finish(&work);
}

static void a_new_file_takes_only_edits_that_agree_with_it(void **state)
{
    (void)state;
    struct patchwork work = {0};
    assert_true(add_touch(&work, TOUCH_CREATE, "@@ -1,0 +1,2 @@\n+\ta\n+b\n"));
    assert_false(add_touch(&work, TOUCH_EDIT, "@@ -2,1 +2,1 @@\n-other\n+x\n"));
    assert_false(add_touch(&work, TOUCH_EDIT, "@@ -9,1 +9,1 @@\n-b\n+x\n"));
    assert_true(add_touch(&work, TOUCH_EDIT, "@@ -1,2 +1,2 @@\n   a\n-b\n+c\n"));
    assert_string_equal(finish(&work), "@1,1|+\ta0|+c1");

    assert_true(add_touch(&work, TOUCH_CREATE, "+a\n"));
    assert_true(add_touch(&work, TOUCH_DELETE, NULL));
    assert_string_equal(finish(&work), "");

    assert_true(add_touch(&work, TOUCH_DELETE, "-a\n-b\n"));
    assert_true(add_touch(&work, TOUCH_CREATE, "+a\n+c\n"));
    assert_string_equal(finish(&work), "@1,1| a|-b0|+c1");
}

static void replace_lines(struct strings *file, size_t at, size_t count, const struct strings *lines)
{
    struct strings changed = {0};
    for (size_t i = 0; i <= file->count; i++) {
        for (size_t j = 0; i == at && j < lines->count; j++)
            LIST_ADD(changed, lines->items[j]);
        if (i < file->count && (i < at || i >= at + count))
            LIST_ADD(changed, file->items[i]);
    }
    LIST_RELEASE(*file);
    *file = changed;
}

/* Changes the file, and describes that as a client would. Few words, so that lines repeat. */
static const char *edit_at_random(struct strings *file, uint64_t *random)
{
    static const char *const WORDS[] = {"", "a", "b", "c", "}"};
    size_t at = random_below(random, file->count + 1), removed = random_below(random, 4), context = 1 + at % 3;
    removed = MIN(removed, file->count - at);
    struct strings added = {0};
    for (size_t count = random_below(random, 4); count; count--)
        LIST_ADD(added, RANDOM_ITEM(random, WORDS));
    size_t first = at - MIN(at, context), end = MIN(at + removed + context, file->count);
    struct buf diff = {0};
    buf_printf(&diff, "@@ -%zu +%zu @@\n", first + 1, first + 1);
    for (size_t i = first; i <= end; i++) {
        for (size_t j = 0; i == at + removed && j < added.count; j++)
            buf_printf(&diff, "+%s\n", added.items[j]);
        if (i < end)
            buf_printf(&diff, "%c%s\n", i >= at && i < at + removed ? '-' : ' ', file->items[i]);
    }
    replace_lines(file, at, removed, &added);
    LIST_RELEASE(added);
    return arena_take(test_arena(), &diff);
}

static void apply(struct strings *file, const struct patch *patch)
{
    LIST_EACH (const struct hunk, hunk, patch->hunks) {
        struct strings lines = {0};
        size_t start = (size_t)hunk->new_start - 1, at = start;
        for (size_t i = hunk->first; i < hunk->end; i++) {
            const struct patch_line *line = &patch->lines.items[i];
            if (line->sign != '+')
                assert_string_equal(at < file->count ? file->items[at++] : "(past the end)", line->text);
            if (line->sign != '-')
                LIST_ADD(lines, line->text);
        }
        replace_lines(file, start, at - start, &lines);
        LIST_RELEASE(lines);
    }
}

static void the_net_change_does_what_the_edits_did(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 1000; seed++) {
        uint64_t random = seed;
        struct strings original = {0}, edited = {0};
        for (size_t line = random_below(&random, 40); line; line--) {
            LIST_ADD(original, format("%zu", line % 7));
            LIST_ADD(edited, *LIST_LAST(original));
        }
        struct patchwork work = {0};
        for (size_t edits = 1 + random_below(&random, 12); edits; edits--)
            assert_true(add_touch(&work, TOUCH_EDIT, edit_at_random(&edited, &random)));
        struct patch net = patchwork_finish(&work);
        apply(&original, &net);
        assert_int_equal(original.count, edited.count);
        for (size_t i = 0; i < MIN(original.count, edited.count); i++)
            assert_string_equal(original.items[i], edited.items[i]);
        patch_release(&net);
        LIST_RELEASE(original);
        LIST_RELEASE(edited);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(numbered_edits_join_across_gaps),
        HOME_TEST(what_is_put_back_is_no_change),
        HOME_TEST(an_edit_without_numbers_needs_one_known_place),
        HOME_TEST(an_edit_without_numbers_may_reach_into_a_gap_or_lie_elsewhere),
        HOME_TEST(a_new_file_takes_only_edits_that_agree_with_it),
        HOME_TEST(the_net_change_does_what_the_edits_did),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
