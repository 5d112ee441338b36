#include "src/command.h"
#include "src/commands/doctor_sample.h"
#include "src/output/output.h"

#include "store/archive/aside.h"
#include "store/index/refresh.h"
#include "store/journal/journal_backup.h"
#include "store/journal/journal_file.h"
#include "store/ops/unread_agents.h"
#include "store/query/health.h"
#include "store/util/file.h"
#include "store/util/json.h"
#include "store/util/number.h"
#include "store/util/path.h"
#include "store/util/text.h"
#include "ui/browser.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_PROBLEMS_PRINTED = 50
};

struct own_file {
    const char *name, *path;
    int64_t bytes; /* UNKNOWN if it is not there */
    int64_t files;
};

struct checkup {
    const struct settings *settings;
    struct health health;
    struct kept_copies copies;
    struct unread_agents unread;
    const struct own_file *files;
    size_t file_count;
    struct strings damaged_journals;
};

static struct own_file measure(const char *name, const char *path, struct arena *arena)
{
    struct stat status;
    struct own_file file = {name, path, stat(path, &status) == 0 ? status.st_size : UNKNOWN, UNKNOWN};
    struct strings names = {0};
    if (folder_list(path, arena, &names, NULL))
        file.bytes = file.files = 0;
    LIST_EACH (const char *const, entry, names)
        if (**entry != '.' && stat(arena_adopt(arena, path_join(path, *entry)), &status) == 0 &&
            S_ISREG(status.st_mode)) {
            file.bytes += status.st_size;
            file.files++;
        }
    LIST_RELEASE(names);
    return file;
}

static void find_damaged_journals(const struct settings *settings, struct arena *arena, struct strings *out)
{
    struct strings names = {0};
    const char *folder = arena_adopt(arena, path_folder(settings->journal_path));
    folder_list(folder, arena, &names, NULL);
    LIST_EACH (const char *const, name, names)
        if (text_starts_with(text_after(*name, path_name(settings->journal_path)), DAMAGED_JOURNAL_MARK))
            LIST_ADD(*out, arena_adopt(arena, path_join(folder, *name)));
    LIST_RELEASE(names);
}

static struct health_count count_of(const struct health *health, const char *source)
{
    LIST_EACH (const struct health_count, count, health->counts)
        if (text_equal(count->source, source))
            return *count;
    return (struct health_count){0};
}

static void print_problems(const struct health *health, const char *source)
{
    int64_t count = 0;
    LIST_EACH (const struct health_problem, problem, health->problems) {
        if (!text_equal(problem->source, source) || count++ >= MOST_PROBLEMS_PRINTED)
            continue;
        print_styled(STYLE_WARNING, "  skipped    ");
        if (problem->line)
            print_styled(STYLE_PLAIN, "%s:%" PRId64 ": ", problem->path, problem->line);
        else if (!strstr(problem->cause, problem->path))
            print_styled(STYLE_PLAIN, "%s: ", problem->path);
        print_text(problem->cause);
        if (problem->records > 1)
            print_styled(STYLE_PLAIN, " (%s)", number_grouped(problem->records).text);
        print_text("\n");
    }
    if (count > MOST_PROBLEMS_PRINTED)
        print_styled(STYLE_MUTED, "  " ELLIPSIS "and %s more, which --json lists\n",
                     number_grouped(count - MOST_PROBLEMS_PRINTED).text);
}

static void print_unknown(const struct health *health, const char *source, const char *kind)
{
    struct buf names = {0};
    LIST_EACH (const struct health_unknown, unknown, health->unknown)
        if (text_equal(unknown->source, source) && text_equal(unknown->kind, kind)) {
            buf_puts(&names, names.length ? ", " : "");
            text_add_line(&names, unknown->name, 60);
            buf_printf(&names, " (%s)", number_grouped(unknown->count).text);
        }
    if (names.length)
        print_styled(STYLE_MUTED, "  ignored    unknown %ss: %s\n", kind, names.data);
    buf_release(&names);
}

static void print_source(const struct health *health, const char *source, const char *title)
{
    struct health_count count = count_of(health, source);
    print_styled(STYLE_HEADING, "%s", title);
    if (!text_equal(source, own_copies.source))
        print_styled(STYLE_PLAIN, " (%s): %s", source, number_of(count.sessions, "session").text);
    if (count.subagents)
        print_styled(STYLE_PLAIN, ", %s", number_of(count.subagents, "subagent").text);
    if (count.empty)
        print_styled(STYLE_PLAIN, ", %s empty", number_grouped(count.empty).text);
    if (count.archived)
        print_styled(STYLE_PLAIN, ", %s from the archive", number_grouped(count.archived).text);
    print_text("\n");
    LIST_EACH (const struct health_root, root, health->roots)
        if (text_equal(root->source, source)) {
            enum style style = text_equal(root->state, "found")        ? STYLE_GOOD
                               : text_equal(root->state, "unreadable") ? STYLE_BAD
                                                                       : STYLE_MUTED;
            print_styled(style, "  %-10s ", root->state);
            print_styled(style == STYLE_MUTED ? STYLE_MUTED : STYLE_PLAIN, "%s\n", root->path);
        }
    print_problems(health, source);
    print_unknown(health, source, "type");
    print_unknown(health, source, "field");
}

/* Where there is no history at all, every place that was tried is worth seeing. */
static void print_agents(const struct checkup *checkup)
{
    const struct health *health = &checkup->health;
    bool found_nothing = !health->counts.count && !health->withheld;
    struct buf absent = {0};
    struct agent agent;
    for (size_t i = 0; agent_at(i, &agent); i++) {
        bool is_present = health_has_agent(health, checkup->settings, agent.source);
        if (agent.logs_in_journal && !is_present)
            continue;
        if (!is_present && !found_nothing) {
            buf_join(&absent, ", ", agent.name);
            continue;
        }
        print_source(health, agent.source,
                     agent.logs_in_journal ? "Logged in the journal by `daybook mcp`" : agent.name);
        print_text("\n");
    }
    if (absent.length)
        print_styled(STYLE_MUTED, "Not found (--json lists where daybook looked):\n  %s\n\n", absent.data);
    buf_release(&absent);
}

static void print_unread(const struct unread_agents *unread)
{
    if (!unread->count)
        return;
    print_styled(STYLE_HEADING, "Found, but daybook cannot read these yet\n");
    LIST_EACH (const struct unread_agent, agent, *unread) {
        print_styled(STYLE_WARNING, "  %-14s ", agent->name);
        print_styled(STYLE_PLAIN, "%s\n", agent->path);
    }
    print_text("\n");
}

static void print_kept_copies(const struct kept_copies *copies)
{
    LIST_EACH (const struct kept_copy, copy, *copies) {
        bool is_joined = copy->number == EARLIER_PART;
        print_styled(is_joined ? STYLE_MUTED : STYLE_WARNING, "  %-10s ", is_joined ? "joined" : "set aside");
        print_styled(STYLE_PLAIN, "%s (%s)\n", copy->path, number_bytes(copy->bytes).text);
    }
    if (copies->count)
        print_styled(STYLE_MUTED, "  `daybook archive` says what these copies have, and restores or drops them.\n");
}

static void print_damaged_journals(const struct strings *paths)
{
    LIST_EACH (const char *const, path, *paths) {
        print_styled(STYLE_WARNING, "  %-10s ", "damaged");
        print_styled(STYLE_PLAIN, "%s\n", *path);
    }
    if (paths->count)
        print_styled(STYLE_MUTED, "  A damaged journal is no longer used. Delete it if you miss no tag or note.\n");
}

static void add_kept_copies(const struct kept_copies *copies, struct buf *out)
{
    json_begin_array(out, "set_aside");
    LIST_EACH (const struct kept_copy, copy, *copies) {
        if (copy->number == EARLIER_PART)
            continue;
        json_begin_object(out, NULL);
        json_put_text(out, "id", copy->id);
        json_put_text(out, "copy", number_plain(copy->number).text);
        json_put_text(out, "path", copy->path);
        json_end_object(out);
    }
    json_end_array(out);
}

static void print_report(const struct checkup *checkup)
{
    const struct health *health = &checkup->health;
    print_agents(checkup);
    print_unread(&checkup->unread);
    print_source(health, own_copies.source, "daybook's own files");
    for (const struct own_file *file = checkup->files; file < checkup->files + checkup->file_count; file++) {
        const char *unit = text_equal(file->name, "archive") ? "session" : "file";
        print_styled(STYLE_MUTED, "  %-10s ", file->name);
        print_styled(STYLE_PLAIN, "%s (%s%s%s)\n", file->path,
                     file->bytes < 0 ? "none yet" : number_bytes(file->bytes).text, file->files < 0 ? "" : ", ",
                     file->files < 0 ? "" : number_of(file->files, unit).text);
    }
    print_damaged_journals(&checkup->damaged_journals);
    print_kept_copies(&checkup->copies);
    if (health->withheld)
        print_styled(STYLE_PLAIN, "\n%s hidden or excluded.\n", number_of(health->withheld, "session").text);
    if (!health->counts.count && !health->withheld)
        print_text(
            "\nNo history found. [sources] in the config adds other places; `daybook --demo` opens a made-up "
            "history.\n");
}

static void add_findings(const struct health *health, const char *source, struct buf *out)
{
    json_begin_array(out, "roots");
    LIST_EACH (const struct health_root, root, health->roots)
        if (text_equal(root->source, source)) {
            json_begin_object(out, NULL);
            json_put_text(out, "path", root->path);
            json_put_text(out, "state", root->state);
            json_end_object(out);
        }
    json_end_array(out);
    json_begin_array(out, "skipped");
    LIST_EACH (const struct health_problem, problem, health->problems)
        if (text_equal(problem->source, source)) {
            json_begin_object(out, NULL);
            json_put_text(out, "file", problem->path);
            json_put_raw(out, "line", problem->line ? number_plain(problem->line).text : "null");
            json_put_text(out, "cause", problem->cause);
            json_put_int(out, "records", problem->records);
            json_end_object(out);
        }
    json_end_array(out);
    json_begin_array(out, "ignored");
    LIST_EACH (const struct health_unknown, unknown, health->unknown)
        if (text_equal(unknown->source, source)) {
            json_begin_object(out, NULL);
            json_put_text(out, "kind", unknown->kind);
            json_put_text(out, "name", unknown->name);
            json_put_int(out, "count", unknown->count);
            json_end_object(out);
        }
    json_end_array(out);
}

static void add_unread(const struct unread_agents *unread, struct buf *out)
{
    json_begin_array(out, "unread");
    LIST_EACH (const struct unread_agent, agent, *unread) {
        json_begin_object(out, NULL);
        json_put_text(out, "agent", agent->name);
        json_put_text(out, "path", agent->path);
        json_end_object(out);
    }
    json_end_array(out);
}

static void print_json(const struct checkup *checkup)
{
    const struct health *health = &checkup->health;
    struct buf out = {0};
    struct agent agent;
    json_begin_array(&out, NULL);
    for (size_t i = 0; agent_at(i, &agent); i++) {
        struct health_count count = count_of(health, agent.source);
        json_begin_object(&out, NULL);
        json_put_text(&out, "source", agent.source);
        json_put_int(&out, "sessions", count.sessions);
        json_put_int(&out, "subagents", count.subagents);
        json_put_int(&out, "empty", count.empty);
        json_put_int(&out, "archived", count.archived);
        add_findings(health, agent.source, &out);
        json_end_object(&out);
    }
    json_begin_object(&out, NULL);
    json_put_text(&out, "source", "daybook");
    json_put_int(&out, "hidden_or_excluded", health->withheld);
    add_kept_copies(&checkup->copies, &out);
    json_begin_array(&out, "damaged_journals");
    LIST_EACH (const char *const, path, checkup->damaged_journals)
        json_put_text(&out, NULL, *path);
    json_end_array(&out);
    add_findings(health, own_copies.source, &out);
    add_unread(&checkup->unread, &out);
    for (const struct own_file *file = checkup->files; file < checkup->files + checkup->file_count; file++) {
        json_begin_object(&out, file->name);
        json_put_text(&out, "path", file->path);
        json_put_int(&out, "bytes", MAX(file->bytes, 0));
        json_end_object(&out);
    }
    buf_puts(&out, "}]\n");
    print_raw(&out);
    buf_release(&out);
}

static bool run(struct invocation *invocation, struct error *err)
{
    const char *sample = invocation_option(invocation, "sample");
    if (sample)
        return doctor_print_sample(invocation, sample, err);
    const struct settings *settings = &invocation->settings;
    struct arena *arena = &invocation->arena;
    if (!index_verify(settings, err)) {
        if (err->kind == ERROR_INDEX_CORRUPT)
            print_warning("the index was damaged, and is being built again");
        return false; /* main does that, and runs us once more */
    }
    const struct own_file files[] = {
        measure("index", settings->index_path, arena), measure("journal", settings->journal_path, arena),
        measure("backups", arena_adopt(arena, path_join(settings->data_folder, BACKUPS_FOLDER)), arena),
        measure("archive", settings->archive_folder, arena), measure("config", settings->config_path, arena)};
    struct checkup checkup = {.settings = settings, .files = files, .file_count = COUNT_OF(files)};
    archive_list_copies(settings, NULL, &checkup.copies);
    find_damaged_journals(settings, arena, &checkup.damaged_journals);
    unread_agents_find(settings, arena, &checkup.unread);
    bool ok = query_health(invocation->query, &checkup.health, err);
    if (ok && invocation->format == FORMAT_JSON)
        print_json(&checkup);
    else if (ok)
        print_report(&checkup);
    health_release(&checkup.health);
    LIST_RELEASE(checkup.unread);
    LIST_RELEASE(checkup.damaged_journals);
    kept_copies_release(&checkup.copies);
    return ok && browser_check_config(settings, err) && query_prices(invocation->query, err);
}

static const struct option_info OPTIONS[] = {
    {"sample", "ID", "Print the shape of that session's log for a bug report, without any of its text"},
    {0},
};

const struct command doctor_command = {
    .name = "doctor",
    .summary = "Show where daybook looked, what it found and what it skipped",
    .details =
        "Skipped records are named with file, line and cause. It also checks the whole config, and the whole index, "
        "which it builds again if that is damaged.",
    .options = OPTIONS,
    .flags = READS_HISTORY | PRINTS_JSON,
    .run = run,
};
