/* Tips from what the user typed. */
#include "store/report/advice/detectors.h"

#include "store/report/advice/correction.h"
#include "store/util/json.h"
#include "store/util/number.h"
#include "store/util/text.h"

#include <string.h>

enum {
    VAGUE_BYTES = 80,
    VAGUE_OTHER_WORDS = 2,
    VAGUE_PROMPTS = 2,
    SKILL_WORDS = 4,
    SKILL_PROMPTS = 3,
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
                                         .subject = prompt});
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

bool advise_repeated_prompt(struct survey *survey, struct group *group, struct advice *out)
{
    const struct finding *latest = group->items;
    if (group->count < SKILL_PROMPTS || group->sessions < 2)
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
    const char *file = setup_file_saying(setup, lesson->subject, lesson->detail);
    const char *repository = group->items->session->repository;
    /* Once it is written down, the tip has done its job. */
    if (file || !repository)
        return false;
    out->title = "Write down a correction that you keep making";
    out->finding = say(survey, "In %s of %s you had to say %s", number_of((int64_t)group->sessions, "session").text,
                       repository, say_quoted(survey, lesson->subject));
    out->action = setup->root ? say(survey, "Run daybook improve there to add it to %s.", setup_target(setup))
                              : "Add it to the repository's instructions.";
    return true;
}
