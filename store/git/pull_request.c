#include "store/git/pull_request.h"

#include "store/git/gh.h"
#include "store/record/history.h"
#include "store/util/file.h"
#include "store/util/json.h"
#include "store/util/map.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <inttypes.h>

#define FRESH_MS (5 * MINUTE_MS)
#define TRUSTED_MS DAY_MS /* an older answer would be a guess, unless it says merged */
#define KEPT_MS (90 * DAY_MS)

const char *const PR_STATE_NAMES[] = {"unknown", "open", "draft", "merged", "closed", NULL};

struct answer {
    const char *question;
    struct pull_request pr;
};

struct pr_cache {
    struct arena arena;
    const struct settings *settings;
    const char *path;
    int64_t now_ms;
    LIST(struct answer) answers;
    struct map answer_by_question, noted;
    LIST(struct gh_lookup) due;
};

static const char *spell(struct pr_cache *cache, const struct pr_question *question)
{
    const char *repository = text_or(question->repository, "");
    return question->number ? arena_printf(&cache->arena, "%s#%" PRId64, repository, question->number)
                            : arena_printf(&cache->arena, "%s:%s", repository, text_or(question->branch, ""));
}

static void remember(struct pr_cache *cache, struct answer answer)
{
    size_t at = (size_t)*map_at(&cache->answer_by_question, hash_text(answer.question), (int64_t)cache->answers.count);
    if (at == cache->answers.count)
        LIST_ADD(cache->answers, answer);
    else
        cache->answers.items[at] = answer;
}

static void load(struct pr_cache *cache)
{
    cJSON *file = json_parse_file(cache->path, NULL);
    const cJSON *value, *answers = json_object(file, "");
    cJSON_ArrayForEach (value, answers) {
        int state = name_index(PR_STATE_NAMES, text_or(json_text(value, "state"), ""));
        struct answer answer = {
            .question = arena_strdup(&cache->arena, value->string),
            .pr = {json_int(value, "number", 0), arena_strdup(&cache->arena, json_text(value, "url")),
                   (enum pr_state)MAX(state, PR_UNKNOWN), json_time(value, "closed_at"),
                   arena_strdup(&cache->arena, json_text(value, "title")), json_time(value, "asked_at")},
        };
        int64_t age_ms = cache->now_ms - answer.pr.asked_ms;
        if (age_ms > -FRESH_MS && age_ms < (state == PR_MERGED ? KEPT_MS : TRUSTED_MS))
            remember(cache, answer);
    }
    cJSON_Delete(file);
}

static bool save(const struct pr_cache *cache, struct error *err)
{
    struct buf file = {0};
    json_begin_object(&file, NULL);
    LIST_EACH (const struct answer, answer, cache->answers) {
        json_begin_object(&file, answer->question);
        json_put_int(&file, "number", answer->pr.number);
        json_put_text(&file, "url", answer->pr.url);
        json_put_text(&file, "title", answer->pr.title);
        json_put_text(&file, "state", PR_STATE_NAMES[answer->pr.state]);
        json_put_time(&file, "closed_at", answer->pr.closed_ms);
        json_put_time(&file, "asked_at", answer->pr.asked_ms);
        json_end_object(&file);
    }
    json_end_object(&file);
    bool ok = folder_make(cache->settings->cache_folder, err) &&
              file_replace(cache->path, file.data, file.length, FILE_CACHED, err);
    buf_release(&file);
    return ok;
}

struct pr_cache *pr_cache_open(const struct settings *settings)
{
    struct pr_cache *cache = xcalloc(1, sizeof *cache);
    cache->settings = settings;
    cache->path = arena_printf(&cache->arena, "%s/pull-requests.json", settings->cache_folder);
    cache->now_ms = time_now();
    load(cache);
    return cache;
}

void pr_cache_close(struct pr_cache *cache)
{
    if (!cache)
        return;
    LIST_RELEASE(cache->answers);
    LIST_RELEASE(cache->due);
    map_release(&cache->answer_by_question);
    map_release(&cache->noted);
    arena_release(&cache->arena);
    free(cache);
}

const struct pull_request *pr_cache_find(struct pr_cache *cache, const struct pr_question *question)
{
    uint64_t key = hash_text(spell(cache, question));
    int64_t at;
    const struct answer *answer = map_get(&cache->answer_by_question, key, &at) ? &cache->answers.items[at] : NULL;
    bool fresh = answer && (cache->now_ms - answer->pr.asked_ms < FRESH_MS ||
                            (question->number && answer->pr.state == PR_MERGED));
    if (!fresh && gh_can_answer(question) && map_add(&cache->noted, key))
        LIST_ADD(cache->due,
                 (struct gh_lookup){.question = {arena_strdup(&cache->arena, question->repository), question->number,
                                                 arena_strdup(&cache->arena, question->branch),
                                                 arena_strdup(&cache->arena, question->folder)}});
    return answer && answer->pr.number > 0 ? &answer->pr : NULL;
}

bool pr_cache_is_behind(const struct pr_cache *cache)
{
    return cache->due.count;
}

const char *pr_cache_update(struct pr_cache *cache, const atomic_bool *cancel)
{
    if (!cache->due.count || cache->settings->offline)
        return NULL;
    const char *notice = gh_look_up(cache->due.items, cache->due.count, cancel, &cache->arena);
    bool learned = false;
    LIST_EACH (struct gh_lookup, lookup, cache->due)
        if (lookup->answered) {
            lookup->pr.asked_ms = cache->now_ms;
            remember(cache, (struct answer){spell(cache, &lookup->question), lookup->pr});
            learned = true;
        }
    struct error failure;
    if (learned && !save(cache, &failure))
        notice = arena_strdup(&cache->arena, failure.message);
    cache->due.count = 0;
    return notice;
}
