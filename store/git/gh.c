#include "store/git/gh.h"

#include "store/git/git.h"
#include "store/record/git_names.h"
#include "store/util/json.h"
#include "store/util/process.h"
#include "store/util/text.h"
#include "store/util/thread.h"
#include "store/util/timestamp.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_."
#define FIELDS "number,url,title,state,isDraft,mergedAt,closedAt,isCrossRepository,headRepositoryOwner"

enum {
    DEADLINE_MS = 4000,
    AT_ONCE = 6,
    EXIT_NOT_SIGNED_IN = 4,
};

struct gh_call {
    struct strings argv;
    struct process process;
    struct error failure;
};

struct batch {
    struct gh_call *jobs;
    size_t count;
    atomic_size_t next;
    atomic_bool hopeless; /* gh is missing or not signed in */
    int64_t deadline_us;
};

/* OWNER/NAME has 2, HOST/OWNER/NAME 3, and anything else 0. */
static int count_parts(const char *repository)
{
    for (int parts = 1; parts <= 3 && repository; parts++) {
        size_t length = strspn(repository, NAME_CHARACTERS);
        if (!length || *repository == '-')
            return 0;
        if (!repository[length])
            return parts > 1 ? parts : 0;
        repository = text_after(repository + length, "/");
    }
    return 0;
}

const char *pr_repository_of_url(const char *url, struct arena *arena)
{
    const char *host = text_after(url, "https://"), *end = host ? strstr(host, "/pull/") : NULL;
    const char *repository = end ? arena_strndup(arena, host, (size_t)(end - host)) : NULL;
    return count_parts(repository) == 3 ? text_or(text_after(repository, "github.com/"), repository) : NULL;
}

/* A host named in history is never passed on, since gh would send it a token. In a checkout gh picks the host itself,
 * and for a branch also the upstream of a fork. */
static bool asks_in_checkout(const struct pr_question *question)
{
    return question->folder && (!question->number || count_parts(question->repository) == 3);
}

bool gh_can_answer(const struct pr_question *question)
{
    int parts = count_parts(question->repository);
    return (question->number > 0 || text_or(question->branch, NULL)) &&
           (parts == 2 || (parts == 3 && asks_in_checkout(question)));
}

static void add_arguments(struct strings *argv, const char *const words[])
{
    for (; *words; words++)
        LIST_ADD(*argv, *words);
}

static void prepare(struct gh_call *job, const struct pr_question *question, const atomic_bool *cancel,
                    struct arena *arena)
{
    static const char *const ENVIRONMENT[] = {"GH_PROMPT_DISABLED=1",
                                              "GH_NO_UPDATE_NOTIFIER=1",
                                              "GH_REPO",
                                              "GH_FORCE_TTY",
                                              "CLICOLOR_FORCE",
                                              "GIT_DIR",
                                              NULL};
    if (question->number)
        add_arguments(&job->argv, (const char *const[]){"gh", "pr", "view",
                                                        arena_printf(arena, "%" PRId64, question->number), NULL});
    else
        add_arguments(&job->argv,
                      (const char *const[]){"gh", "pr", "list", "--head", question->branch, "--state", "all", NULL});
    if (!asks_in_checkout(question))
        add_arguments(&job->argv, (const char *const[]){"--repo", question->repository, NULL});
    add_arguments(&job->argv, (const char *const[]){"--json", FIELDS, NULL});
    LIST_ADD(job->argv, NULL);
    job->process = (struct process){.argv = job->argv.items,
                                    .folder = asks_in_checkout(question) ? question->folder : NULL,
                                    .env = ENVIRONMENT,
                                    .cancel = cancel};
    job->failure.kind = ERROR_LIMIT; /* until it has had its turn */
}

static void *run_jobs(void *context)
{
    struct batch *batch = context;
    for (size_t at; !batch->hopeless && (at = batch->next++) < batch->count;) {
        struct gh_call *job = &batch->jobs[at];
        job->process.timeout_ms = (int)((batch->deadline_us - time_monotonic_us()) / 1000);
        if (job->process.timeout_ms <= 0)
            break;
        if (process_run(&job->process, &job->failure))
            job->failure.kind = job->process.status ? ERROR_FAILED : ERROR_NONE;
        if (job->process.status == EXIT_NOT_SIGNED_IN || job->failure.kind == ERROR_CANCELLED)
            batch->hopeless = true;
    }
    return NULL;
}

static struct pull_request read_pr(const cJSON *value, struct arena *arena)
{
    int64_t merged_ms = json_time(value, "mergedAt");
    return (struct pull_request){
        .number = MAX(json_int(value, "number", 0), 0),
        .url = arena_strdup(arena, json_text(value, "url")),
        .title = arena_strdup(arena, json_text(value, "title")),
        .state = json_is(value, "state", "MERGED")   ? PR_MERGED
                 : json_is(value, "state", "CLOSED") ? PR_CLOSED
                 : !json_is(value, "state", "OPEN")  ? PR_UNKNOWN
                 : json_true(value, "isDraft")       ? PR_DRAFT
                                                     : PR_OPEN,
        .closed_ms = merged_ms ? merged_ms : json_time(value, "closedAt"),
    };
}

static bool is_owned_by(const char *repository, const char *owner)
{
    size_t length = strlen(owner);
    return repository && strncasecmp(owner, repository, length) == 0 && repository[length] == '/';
}

static bool has_remote_of(const char *folder, const char *owner, const atomic_bool *cancel)
{
    struct buf remotes = {0};
    git_ask(folder, cancel, NAMES("config", "--get-regexp", "^remote\\..*\\.(push)?url$"), NULL, &remotes);
    bool found = false;
    const char *rest = buf_text(&remotes), *start;
    for (size_t length; !found && text_next_line(&rest, &start, &length);) {
        char *line = xstrndup(start, length), *repository = git_repository_of_remote(line + strcspn(line, " "));
        found = is_owned_by(repository, owner);
        free(repository);
        free(line);
    }
    buf_release(&remotes);
    return found;
}

/* gh matches a head by its name alone, so it also lists other people's forks with a branch of that name. The user's own
 * fork is one of the checkout's remotes. */
static bool is_from(const cJSON *value, const struct pr_question *question, const atomic_bool *cancel)
{
    if (!json_true(value, "isCrossRepository"))
        return true;
    const char *owner = json_text(value, "headRepositoryOwner.login");
    return owner && (is_owned_by(question->repository, owner) ||
                     (question->folder && has_remote_of(question->folder, owner, cancel)));
}

/* Of a branch's pull requests, an open one, else the newest. */
static void read_answer(struct gh_lookup *lookup, const char *output, const atomic_bool *cancel, struct arena *arena)
{
    const struct pr_question *question = &lookup->question;
    cJSON *answer = json_parse(output, NULL);
    if (question->number) {
        lookup->pr = read_pr(answer, arena);
        lookup->answered = lookup->pr.number == question->number &&
                           (!asks_in_checkout(question) ||
                            text_equal(pr_repository_of_url(lookup->pr.url, arena), question->repository));
    } else {
        const cJSON *value, *list = json_array(answer, "");
        lookup->answered = list;
        cJSON_ArrayForEach (value, list) {
            struct pull_request pr = read_pr(value, arena);
            int order = COMPARE(pr_is_open(&pr), pr_is_open(&lookup->pr));
            if ((order > 0 || (!order && pr.number > lookup->pr.number)) && is_from(value, question, cancel))
                lookup->pr = pr;
        }
    }
    cJSON_Delete(answer);
}

static const char *explain(const struct gh_call *job, struct arena *arena)
{
    if (job->failure.kind == ERROR_LIMIT)
        return "gh did not answer in time";
    const char *cause = text_or(buf_text(&job->process.errors), job->failure.message);
    return arena_printf(arena, "gh failed: %s", arena_adopt(arena, text_line(text_or(cause, "no usable answer"), 100)));
}

const char *gh_look_up(struct gh_lookup *lookups, size_t count, const atomic_bool *cancel, struct arena *arena)
{
    if (!arena_adopt(arena, process_find("gh")))
        return "gh is not installed";
    struct batch batch = {.jobs = xcalloc(count, sizeof *batch.jobs),
                          .count = count,
                          .deadline_us = time_monotonic_us() + DEADLINE_MS * 1000};
    for (size_t i = 0; i < count; i++)
        prepare(&batch.jobs[i], &lookups[i].question, cancel, arena);
    pthread_t helpers[AT_ONCE - 1];
    size_t started = 0;
    while (started + 1 < MIN(count, AT_ONCE))
        helpers[started++] = thread_start(run_jobs, &batch);
    run_jobs(&batch);
    while (started)
        pthread_join(helpers[--started], NULL);

    const char *notice = NULL;
    for (size_t i = 0; i < count; i++) {
        struct gh_call *job = &batch.jobs[i];
        if (!job->failure.kind)
            read_answer(&lookups[i], buf_text(&job->process.out), cancel, arena);
        if (job->process.status == EXIT_NOT_SIGNED_IN)
            notice = "gh is not signed in";
        else if (!lookups[i].answered && !notice)
            notice = explain(job, arena);
        process_release(&job->process);
        LIST_RELEASE(job->argv);
    }
    free(batch.jobs);
    return notice;
}
