#include "store/exchange/sync.h"
#include "src/marking.h"
#include "src/output/notices.h"
#include "src/output/output.h"
#include "store/exchange/sync_device.h"
#include "store/util/number.h"
#include "store/util/text.h"

enum {
    MOST_LISTED = 20, /* a dry run lists all */
    LONGEST_TITLE = 50
};

static bool given(const struct invocation *invocation, const char *option)
{
    return invocation_option(invocation, option) != NULL;
}

static void print_rows(const struct invocation *invocation, const struct sync_result *result)
{
    static const char *NAMES[] = {"action", "session_id", "title", "repository", "reason", "bytes", "masked"};
    struct row_writer rows = rows_begin(invocation->format);
    rows_name_columns(&rows, &(struct strings){NAMES, COUNT_OF(NAMES), 0});
    LIST_EACH (const struct sync_change, change, result->changes) {
        row_text(&rows, "action", change->withdrawn ? "withdraw" : change->session_id ? "send" : "send_marks");
        row_text(&rows, "session_id", change->session_id);
        row_text(&rows, "title", change->title);
        row_text(&rows, "repository", change->repository);
        row_text(&rows, "reason", change->withdrawn);
        row_int(&rows, "bytes", change->bytes);
        row_int(&rows, "masked", change->masked);
        row_end(&rows);
    }
    rows_end(&rows);
}

static void print_change(const struct sync_change *change, struct arena *arena)
{
    print_styled(change->withdrawn ? STYLE_WARNING : STYLE_GOOD, "%-9s", change->withdrawn ? "withdraw" : "send");
    if (change->session_id)
        print_styled(STYLE_MUTED, "%s  ",
                     arena_adopt(arena, text_line(session_short_id(change->session_id, arena), LONGEST_TITLE)));
    print_text(change->session_id ? arena_adopt(arena, text_line(change->title, LONGEST_TITLE)) : "Tags and notes");
    struct buf remarks = {0};
    text_add_line(&remarks, change->repository, LONGEST_TITLE);
    buf_join(&remarks, ", ", change->withdrawn ? change->withdrawn : number_bytes(change->bytes).text);
    if (change->masked)
        buf_printf(&remarks, ", %s masked", number_of(change->masked, "credential").text);
    print_styled(STYLE_MUTED, "  (%s)\n", arena_take(arena, &remarks));
}

static void print_summary(struct invocation *invocation, const struct sync_setup *setup,
                          const struct sync_result *result)
{
    bool dry_run = given(invocation, "dry-run");
    int64_t sent = 0, withdrawn = 0;
    LIST_EACH (const struct sync_change, change, result->changes) {
        sent += change->session_id && !change->withdrawn;
        withdrawn += change->withdrawn != NULL;
        if (dry_run || result->changes.count <= MOST_LISTED)
            print_change(change, &invocation->arena);
    }
    print_styled(STYLE_STRONG, "%s", setup->device);
    print_styled(STYLE_PLAIN, " in %s: %s %s, %s %s, %s unchanged", setup->target, number_of(sent, "session").text,
                 dry_run ? "to send" : "sent", number_grouped(withdrawn).text, dry_run ? "to withdraw" : "withdrawn",
                 number_grouped(result->unchanged).text);
    if (result->held_back)
        print_styled(STYLE_PLAIN, ", %s held back", number_grouped(result->held_back).text);
    print_text(dry_run ? ". Nothing was written.\n" : ".\n");
    if (result->orphans)
        print_styled(STYLE_MUTED, "In the folder but no longer on this machine: %s, which --delete ID removes.\n",
                     number_of(result->orphans, "session").text);
    LIST_EACH (const struct sync_peer, peer, result->peers)
        print_styled(STYLE_PLAIN, "From %s: %s.\n", peer->device, number_of(peer->sessions, "session").text);
}

/* On standard error, so that a sync from cron or with --json says it too. */
static void print_warnings(struct invocation *invocation, const struct sync_result *result)
{
    struct arena *arena = &invocation->arena;
    bool dry_run = given(invocation, "dry-run");
    if (result->restored_marks)
        print_warning("the journal had lost %s that the sync folder has, %s",
                      number_of(result->restored_marks, "mark").text,
                      dry_run ? "which `daybook sync` restores" : "now restored from there");
    size_t listed = dry_run ? result->doubts.count : MIN(result->doubts.count, MOST_LISTED);
    for (size_t i = 0; i < listed; i++) {
        const struct sync_doubt *doubt = &result->doubts.items[i];
        print_warning("held back %s  %s%s%s: %s", session_short_id(doubt->session_id, arena),
                      arena_adopt(arena, text_line(doubt->title, LONGEST_TITLE)), doubt->folder ? "  in " : "",
                      text_or(doubt->folder, ""), doubt->why);
    }
    if (result->doubts.count)
        print_warning(
            "%s may be excluded or hidden%s. `daybook sync --release ID` sends one all the same, and `--release`"
            " alone all of them",
            number_of((int64_t)result->doubts.count, "session").text,
            listed < result->doubts.count ? " (--dry-run lists all)" : "");
    LIST_EACH (const char *const, notice, result->kept)
        print_warning("%s", *notice);
    print_notices(&result->notices);
}

static bool exchange(struct invocation *invocation, const struct sync_setup *setup, struct error *err)
{
    struct sync_request request = {.dry_run = given(invocation, "dry-run"), .release = given(invocation, "release")};
    if (request.release)
        request.release_ids = invocation->operands;
    else if (given(invocation, "delete"))
        request.delete_ids = invocation->operands;
    else
        request.resend_ids = invocation->operands;
    struct sync_result result = {0};
    bool ok = invocation_open_history(invocation, err) && sync_run(invocation->query, &request, &result, err);
    print_warnings(invocation, &result);
    if (ok && invocation->format == FORMAT_TEXT)
        print_summary(invocation, setup, &result);
    else if (ok)
        print_rows(invocation, &result);
    ok = ok && (!result.notices.count || error_set(err, ERROR_FAILED, "the next sync will try those again"));
    sync_result_release(&result);
    return ok;
}

static bool delete_device(struct invocation *invocation, const struct sync_setup *setup, struct error *err)
{
    const char *name = invocation_option(invocation, "device");
    bool is_this = text_equal(name, setup->device), dry_run = given(invocation, "dry-run");
    int64_t sessions;
    if (!sync_count_sessions(setup, name, &sessions, err))
        return false;
    const char *what = arena_printf(&invocation->arena, "%s and its %s from %s", name,
                                    number_of(sessions, "session").text, setup->target);
    if (!dry_run && !is_this &&
        !user_agrees(invocation, arena_printf(&invocation->arena, "Remove %s?", what), "removed", err))
        return false;
    if (!dry_run && !sync_remove_device(&invocation->settings, setup, name, err))
        return false;
    print_styled(STYLE_PLAIN, "%s %s.%s\n", dry_run ? "Would remove" : "Removed", what,
                 is_this && !dry_run ? " Sync is off." : "");
    return true;
}

static bool join(struct invocation *invocation, struct error *err)
{
    struct sync_setup before, setup;
    sync_setup_load(&invocation->settings, &invocation->arena, &before, NULL);
    if (!sync_join(&invocation->settings, invocation->operands.items[1], invocation_option(invocation, "device"),
                   given(invocation, "force"), &invocation->arena, &setup, err))
        return false;
    if (before.target && !text_equal(before.target, setup.target) && sync_is_device(before.target, before.device))
        print_warning("what was sent to %s stays there, and will no longer be updated or withdrawn", before.target);
    print_styled(
        STYLE_PLAIN,
        "This device is %s in %s.\n`daybook sync --dry-run` shows what would go, and `daybook sync` sends it.\n",
        setup.device, setup.target);
    return true;
}

static bool turn_off(const struct invocation *invocation, const struct sync_setup *setup, struct error *err)
{
    if (!sync_turn_off(&invocation->settings, setup, err))
        return false;
    print_styled(STYLE_PLAIN, "Sync is off. What %s sent stays in %s.\n", setup->device, setup->target);
    return true;
}

static const char *usage_mistake(const struct invocation *invocation, const char *action)
{
    size_t operands = invocation->operands.count;
    bool deleting = given(invocation, "delete"), resending = given(invocation, "resend");
    bool device = given(invocation, "device"), init = text_equal(action, "init");
    if (deleting && resending)
        return "--delete and --resend are opposites";
    if (given(invocation, "release") && (deleting || resending))
        return "--release does not go with --delete or --resend";
    if (action && !init && !text_equal(action, "off"))
        return "sync takes `init FOLDER`, `off`, or ids with --delete, --resend or --release";
    if (action && operands != (init ? 2 : 1))
        return init ? "sync init takes one folder" : "sync off takes nothing more";
    if (deleting && device == (operands > 0))
        return "--delete takes either the ids of sessions or --device NAME";
    if (resending && !operands)
        return "--resend takes the ids of sessions";
    if (device && !init && !deleting)
        return "--device goes with init or --delete";
    if (action && given(invocation, "dry-run"))
        return "--dry-run does not go with init or off, which send nothing";
    return (action || device) && invocation->format != FORMAT_TEXT ? "--json and --csv only list sessions that change"
                                                                   : NULL;
}

static bool run(struct invocation *invocation, struct error *err)
{
    bool takes_ids = given(invocation, "delete") || given(invocation, "resend") || given(invocation, "release");
    const char *action = invocation->operands.count && !takes_ids ? invocation->operands.items[0] : NULL;
    const char *mistake = usage_mistake(invocation, action);
    struct sync_setup setup;
    if (mistake)
        return error_set(err, ERROR_USAGE, "%s", mistake);
    if (text_equal(action, "init"))
        return join(invocation, err);
    if (!sync_require_setup(&invocation->settings, &invocation->arena, &setup, err))
        return false;
    return action                        ? turn_off(invocation, &setup, err)
           : given(invocation, "device") ? delete_device(invocation, &setup, err)
                                         : exchange(invocation, &setup, err);
}

static const struct option_info OPTIONS[] = {
    {"device", "NAME", "With init, this device's name (default: the host's); with --delete, the device to remove"},
    {"dry-run", NULL, "Show what would be sent, withdrawn or removed"},
    {"delete", NULL, "Remove these sessions from the folder and keep them out, or remove a whole --device"},
    {"resend", NULL, "Send sessions again that --delete removed"},
    {"release", NULL, "Send these sessions, or all, that were held back because they may be excluded or hidden"},
    {"yes", NULL, "Remove another device without asking"},
    {"force", NULL, "With init, take over a name that another machine had"},
    {0},
};

const struct command sync_command = {
    .name = "sync",
    .operands = "[init FOLDER | off | ID…]",
    .summary = "Share history with other machines through a folder",
    .details =
        "Off until `sync init FOLDER`. Then `sync` writes this device's sessions, tags and notes there and"
        " withdraws what was since hidden or excluded. Every command reads what other devices wrote.",
    .options = OPTIONS,
    .flags = TAKES_PATHS | PRINTS_JSON | PRINTS_CSV,
    .most_operands = ANY_NUMBER,
    .run = run,
};
