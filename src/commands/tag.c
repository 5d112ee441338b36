#include "src/marking.h"

#include "src/output/output.h"
#include "store/util/text.h"

static bool change_tags(struct invocation *invocation, const struct session *session, struct error *err)
{
    bool removing = invocation_option(invocation, "remove"), ok = true;
    struct mark_changes changes = {0};
    for (size_t i = 1; ok && i < invocation->operands.count; i++)
        ok = (removing ? marks_remove : marks_add)(&changes, session->id, MARK_TAG, invocation->operands.items[i], err);
    ok = ok && mark_changes_commit(&changes, invocation, err);
    mark_changes_release(&changes);
    return ok;
}

static bool run(struct invocation *invocation, struct error *err)
{
    bool changing = invocation->operands.count > 1;
    if (!changing && invocation_option(invocation, "remove"))
        return error_set(err, ERROR_USAGE, "name the tags to remove");
    struct session session;
    struct strings tags = {0};
    struct buf list = {0};
    bool ok = operand_session(invocation, 0, &session, err) && (!changing || change_tags(invocation, &session, err)) &&
              session_marks(invocation, &session, MARK_TAG, &tags, err);
    LIST_EACH (const char *, tag, tags)
        buf_join(&list, ", ", *tag);
    if (ok) {
        print_session_change(invocation, "Tags of", &session);
        print_styled(STYLE_PLAIN, "  %s\n", text_or(list.data, "(none)"));
    }
    buf_release(&list);
    LIST_RELEASE(tags);
    return ok;
}

const struct command tag_command = {
    .name = "tag",
    .operands = "ID [TAG…]",
    .summary = "Tag a session, or show its tags",
    .details = "Search for tag:NAME to find the sessions that have one.",
    .options = (const struct option_info[]){{"remove", NULL, "Take the tags off"}, {0}},
    .flags = READS_HISTORY,
    .fewest_operands = 1,
    .most_operands = ANY_NUMBER,
    .run = run,
};
