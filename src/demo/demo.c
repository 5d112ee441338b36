/* Plays demo_story.txt through the log writers, and works out the tokens that its steps would have taken. */
#include "src/demo/demo.h"

#include "src/demo/demo_machine.h"
#include "src/demo/demo_repositories.h"
#include "src/demo/log_writer.h"
#include "src/demo/story.h"
#include "store/git/pull_request.h"
#include "store/live/wording.h"
#include "store/record/history.h"
#include "store/util/file.h"
#include "store/util/json.h"
#include "store/util/map.h"
#include "store/util/path.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <string.h>

extern const char DEMO_STORY_TXT[];

#define CACHE_LIFE_MS (5 * MINUTE_MS)

enum {
    SYSTEM_TOKENS = 14000,
    BYTES_PER_TOKEN = 4,
    STEP_TOKENS = 900, /* the story shows only an excerpt of what a step reads */
    THINKING_TOKENS = 180
};

/* What a model has been sent so far. */
struct conversation {
    struct log_writer *log;
    int64_t context, cached, last_request_ms;
};

struct stage {
    const char *home;
    int64_t now_ms;
    struct story *story;
    struct demo_repositories *repositories;
    bool is_rehearsal;
    struct log_start start;
    struct conversation talk, parent;
    struct map files;         /* path → the step whose body is its text */
    struct buf pull_requests; /* as the cache of gh's answers has them */
    struct demo_machine machine;
    struct error *err;
};

static int64_t tokens_in(const char *text)
{
    return (int64_t)strlen(text) / BYTES_PER_TOKEN;
}

static const char *text_of(const struct story_step *step)
{
    return text_or(step->rest, step->body);
}

/* Copilot's rates for Claude Sonnet, the only model that it uses here, in credits for a million tokens. */
static double credits_for(const struct log_tokens *tokens)
{
    return (double)(tokens->cache_write * 375 + tokens->cache_read * 30 + tokens->output * 1500) / 1e6;
}

static struct log_tokens next_request(struct stage *stage, const char *answer)
{
    struct conversation *talk = &stage->talk;
    int64_t spread = (int64_t)(hash_text(answer) % 100);
    int64_t cached = log_time(talk->log) - talk->last_request_ms < CACHE_LIFE_MS ? talk->cached : 0;
    struct log_tokens tokens = {.input = talk->context,
                                .cache_read = cached,
                                .cache_write = stage->start.client == LOG_CODEX ? 0 : talk->context - cached,
                                .output = tokens_in(answer) + THINKING_TOKENS + 3 * spread};
    tokens.credits = credits_for(&tokens);
    talk->cached = talk->context;
    talk->context += tokens.output + STEP_TOKENS + 7 * spread;
    log_wait(talk->log, (3 + spread / 8) * SECOND_MS);
    talk->last_request_ms = log_time(talk->log);
    return tokens;
}

/* The model is asked, says `answer`, and gets `result` back. */
static struct log_writer *ask_model(struct stage *stage, const char *answer, const char *result)
{
    log_usage(stage->talk.log, next_request(stage, answer));
    stage->talk.context += tokens_in(result);
    return stage->talk.log;
}

static bool write_new(struct stage *stage, const char *folder, const char *name, const char *text)
{
    struct arena *arena = &stage->story->arena;
    const char *path = arena_adopt(arena, path_join(folder, name));
    return folder_make(arena_adopt(arena, path_folder(path)), stage->err) &&
           file_replace(path, text, strlen(text), FILE_CACHED, stage->err);
}

/* In the rehearsal it notes the event, and in the performance gives what came of it. NULL outside git. */
static const struct file_event *file_event(struct stage *stage, const struct story_step *step, struct file_event event)
{
    event.step = step->line;
    event.repository = stage->start.repository;
    event.time_ms = log_time(stage->talk.log);
    if (stage->is_rehearsal && event.repository)
        LIST_ADD(stage->repositories->events, event);
    return demo_repositories_event(stage->repositories, step->line);
}

static int64_t duration_of(const struct stage *stage, const char *text)
{
    int64_t then = stage->now_ms;
    time_parse_bound(text, stage->now_ms, TIME_START, &then);
    return stage->now_ms - then;
}

static bool end_session(struct stage *stage)
{
    struct log_writer *log = stage->talk.log;
    stage->talk.log = NULL;
    return !log || log_end(log, stage->err);
}

static bool begin_session(struct stage *stage, const struct story_step *step)
{
    static const char *const CLIENTS[] = {
        [LOG_COPILOT] = "copilot", [LOG_CLAUDE] = "claude", [LOG_CODEX] = "codex", NULL};
    struct arena *arena = &stage->story->arena;
    const char *rest = step->rest;
    int client = name_index(CLIENTS, story_word(&rest, arena));
    struct log_start start = {.client = (enum log_client)MAX(client, 0)};
    start.time_ms = stage->now_ms - duration_of(stage, story_word(&rest, arena)) - step->line % 17 * MINUTE_MS;
    const char *place = story_word(&rest, arena), *branch = story_word(&rest, arena);
    start.cwd = arena_printf(arena, "%s/src/%s", stage->home, place);
    start.repository = strchr(place, '/') ? place : NULL;
    start.branch = start.repository ? branch : NULL;
    start.model = story_word(&rest, arena);
    start.title = rest;
    /* An id that does not depend on the time lets the docs name a session. */
    uint64_t high = hash_text(rest), low = hash_mix(high, 1);
    start.id = arena_printf(arena, "%08x-%04x-4%03x-8%03x-%04x%08x", (unsigned)(high >> 32), (unsigned)high & 0xffff,
                            (unsigned)(high >> 16) & 0xfff, (unsigned)(low >> 48) & 0xfff,
                            (unsigned)(low >> 32) & 0xffff, (unsigned)low);
    if (!end_session(stage))
        return false;
    stage->start = start;
    stage->talk = (struct conversation){.log = log_begin(stage->home, &start), .context = SYSTEM_TOKENS};
    file_event(stage, step, (struct file_event){.kind = EVENT_SESSION, .text = start.branch});
    return stage->is_rehearsal || folder_make(start.cwd, stage->err);
}

static void play_prompt(struct stage *stage, const struct story_step *step)
{
    const char *text =
        *step->body ? arena_printf(&stage->story->arena, "%s\n\n%s", step->rest, step->body) : step->rest;
    log_wait(stage->talk.log, (30 + step->line % 60) * SECOND_MS);
    log_prompt(stage->talk.log, text);
    stage->talk.context += tokens_in(text);
}

static void play_reasoning(struct stage *stage, const struct story_step *step)
{
    log_reasoning(stage->talk.log, text_of(step));
}

static void play_remark(struct stage *stage, const struct story_step *step)
{
    log_remark(stage->talk.log, text_of(step));
}

static void play_reply(struct stage *stage, const struct story_step *step)
{
    log_reply(ask_model(stage, text_of(step), ""), text_of(step));
}

static void play_stop(struct stage *stage, const struct story_step *step)
{
    if (*step->rest)
        log_error(stage->talk.log, step->rest);
    else
        log_abort(stage->talk.log);
}

static void play_pause(struct stage *stage, const struct story_step *step)
{
    log_wait(stage->talk.log, duration_of(stage, step->rest));
}

static void play_lately(struct stage *stage, const struct story_step *step)
{
    log_set_time(stage->talk.log, stage->now_ms - duration_of(stage, step->rest));
}

static void play_open_command(struct stage *stage, const struct story_step *step)
{
    log_open_shell(ask_model(stage, step->rest, ""), step->rest);
}

static void run_command(struct stage *stage, const char *command, const char *output, int exit_code)
{
    log_shell(ask_model(stage, command, output), command, output, exit_code);
}

static void play_command(struct stage *stage, const struct story_step *step)
{
    enum {
        EXIT_NOT_FOUND = 127
    };
    int failure = strstr(step->body, "command not found") ? EXIT_NOT_FOUND : 1;
    run_command(stage, step->rest, step->body, text_equal(step->verb, "fail") ? failure : 0);
}

/* A read without a body shows what the file held when it was last read or created. */
static const char *file_text(struct stage *stage, const struct story_step *step)
{
    int64_t here = step - stage->story->steps.items, *known = map_at(&stage->files, hash_text(step->rest), here);
    *known = *step->body ? here : *known;
    return arena_printf(&stage->story->arena, "%s\n", stage->story->steps.items[*known].body);
}

static void play_read(struct stage *stage, const struct story_step *step)
{
    const char *text = file_text(stage, step);
    log_read(ask_model(stage, step->rest, text), step->rest, text);
    file_event(stage, step, (struct file_event){.kind = EVENT_READ, .path = step->rest, .text = text});
}

static void play_create(struct stage *stage, const struct story_step *step)
{
    const char *text = file_text(stage, step);
    log_create(ask_model(stage, step->body, ""), step->rest, text);
    file_event(stage, step, (struct file_event){.kind = EVENT_CREATE, .path = step->rest, .text = text});
}

static void play_edit(struct stage *stage, const struct story_step *step)
{
    struct buf before = {0}, after = {0};
    const char *rest = step->body, *line;
    for (size_t length; text_next_line(&rest, &line, &length);) {
        int shown = (int)length - (length > 0);
        if (*line != '+')
            buf_printf(&before, "%.*s\n", shown, line + 1);
        if (*line != '-')
            buf_printf(&after, "%.*s\n", shown, line + 1);
    }
    struct file_event edit = {.kind = EVENT_EDIT,
                              .path = step->rest,
                              .before = arena_take(&stage->story->arena, &before),
                              .text = arena_take(&stage->story->arena, &after)};
    struct log_writer *log = ask_model(stage, step->body, "");
    if (text_equal(step->verb, "misedit")) {
        log_failed_edit(log, edit.path, edit.before, edit.text);
        return;
    }
    const struct file_event *made = file_event(stage, step, edit);
    if (made && made->line)
        log_edit_at(log, edit.path, made->line, made->wide_before, made->wide_after);
    else
        log_edit(log, edit.path, edit.before, edit.text);
}

static void play_search(struct stage *stage, const struct story_step *step)
{
    log_search(ask_model(stage, step->rest, step->body), step->rest, step->body);
}

static void play_plan(struct stage *stage, const struct story_step *step)
{
    log_plan(ask_model(stage, step->body, ""), step->body);
}

static void play_question(struct stage *stage, const struct story_step *step)
{
    log_question(ask_model(stage, step->rest, ""), step->rest, text_or(step->body, NULL));
}

static void play_compaction(struct stage *stage, const struct story_step *step)
{
    log_compaction(stage->talk.log, step->body, next_request(stage, step->body));
    stage->talk.context = SYSTEM_TOKENS + tokens_in(step->body) + STEP_TOKENS;
    stage->talk.cached = SYSTEM_TOKENS;
}

static void play_model(struct stage *stage, const struct story_step *step)
{
    log_switch_model(stage->talk.log, step->rest);
    stage->talk.cached = 0;
}

static void play_delegation(struct stage *stage, const struct story_step *step)
{
    const char *task = step->rest, *type = story_word(&task, &stage->story->arena);
    struct log_writer *log = log_subagent_begin(ask_model(stage, task, ""), type, task, step->body);
    stage->parent = stage->talk;
    stage->talk = (struct conversation){.log = log, .context = SYSTEM_TOKENS / 2};
}

static void play_report(struct stage *stage, const struct story_step *step)
{
    log_subagent_end(ask_model(stage, text_of(step), ""), text_of(step));
    stage->talk = stage->parent;
}

static void play_commit(struct stage *stage, const struct story_step *step)
{
    struct arena *arena = &stage->story->arena;
    const char *command = arena_printf(arena, "git add -A && git commit -m \"%s\"", step->rest);
    struct log_writer *log = ask_model(stage, command, step->rest);
    const struct file_event *made =
        file_event(stage, step, (struct file_event){.kind = EVENT_COMMIT, .text = step->rest});
    const char *hash = made ? made->hash : NULL;
    if (!hash)
        hash = arena_printf(arena, "%07x", (unsigned)(hash_text(step->rest) >> 36));
    log_shell(log, command, arena_printf(arena, "[%s %.7s] %s", stage->start.branch, hash, step->rest), 0);
}

/* The demo never runs gh, so its answers are put in the cache beforehand. */
static void remember_pull_request(struct stage *stage, const char *question, const char *number, const char *url,
                                  enum pr_state state)
{
    struct buf *out = &stage->pull_requests;
    json_begin_object(out, arena_printf(&stage->story->arena, "%s%s", stage->start.repository, question));
    json_put_raw(out, "number", number);
    json_put_text(out, "url", url);
    json_put_text(out, "title", stage->start.title);
    json_put_text(out, "state", PR_STATE_NAMES[state]);
    json_put_time(out, "closed_at", state == PR_MERGED ? log_time(stage->talk.log) + MINUTE_MS : 0);
    json_put_time(out, "asked_at", stage->now_ms);
    json_end_object(out);
}

static void play_pull_request(struct stage *stage, const struct story_step *step)
{
    struct arena *arena = &stage->story->arena;
    const char *url = arena_printf(arena, "https://github.com/%s/pull/%s", stage->start.repository, step->rest);
    enum pr_state state = (enum pr_state)name_index(PR_STATE_NAMES, step->verb);
    if (state == PR_MERGED)
        file_event(stage, step, (struct file_event){.kind = EVENT_MERGE});
    if (state == PR_MERGED)
        run_command(
            stage, arena_printf(arena, "gh pr merge %s --squash --delete-branch", step->rest),
            arena_printf(arena, "✓ Squashed and merged pull request %s#%s", stage->start.repository, step->rest), 0);
    else
        run_command(stage, state == PR_DRAFT ? "gh pr create --fill --draft" : "gh pr create --fill", url, 0);
    remember_pull_request(stage, arena_printf(arena, "#%s", step->rest), step->rest, url, state);
    remember_pull_request(stage, arena_printf(arena, ":%s", stage->start.branch), step->rest, url, state);
}

static const struct {
    const char *verb;
    void (*play)(struct stage *stage, const struct story_step *step);
} VERBS[] = {
    {"you", play_prompt},         {"think", play_reasoning},     {"say", play_remark},
    {"reply", play_reply},        {"stop", play_stop},           {"pause", play_pause},
    {"run", play_command},        {"fail", play_command},        {"read", play_read},
    {"create", play_create},      {"edit", play_edit},           {"misedit", play_edit},
    {"search", play_search},      {"plan", play_plan},           {"ask", play_question},
    {"compact", play_compaction}, {"model", play_model},         {"delegate", play_delegation},
    {"report", play_report},      {"commit", play_commit},       {"open", play_pull_request},
    {"draft", play_pull_request}, {"merged", play_pull_request}, {"lately", play_lately},
    {"start", play_open_command},
};

static bool play(struct stage *stage, const struct story_step *step)
{
    if (text_equal(step->verb, "session"))
        return begin_session(stage, step);
    if (text_equal(step->verb, "running") && stage->talk.log)
        return demo_machine_add(&stage->machine, &stage->start, stage->talk.log,
                                (enum life_state)name_index(LIFE_STATE_NAMES, step->rest), stage->err);
    for (size_t i = 0; stage->talk.log && i < COUNT_OF(VERBS); i++)
        if (text_equal(step->verb, VERBS[i].verb)) {
            VERBS[i].play(stage, step);
            return true;
        }
    return error_set(stage->err, ERROR_FAILED, "demo_story.txt:%d: cannot play \"%s\"", step->line, step->verb);
}

static bool play_story(struct stage stage)
{
    json_begin_object(&stage.pull_requests, NULL);
    stage.machine.home = stage.home;
    bool ok = true;
    LIST_EACH (const struct story_step, step, stage.story->steps)
        ok = ok && play(&stage, step);
    json_end_object(&stage.pull_requests);
    ok = demo_machine_end(&stage.machine, stage.err) && ok;
    ok = end_session(&stage) && ok &&
         write_new(&stage, stage.home, ".cache/daybook/pull-requests.json", stage.pull_requests.data);
    buf_release(&stage.pull_requests);
    map_release(&stage.files);
    return ok;
}

bool demo_write(const char *home, int64_t now_ms, struct error *err)
{
    struct story story;
    story_parse(DEMO_STORY_TXT, &story);
    struct demo_repositories repositories = {0};
    struct stage performance = {.home = text_or(arena_adopt(&story.arena, realpath(home, NULL)), home),
                                .now_ms = now_ms,
                                .story = &story,
                                .repositories = &repositories,
                                .err = err};
    struct stage rehearsal = performance;
    rehearsal.is_rehearsal = true;
    rehearsal.home = arena_adopt(&story.arena, path_join(performance.home, "rehearsal"));

    bool ok = play_story(rehearsal);
    folder_remove(rehearsal.home);
    ok = ok && demo_repositories_make(&repositories, performance.home, err) && play_story(performance);
    demo_repositories_release(&repositories);
    story_release(&story);
    return ok;
}
