#include "src/marking.h"

#include "src/invocation.h"
#include "src/output/output.h"
#include "store/ops/kept_copies.h"
#include "store/query/last_copy.h"
#include "store/util/number.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#define EARLIER "earlier"

enum {
    TITLE_LIMIT = 48
};

static const char *name_of(const struct kept_copy *copy, struct arena *arena)
{
    return copy->number == EARLIER_PART ? EARLIER : arena_printf(arena, "%d", copy->number);
}

static void print_copy(const struct kept_copy *copy, const struct copy_facts *facts, struct arena *arena)
{
    print_styled(STYLE_STRONG, "%s %-7s  ", session_short_id(copy->id, arena), name_of(copy, arena));
    print_styled(STYLE_PLAIN, "%s\n", arena_adopt(arena, text_line(facts->title, TITLE_LIMIT)));
    print_styled(STYLE_MUTED, "  %s %s: %s", copy->number == EARLIER_PART ? "joined" : "set aside",
                 time_local(copy->kept_ms, "%Y-%m-%d %H:%M").text, number_of(facts->turns, "turn").text);
    if (facts->turns_only_here)
        print_styled(STYLE_WARNING, ", %s only here", number_grouped(facts->turns_only_here).text);
    if (facts->turns_in_other_words)
        print_styled(STYLE_WARNING, ", %s in other words", number_grouped(facts->turns_in_other_words).text);
    print_styled(STYLE_MUTED, "\n  %s\n", copy->path);
}

static void add_row(struct row_writer *rows, const struct kept_copy *copy, const struct copy_facts *facts,
                    struct arena *arena)
{
    row_text(rows, "id", copy->id);
    row_text(rows, "copy", name_of(copy, arena));
    row_time(rows, "kept_at", copy->kept_ms);
    row_int(rows, "turns", facts->turns);
    row_int(rows, "turns_only_here", facts->turns_only_here);
    row_int(rows, "turns_in_other_words", facts->turns_in_other_words);
    row_text(rows, "title", facts->title);
    row_text(rows, "path", copy->path);
    row_end(rows);
}

/* A copy that cannot be compared is still listed, since it can still be restored. */
static struct copy_facts describe(struct invocation *invocation, const struct kept_copy *copy)
{
    struct copy_facts facts = {.title = ""};
    struct error cause;
    if (!kept_copy_describe(invocation->query, copy, &invocation->arena, &facts, &cause))
        print_warning("%s", cause.message);
    return facts;
}

static void list(struct invocation *invocation, const struct kept_copies *copies)
{
    if (invocation->format == FORMAT_TEXT) {
        LIST_EACH (const struct kept_copy, copy, *copies) {
            struct copy_facts facts = describe(invocation, copy);
            print_copy(copy, &facts, &invocation->arena);
        }
        print_text(copies->count ? "\n`daybook archive restore ID COPY` puts a copy's words back; `drop` deletes it.\n"
                                 : "No copy is set aside or joined.\n");
        return;
    }
    struct row_writer rows = rows_begin(invocation->format);
    rows_name_column_list(
        &rows, NAMES("id", "copy", "kept_at", "turns", "turns_only_here", "turns_in_other_words", "title", "path"));
    LIST_EACH (const struct kept_copy, copy, *copies) {
        struct copy_facts facts = describe(invocation, copy);
        add_row(&rows, copy, &facts, &invocation->arena);
    }
    rows_end(&rows);
}

/* Leaves the copy of this name, or without one those that were set aside. */
static bool choose(struct kept_copies *copies, const char *name, struct error *err)
{
    const char *id = copies->items[0].id;
    size_t chosen = 0;
    LIST_EACH (const struct kept_copy, copy, *copies)
        if (name ? text_equal(name, name_of(copy, &copies->arena)) : copy->number != EARLIER_PART)
            copies->items[chosen++] = *copy;
    copies->count = chosen;
    if (chosen)
        return true;
    if (name)
        return error_set(err, ERROR_MISSING, "session %s has no copy '%s'; `daybook archive` lists them", id, name);
    return error_set(err, ERROR_MISSING, "no copy of %s is set aside; the one joined to it is called '" EARLIER "'",
                     id);
}

static bool refresh_index(struct invocation *invocation, bool purge, struct error *err)
{
    struct refresh_result result;
    bool ok = invocation_refresh(invocation, (struct refresh_options){.purge = purge}, &result, err);
    refresh_result_release(&result);
    return ok;
}

static bool restore(struct invocation *invocation, const struct kept_copies *copies, struct error *err)
{
    const struct kept_copy *copy = &copies->items[0];
    if (copies->count > 1)
        return error_set(err, ERROR_USAGE, "%s copies of %s are set aside; give the number of one",
                         number_grouped((int64_t)copies->count).text, copy->id);
    if (!archive_restore(&invocation->settings, copy, err) || !refresh_index(invocation, false, err))
        return false;
    print_styled(STYLE_PLAIN, "Restored copy %s of %s.\n", name_of(copy, &invocation->arena), copy->id);
    return true;
}

static bool drop(struct invocation *invocation, const struct kept_copies *copies, struct error *err)
{
    /* Its other files in the archive have the same text, and are only written anew from a session that is read. */
    struct session excluded;
    if (query_find_excluded(invocation->query, copies->items[0].id, &excluded))
        return error_set(err, ERROR_FAILED,
                         "the session is excluded, so one copy cannot be dropped; `daybook hide %s` deletes them all",
                         excluded.id);
    LIST_EACH (const struct kept_copy, copy, *copies) {
        struct copy_facts facts = describe(invocation, copy);
        print_copy(copy, &facts, &invocation->arena);
    }
    if (!user_agrees(invocation, "Delete for good?", "dropped", err))
        return false;
    LIST_EACH (const struct kept_copy, copy, *copies)
        if (!kept_copy_drop(invocation->query, copy, err))
            return false;
    if (!refresh_index(invocation, true, err))
        return false;
    struct kept_copies left = {0};
    archive_list_copies(&invocation->settings, copies->items[0].id, &left);
    print_text("Dropped. Where the session is synced, the next `daybook sync` follows.\n");
    if (left.count)
        print_styled(STYLE_WARNING, "It has %s more, which `daybook archive` lists.\n",
                     number_grouped((int64_t)left.count).text);
    kept_copies_release(&left);
    return true;
}

/* Whoever drops a copy may have scrubbed a log, and must not take a refusal to mean that the text is gone. */
static void point_to_reindex(struct error *err)
{
    struct error cause = *err;
    error_set(err, cause.kind, "%s; `daybook reindex --force` erases from the index what a log no longer has",
              cause.message);
}

static bool run(struct invocation *invocation, struct error *err)
{
    const struct strings *operands = &invocation->operands;
    const char *action = operands->count ? operands->items[0] : "list";
    const char *id = operands->count > 1 ? operands->items[1] : NULL;
    const char *name = operands->count > 2 ? operands->items[2] : NULL;
    bool listing = text_equal(action, "list");
    if (!text_is_one_of(action, NAMES("list", "restore", "drop")))
        return error_set(err, ERROR_USAGE, "archive takes list, restore or drop, not '%s'", action);
    if (!listing && !id)
        return error_set(err, ERROR_USAGE, "archive %s needs a session's ID; `daybook archive` lists them", action);
    if (!listing && invocation->format != FORMAT_TEXT)
        return error_set(err, ERROR_USAGE, "--json and --csv go with list");
    struct kept_copies copies = {0};
    bool ok = kept_copies_find(&invocation->settings, id, &copies, err);
    if (!ok && err->kind == ERROR_MISSING && text_equal(action, "drop"))
        point_to_reindex(err);
    if (ok && (name || !listing))
        ok = choose(&copies, name, err);
    if (ok && listing)
        list(invocation, &copies);
    else if (ok)
        ok = (text_equal(action, "drop") ? drop : restore)(invocation, &copies, err);
    kept_copies_release(&copies);
    return ok;
}

const struct command archive_command = {
    .name = "archive",
    .operands = "[list|restore|drop] [SESSION] [COPY]",
    .summary = "List, restore or drop the copies that were set aside or joined",
    .details =
        "When a log is cut or edited, or an import went another way, the old copy is kept. SESSION is an id or its "
        "start. COPY is a number from the list, or `earlier` for the joined one; without it, drop takes all numbered "
        "ones.",
    .options = (const struct option_info[]){{"yes", NULL, "Do not ask before dropping"}, {0}},
    .flags = READS_HISTORY | PRINTS_JSON | PRINTS_CSV,
    .most_operands = 3,
    .run = run,
};
