/* Tips from what the user typed. */
#include "store/report/advice/detectors.h"

#include "store/report/advice/correction.h"
#include "store/report/advice/readers.h"
#include "store/util/json.h"
#include "store/util/number.h"
#include "store/util/text.h"

#include <ctype.h>
#include <string.h>

enum {
    VAGUE_BYTES = 80,
    VAGUE_OTHER_WORDS = 2,
    VAGUE_PROMPTS = 2,
    SKILL_WORDS = 4,
    SKILL_PROMPTS = 3,
    SAME_OCCASION_HOURS = 16,
    SKILL_NAME_WORDS = 4,
    DESCRIPTION_CHARACTERS = 150,
};

static const double SAME_PROMPT_SHARE = 0.7;
static const char VAGUE_WORDS[] =
    "fix broken better improve clean cleaner cleanup tidy up work working faster nicer wrong update change refactor "
    "optimize optimise bug error issue problem stuff thing something make look good right handle sort out code "
    "修 复 改 优 化 弄 好 坏 问 题 整 理";

/* Short, made of words that fit any job, and naming no file, symbol or number. */
static bool is_vague(const char *prompt)
{
    size_t length = strlen(prompt);
    const char *dot = strchr(prompt, '.');
    if (length > VAGUE_BYTES || strpbrk(prompt, "/\\`\"#@_(0123456789") || (dot && dot[1] && !strchr(" .", dot[1])))
        return false;
    struct word_set words = word_set_of(prompt, length), vague = word_set_of(VAGUE_WORDS, strlen(VAGUE_WORDS));
    double share = word_set_coverage(&words, &vague);
    bool is_empty = share > 0 && (1 - share) * (double)words.hashes.count < (double)VAGUE_OTHER_WORDS + 0.5;
    word_set_release(&words);
    word_set_release(&vague);
    return is_empty;
}

void find_vague_prompt(struct survey *survey)
{
    struct arena scratch = {0};
    for (size_t i = 0; i + 1 < survey->history.turns.count; i++) {
        const struct turn *turn = &survey->history.turns.items[i];
        if (!is_vague(text_or(turn->prompt, "")))
            continue;
        struct correction next = correction_of(turn[1].prompt, &scratch);
        /* No clearer prompt would have told the agent which tools the project uses. */
        if (!next.is_correction || next.unwanted)
            continue;
        const char *quote = arena_printf(&scratch, "%s → %s", turn->prompt, turn[1].prompt);
        survey_note(survey, (struct finding){.turn = turn->index, .quote = quote, .subject = turn->prompt});
    }
    arena_release(&scratch);
}

bool advise_vague_prompt(struct survey *survey, struct group *group, struct advice *out)
{
    if (group->count < VAGUE_PROMPTS)
        return false;
    out->title = "Say what and where in the first prompt";
    out->finding =
        say(survey, "%zu short prompts such as %s named no file, error or goal, and each needed a correction.",
            group->count, say_quoted(survey, group->items->subject));
    out->action = "Name the file or the symptom, and say how to tell that it is done.";
    return true;
}

/* What a session's first prompt asks for may take all of its turns. */
static bool led_to_edits(const struct history *history, int turn)
{
    LIST_EACH (const struct touch, touch, history->touches)
        if (touch->kind != TOUCH_READ && (touch->turn == turn || turn == 0))
            return true;
    return false;
}

/* A finding's `count` is 1 if the prompt led to edits, and its `tag` stands for the numbers in it. */
void find_repeated_prompt(struct survey *survey)
{
    struct arena scratch = {0};
    LIST_EACH (const struct turn, turn, survey->history.turns) {
        const char *prompt = text_skip_space(text_or(turn->prompt, ""));
        struct word_set words = word_set_of(prompt, strlen(prompt));
        if (words.hashes.count >= SKILL_WORDS && !words.is_cut && !strchr("/$<", *prompt) &&
            !correction_of(prompt, &scratch).is_correction)
            survey_note(survey,
                        (struct finding){.key = clusters_key(&survey->notebook->clusters, &words, 0, SAME_PROMPT_SHARE),
                                         .turn = turn->index,
                                         .subject = prompt,
                                         .count = led_to_edits(&survey->history, turn->index),
                                         .tag = words.numbers});
        word_set_release(&words);
    }
    arena_release(&scratch);
}

static const char *skills_folder(struct survey *survey, const char *source, bool is_personal)
{
    static const char COMMON_FOLDER[] = ".agents/skills";
    struct agent agent = agent_of(source);
    if (is_personal)
        return say(survey, "~/%s", text_or(agent.personal_skill_folder, COMMON_FOLDER));
    return agent.skill_folders ? agent.skill_folders[0] : COMMON_FOLDER;
}

static void propose_skill(struct survey *survey, const struct finding *latest, bool is_personal, struct advice *out)
{
    struct buf slug = {0}, text = {0}, description = {0};
    words_add_slug(&slug, latest->subject, SKILL_NAME_WORDS);
    const char *name = text_or(arena_take(&survey->arena, &slug), "repeated-task");
    buf_puts(&description, "Use when asked: ");
    buf_puts(&description, arena_adopt(&survey->arena, text_line(latest->subject, DESCRIPTION_CHARACTERS)));
    /* A JSON string is a YAML one too. */
    json_put_text(&text, NULL, description.data);
    buf_release(&description);
    const char *quoted = arena_take(&survey->arena, &text);
    buf_printf(&text, "---\nname: %s\ndescription: %s\n---\n\n", name, quoted);
    text_add_clean(&text, latest->subject, strlen(latest->subject));
    buf_putc(&text, '\n');
    out->file_text = arena_take(survey->output, &text);
    out->file_path = say(survey, "%s/%s/SKILL.md", skills_folder(survey, latest->session->source, is_personal), name);
    out->title = "Turn a prompt that you repeat into a skill";
    out->action = is_personal ? "Create this file, and then ask for the skill by name."
                              : say(survey, "Create this file in %s, and then ask for the skill by name.",
                                    latest->session->repository);
}

/* One task is often asked for several times: started over, or handed to another agent. So in one repository and within
 * a working day, a prompt that led to edits or went to another agent is the same occasion, and so is one about the same
 * #17. */
static bool is_same_occasion(const struct finding *later, const struct finding *earlier)
{
    if (!text_equal(later->session->repository, earlier->session->repository))
        return false;
    const char *mark = strchr(later->subject, '#');
    if (mark && isdigit((unsigned char)mark[1]))
        return later->tag == earlier->tag;
    bool is_retry = later->count || earlier->count || !text_equal(later->session->source, earlier->session->source);
    return is_retry && later->time_ms - earlier->time_ms < SAME_OCCASION_HOURS * HOUR_MS;
}

static size_t count_occasions(const struct group *group)
{
    size_t occasions = 1;
    const struct finding *latest = group->items;
    LIST_EACH (const struct finding, finding, *group)
        if (finding != latest && !is_same_occasion(latest, finding)) {
            latest = finding;
            occasions++;
        }
    return occasions;
}

bool advise_repeated_prompt(struct survey *survey, struct group *group, struct advice *out)
{
    const struct finding *latest = group->items;
    if (count_occasions(group) < SKILL_PROMPTS || group->sessions < 2)
        return false;
    bool is_personal = !latest->session->repository;
    LIST_EACH (const struct finding, finding, *group)
        is_personal |= !text_equal(finding->session->repository, latest->session->repository);
    out->finding = say(survey, "You typed %s or nearly that %s in %s.", say_quoted(survey, latest->subject),
                       say_times(survey, (int64_t)group->count), number_of((int64_t)group->sessions, "session").text);
    const struct asset *local = setup_asset_for(survey_setup(survey, latest->session), latest->subject);
    const struct asset *existing =
        local ? local : setup_asset_for(setups_get(&survey->setups, survey->settings->home), latest->subject);
    if (!existing) {
        propose_skill(survey, latest, is_personal, out);
        return true;
    }
    group->problem = existing->path;
    out->title = say(survey, "Use the %s that you already have", ASSET_KIND_NAMES[existing->kind]);
    out->action = say(survey, "%s%s covers it: ask for %s by name.", local ? "" : "~/", existing->path,
                      say_quoted(survey, existing->name));
    return true;
}

bool advise_repeated_correction(struct survey *survey, struct group *group, struct advice *out)
{
    if (group->sessions < 2)
        return false;
    const struct finding *lesson = clearest_lesson(group);
    const struct setup *setup = survey_setup(survey, group->items->session);
    uint64_t untold = readers_without_rule(setup, group->agents, lesson->subject, lesson->detail, true);
    const char *repository = group->items->session->repository;
    /* Once it is written down, the tip has done its job. */
    if (!untold || !repository)
        return false;
    group->problem = lesson->other;
    out->title = "Write down a correction that you keep making";
    out->finding = say(survey, "In %s of %s you had to say %s", number_of((int64_t)group->sessions, "session").text,
                       repository, say_quoted(survey, lesson->subject));
    out->action = setup->root ? say(survey, "Run daybook improve there to add it to %s.",
                                    readers_files_in_words(setup, untold, &survey->arena))
                              : "Add it to the repository's instructions.";
    return true;
}
