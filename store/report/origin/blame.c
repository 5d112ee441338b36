#include "store/report/origin/tracing.h"

#include "store/util/number.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

/* From weakest to strongest. */
enum evidence {
    EVIDENCE_NONE,
    EVIDENCE_SAID,   /* a person bound a session that has no record of changing the commit's files */
    EVIDENCE_LISTED, /* a session behind the commit changed the file, and did not record how */
    EVIDENCE_ALIKE,
    EVIDENCE_FIRM,
};

struct author {
    const struct moment *at;
    enum link_kind link;
    enum evidence evidence;
};

struct blaming {
    struct tracing tracing;
    struct blamed_file file;
    size_t first, end;      /* the lines asked for, from 0 */
    struct author *authors; /* for each line of the file */
    struct numbers changes; /* those that could be behind them, newest first */
    struct map commits;     /* the first of the lines asked for that each commit has */
};

static bool could_be_behind(const struct blaming *blaming, const struct change *change, size_t number)
{
    const struct blamed_line *line = &blaming->file.lines.items[number];
    enum link_kind link = change_log_link(&blaming->tracing.log, change->at.top, line->hash);
    if (!line->hash)
        return true;
    if (link == LINK_NONE)
        return change_precedes(change, line->authored_ms, line->committed_ms);
    return link != LINK_UNBOUND;
}

static void find_changes(struct blaming *blaming)
{
    struct numbers samples = {0};
    for (size_t i = blaming->first; i < blaming->end; i++)
        if (*map_at(&blaming->commits, hash_text(blaming->file.lines.items[i].hash), (int64_t)i) == (int64_t)i)
            LIST_ADD(samples, (int64_t)i);
    for (size_t i = 0; i < blaming->tracing.log.changes.count; i++) {
        const struct change *change = &blaming->tracing.log.changes.items[i];
        bool of_file = false, in_time = false;
        LIST_EACH (const char *, path, blaming->file.paths)
            of_file = of_file || tracing_is_of_file(&blaming->tracing, change, *path);
        LIST_EACH (int64_t, sample, samples)
            in_time = in_time || (of_file && could_be_behind(blaming, change, (size_t)*sample));
        if (in_time)
            LIST_ADD(blaming->changes, (int64_t)i);
    }
    LIST_RELEASE(samples);
}

/* Of equal claims the first stands, so the newest. */
static void claim(struct blaming *blaming, size_t number, const struct moment *at, enum evidence evidence)
{
    const struct blamed_line *line = &blaming->file.lines.items[number];
    struct author *held = &blaming->authors[number];
    struct author author = {at, change_log_link(&blaming->tracing.log, at->top, line->hash), evidence};
    bool both_match = author.evidence >= EVIDENCE_ALIKE && held->evidence >= EVIDENCE_ALIKE;
    bool wins = both_match && author.link != held->link ? author.link > held->link : author.evidence > held->evidence;
    if (wins && author.link != LINK_UNBOUND && (author.link != LINK_NONE || evidence >= EVIDENCE_ALIKE))
        *held = author;
}

/* A session that goes on after its commit does not get that commit's lines for its later turns. */
static bool came_before(const struct blamed_line *line, const struct change *change)
{
    return !line->hash || commit_can_hold(MAX(line->authored_ms, line->committed_ms), change->at.time_ms);
}

static void claim_by_edits(struct blaming *blaming)
{
    struct match_text text = {0};
    LIST_EACH (struct blamed_line, line, blaming->file.lines)
        match_text_add_line(&text, line->text, strlen(line->text), false);
    struct line_matches matches = {0};
    LIST_EACH (int64_t, index, blaming->changes) {
        const struct change *change = &blaming->tracing.log.changes.items[*index];
        edit_match(&text, change->diff, SIDE_AFTER, &matches);
        LIST_EACH (struct line_match, match, matches)
            if (could_be_behind(blaming, change, match->line) &&
                came_before(&blaming->file.lines.items[match->line], change))
                claim(blaming, match->line, &change->at, match->firm ? EVIDENCE_FIRM : EVIDENCE_ALIKE);
        if (tracing_lacks_diff(&blaming->tracing, change))
            for (size_t i = blaming->first; i < blaming->end; i++)
                if (came_before(&blaming->file.lines.items[i], change) || !blaming->authors[i].at)
                    claim(blaming, i, &change->at, EVIDENCE_LISTED);
    }
    LIST_RELEASE(matches);
    match_text_release(&text);
}

/* Where the session did change files of the commit, its edits say which lines are its own. */
static bool is_only_evidence(struct blaming *blaming, const struct commit_link *link, bool *only, struct error *err)
{
    struct tracing *tracing = &blaming->tracing;
    struct commit commit;
    struct file_list files = {0};
    bool ok = checkout_read_commit(tracing->checkout, link->hash, &commit, err) &&
              query_files(tracing->query, link->at.top, &files, err);
    *only = true;
    LIST_EACH (struct session_file, file, files)
        for (size_t i = 0; file->edits && !file->inferred && i < commit.file_count; i++)
            *only &= !tracing_is_of_file(tracing, &(struct change){.at = link->at, .path = file->path},
                                         commit.files[i].path);
    file_list_release(&files);
    return ok;
}

static bool claim_by_bindings(struct blaming *blaming, struct error *err)
{
    const struct blamed_line *lines = blaming->file.lines.items;
    LIST_EACH (struct commit_link, link, blaming->tracing.log.links) {
        int64_t first;
        bool only = false;
        if (!link->manual || link->kind != LINK_BOUND || !map_get(&blaming->commits, hash_text(link->hash), &first))
            continue;
        if (!is_only_evidence(blaming, link, &only, err))
            return false;
        for (size_t i = (size_t)first; only && i < blaming->end; i++)
            if (text_equal(lines[i].hash, link->hash))
                claim(blaming, i, &link->at, EVIDENCE_SAID);
    }
    return true;
}

static bool report_lines(struct blaming *blaming, struct blame_report *out, struct error *err)
{
    for (size_t i = blaming->first; i < blaming->end; i++) {
        const struct blamed_line *blamed = &blaming->file.lines.items[i];
        const struct author *author = &blaming->authors[i];
        struct blame_line line = {(int)i + 1, blamed->text, blamed->hash, UNKNOWN};
        if (author->at &&
            !tracing_origin(&blaming->tracing, author->at, author->link, &out->origins, &line.origin, err))
            return false;
        LIST_ADD(out->lines, line);
    }
    out->caveat = tracing_caveat(&blaming->tracing);
    return true;
}

static bool open_checkout(struct query *query, const char *path, struct blame_report *out, struct error *err)
{
    char *real = realpath(path, NULL);
    if (!real)
        return error_from_errno(err, "read", path);
    char *folder = path_folder(real);
    checkout_open(folder, query_cancel_flag(query), &out->checkout);
    out->path = arena_strdup(&out->checkout.arena, path_shorten(out->checkout.root, real));
    free(folder);
    free(real);
    return true;
}

static bool choose_lines(struct blaming *blaming, const char *path, int first, int last, struct error *err)
{
    size_t count = blaming->file.lines.count;
    if (first < 0 || (last && last < first))
        return error_set(err, ERROR_USAGE, "lines count from 1, and a range runs upward");
    if ((size_t)first > count)
        return error_set(err, ERROR_USAGE, "%s has only %s", path, number_of((int64_t)count, "line").text);
    blaming->first = (size_t)MAX(first, 1) - 1;
    blaming->end = last ? MIN((size_t)last, count) : count;
    blaming->authors = xcalloc(count + 1, sizeof *blaming->authors);
    return true;
}

bool blame_build(struct query *query, const char *path, int first, int last, struct blame_report *out,
                 struct error *err)
{
    *out = (struct blame_report){0};
    struct blaming blaming = {0};
    bool ok = open_checkout(query, path, out, err) && checkout_blame(&out->checkout, out->path, &blaming.file, err) &&
              choose_lines(&blaming, path, first, last, err) &&
              tracing_begin(&blaming.tracing, query, &out->checkout, &blaming.file.paths, err);
    if (ok)
        find_changes(&blaming);
    ok = ok && tracing_read_diffs(&blaming.tracing, &blaming.changes, err);
    if (ok)
        claim_by_edits(&blaming);
    ok = ok && claim_by_bindings(&blaming, err) && report_lines(&blaming, out, err);
    map_release(&blaming.commits);
    LIST_RELEASE(blaming.changes);
    free(blaming.authors);
    blamed_file_release(&blaming.file);
    tracing_release(&blaming.tracing);
    return ok;
}

size_t blame_run_length(const struct blame_report *report, size_t start)
{
    const struct blame_line *lines = report->lines.items;
    size_t end = start + 1;
    while (end < report->lines.count && lines[end].origin == lines[start].origin &&
           text_equal(text_or(lines[end].commit, ""), text_or(lines[start].commit, "")))
        end++;
    return end - start;
}

void blame_report_release(struct blame_report *report)
{
    LIST_RELEASE(report->lines);
    origins_release(&report->origins);
    checkout_release(&report->checkout);
}
