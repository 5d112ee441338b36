#include "tests/support/support.h"

#include "store/source/kit/refs.h"
#include "store/util/text.h"

#define PR_URL "https://github.com/acme/shop/pull/42"

static const char *describe(struct history *history)
{
    struct buf lines = {0};
    LIST_EACH (const struct ref, ref, history->refs)
        buf_join(&lines, "\n",
                 format("%s %s%s%s%s", REF_TYPE_NAMES[ref->type], ref->value, ref->made ? " made" : "",
                        ref->url ? " " : "", text_or(ref->url, "")));
    history_release(history);
    return arena_take(test_arena(), &lines);
}

static const char *refs_of_call(struct call call, const char *output)
{
    struct history history = {0};
    refs_from_call(&history, &call, output, &(int64_t){0});
    return describe(&history);
}

static void commands_give_the_refs_that_they_made_or_looked_at(void **state)
{
    (void)state;
    static const struct {
        const char *command, *output, *refs;
        bool failed;
    } CASES[] = {
        {"git commit -m x", "[main (root-commit) 780e6dc] x\r\n", "commit 780e6dc made", false},
        {"git -C 'a b' -c a=b commit -m x && make", "[detached HEAD 780e6dc] x", "commit 780e6dc made", true},
        {"A=1 env B=2 /usr/bin/git cherry-pick 1234567", "[main 780e6dc] x", "commit 780e6dc made", false},
        {"git commit -m x", "[lint ] ok\n[] \n[main 780e6dc] x", "commit 780e6dc made", false},
        {"git commit -q -m x && git log --oneline -2", "780e6dc x\n1234567 y", "commit 780e6dc made", false},
        {"git commit -q -m 'a && b'; git log -1", "commit 780e6dc", "", false},
        {"git log -1 --oneline && git commit -qm x && git log -1 --oneline", "1234567 y\n780e6dc x", "", false},
        {"git commit -m x", NULL, "", true},
        {"echo 'run git commit' && cat log", "[main 780e6dc] x", "", false},
        {"cat <<EOF\ngh pr view 7\nEOF", "", "", false},
        {"gh pr create --title 7 --body 'after gh pr merge 9'", PR_URL "\n", "pr 42 made " PR_URL, false},
        {"gh pr create", "already exists:\n" PR_URL, "pr 42 " PR_URL, true},
        {"gh pr merge --squash 42", "", "pr 42 made", false},
        {"gh -R acme/shop pr view '#4' --json url", PR_URL, "pr 4", false},
        {"gh pr checks --interval 10", "", "", false},
        {"gh pr view " PR_URL "/files", "", "pr 42 " PR_URL, false},
        {"gh pr view 7 2>&1", "no such pull request", "", true},
        {"gh pr list", PR_URL, "", false},
        {"gh issue create -t a; gh issue create -t b", "https://h/o/r/issues/1\nhttps://h/o/r/issues/2",
         "issue 1 made https://h/o/r/issues/1\nissue 2 made https://h/o/r/issues/2", false},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct call call = {
            .kind = CALL_SHELL, .subject = CASES[i].command, .status = CASES[i].failed ? CALL_FAILED : CALL_OK};
        assert_string_equal(format("%s: %s", call.subject, refs_of_call(call, CASES[i].output)),
                            format("%s: %s", call.subject, CASES[i].refs));
    }
}

static void refs_have_the_titles_that_the_log_shows(void **state)
{
    (void)state;
    static const char LINK[] = "https://github.com/acme/shop/pull/7\n";
    static const char *const CASES[][3] = {
        {"git commit -F message", "[main 1234567] Round [once]\r\n 1 file changed\n", "Round [once]"},
        {"git commit --allow-empty-message", "[main 1234567]\n 1 file changed\n", ""},
        {"git commit -qam 'Round once' -m Why && git rev-parse HEAD", "1234567\n", "Round once"},
        {"git commit -q -m \"$(cat <<'EOF'\nRound once\n\nWhy\nEOF\n)\" && git rev-parse HEAD", "1234567\n",
         "Round once"},
        {"git commit -q -m \"$subject\" && git rev-parse HEAD", "1234567\n", ""},
        {"gh pr create --title 'Fix tax' --body x", LINK, "Fix tax"},
        {"gh pr create --draft --title=Tax", LINK, "Tax"},
        {"gh pr create -t Tax", LINK, "Tax"},
        {"gh pr create --fill", LINK, ""},
        {"gh pr merge 7 --squash -t 'A commit subject'", "", ""},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct history history = {0};
        refs_from_call(&history, &(struct call){.kind = CALL_SHELL, .subject = CASES[i][0], .status = CALL_OK},
                       CASES[i][1], &(int64_t){0});
        assert_int_equal(history.refs.count, 1);
        LIST_EACH (const struct ref, ref, history.refs)
            assert_string_equal(ref->title ? ref->title : "", CASES[i][2]);
        history_release(&history);
    }
}

/* The numbers of the pull requests that a session of these commands and outputs shows as merged. */
static const char *merged_by(const char *const steps[], int status)
{
    struct history history = {0};
    struct buf numbers = {0};
    int64_t branch_pr = 0;
    for (; *steps; steps += 2)
        refs_from_call(&history, &(struct call){.kind = CALL_SHELL, .subject = steps[0], .status = status}, steps[1],
                       &branch_pr);
    LIST_EACH (const struct ref, ref, history.refs)
        if (ref->merged)
            buf_join(&numbers, " ", ref->value);
    history_release(&history);
    return arena_take(test_arena(), &numbers);
}

static void only_a_merge_that_went_through_counts(void **state)
{
    (void)state;
    static const char *const CASES[][3] = {
        {"gh pr merge 7 --squash && git pull", "", "7"},
        {"gh pr merge -s -d 7", "", "7"},
        {"test -f hold || gh pr merge 7 --squash", "", ""},
        {"gh pr merge " PR_URL " --merge --admin=false", "", "42"},
        {"gh pr merge 7 --auto --squash", "✓ Squashed and merged pull request acme/shop#7 (Tax)", "7"},
        {"gh pr merge 7 --squash | tail", "✓ Merged pull request #70 (Tax)", ""},
        {"gh pr merge 7 --auto --squash", "", ""},
        {"gh pr merge 7 --disable-auto", "", ""},
        {"gh pr merge 7", "", ""},
        {"gh pr merge 7 --squash", "! The merge strategy for main is set by the merge queue", ""},
        {"gh pr merge 7 --squash", "! Pull request acme/shop#7 is already queued to merge", ""},
        {"gh pr merge 7 --squash || true", "X Pull request acme/shop#7 is not mergeable", ""},
        {"echo gh pr merge 7 --squash", "", ""},
        {"gh pr view 7 --json state", "---\n{\"state\":\"MERGED\"}\nmore", "7"},
        {"gh pr view 7 --json state | jq .", "{\r\n  \"state\": \"MERGED\"\r\n}\r\n", "7"},
        {"gh pr view 7 --json mergedAt", "{\"mergedAt\":\"2026-12-25T10:00:00Z\"}", "7"},
        {"gh pr view 7 --json mergedAt", "{\"mergedAt\":null}", ""},
        {"gh pr view 7 --json state -q .state", "MERGED\n", "7"},
        {"gh pr view 7", "title:\tTax\nstate:\tMERGED\n", "7"},
        {"gh pr view 7", "title:\tMERGED\nstate:\tOPEN\n--\nstate:\tMERGED\n{\"state\":\"MERGED\"}", ""},
        {"gh pr view 7 --json state,body -q '.state,.body'", "OPEN\nMERGED\n", ""},
        {"gh pr view 7 --json state; gh pr view 8 --json state", "{\"state\":\"MERGED\"}\n{\"state\":\"OPEN\"}", ""},
        {"gh pr view 7 --json number,state; gh pr view 8 --json number,state",
         "{\"number\":7,\"state\":\"OPEN\"}\n{\"number\":8,\"state\":\"MERGED\"}", "8"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_string_equal(format("%zu: %s", i, merged_by(NAMES(CASES[i][0], CASES[i][1]), CALL_OK)),
                            format("%zu: %s", i, CASES[i][2]));
    assert_string_equal(merged_by(NAMES("gh pr merge 7 -s", "GraphQL: not allowed"), CALL_FAILED), "");
    assert_string_equal(merged_by(NAMES("gh pr merge 7 -s -d", "failed to delete local branch tax"), CALL_FAILED), "7");
}

static void a_merge_without_a_number_is_of_the_branchs_pr(void **state)
{
    (void)state;
    assert_string_equal(
        merged_by(NAMES("gh pr create --fill", PR_URL, "gh pr view 7", "", "gh pr merge -s", ""), CALL_OK), "42");
    assert_string_equal(merged_by(NAMES("gh pr checkout 7", "", "gh pr merge --squash", ""), CALL_OK), "7");
    assert_string_equal(merged_by(NAMES("gh pr create", PR_URL, "git switch other && gh pr merge -s", ""), CALL_OK),
                        "");
    assert_string_equal(merged_by(NAMES("gh pr create", PR_URL, "gh pr merge -s other", ""), CALL_OK), "");
}

static void githubs_tools_give_refs(void **state)
{
    (void)state;
    struct call call = {.name = "mcp__github__get_pull_request",
                        .status = CALL_OK,
                        .arguments = quoted("{'owner':'acme','repo':'shop','pull_number':42}")};
    assert_string_equal(refs_of_call(call, NULL), "pr 42 " PR_URL);
    call = (struct call){.name = "github-create_pull_request", .status = CALL_OK};
    assert_string_equal(refs_of_call(call, "{\"url\":\"" PR_URL "\"}"), "pr 42 made " PR_URL);
    call.status = CALL_FAILED;
    assert_string_equal(refs_of_call(call, PR_URL), "");
}

static void links_in_a_prompt_are_refs(void **state)
{
    (void)state;
    struct history history = {0};
    refs_from_prompt(&history,
                     &(struct turn){.prompt =
                                        "See (" PR_URL "#top), " PR_URL
                                        ", https://h/o/r/commit/780e6dc. Not #7, https://h/o/r/pull/new or https://"});
    assert_string_equal(describe(&history), "pr 42 " PR_URL "\ncommit 780e6dc https://h/o/r/commit/780e6dc");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(commands_give_the_refs_that_they_made_or_looked_at),
        HOME_TEST(refs_have_the_titles_that_the_log_shows),
        HOME_TEST(only_a_merge_that_went_through_counts),
        HOME_TEST(a_merge_without_a_number_is_of_the_branchs_pr),
        HOME_TEST(githubs_tools_give_refs),
        HOME_TEST(links_in_a_prompt_are_refs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
