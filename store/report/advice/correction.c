#include "store/report/advice/correction.h"

#include "store/report/advice/recipe.h"
#include "store/report/advice/words.h"
#include "store/util/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum {
    LONGEST_CORRECTION = 400, /* bytes of a prompt's first line */
    LONGEST_CHOICE = 3,       /* words */
    LONGEST_VERBLESS = 5,
};

/* Lists of phrases have a | between them. */

/* Openings that look like an objection and are none. */
static const char HARMLESS[] =
    "no problem|no worries|no thanks|no, thanks|no thank you|no, thank you|no need|no, that's all|no, that's fine|"
    "no, that's it|no, it's fine|no, go ahead|no, looks good|never mind|don't worry|don't know|don't mind|不错|"
    "不用谢|不用了|不客气|不要紧|别的|别担心|别客气|不是很";
/* These object when a mark or the end follows, which tells "no, …" from "no tests are failing". */
static const char INTERJECTIONS[] = "no no|no|nope|nah|wrong|stop|wait|again|ugh|incorrect|不是|不行|不|停";
static const char OBJECTIONS[] =
    "that's wrong|that is wrong|this is wrong|that's not what i asked for|that's not what i asked|"
    "that's not what i meant|that's not what i wanted|that's not right|that's not it|not what i asked|"
    "not what i meant|not like that|i already told you to|i already told you|i told you to|i told you|i said to|"
    "i said|as i said|不对|错了|不是这样|不是这个|我说过了|我说过|我说了|都说了";
/* Openings that object and are part of the sentence. */
static const char COMPLAINTS[] =
    "i meant|not that|not this|that's not|that is not|wrong|undo|revert that|you forgot|you broke|you missed|"
    "you didn't|you shouldn't|you should have|i didn't ask|still broken|still wrong|still not|我是说|我的意思是|"
    "你忘了|撤销|不是";
static const char SOFTENERS[] = "please|actually|but|and|also|just|hey|hmm|oh|remember to|remember|请|记住|记得|麻烦";
/* Openings of a rule that corrects by itself. */
static const char STANDING[] =
    "don't|dont|do not|never|always|stop using|stop adding|we use|this repo uses|this project uses|we don't|"
    "we never|we always|you must|you should always|you should never|from now on|不要|别|不能|不准|不许|禁止|必须|"
    "总是|永远|以后|每次|一定要|我们用|这个项目用|我们使用";
/* Openings, and then words anywhere, that make a rule of what follows an objection. */
static const char ORDERS[] = "use|run|keep|put|write|prefer|avoid|only|stop|name|follow|用|使用|改用|要|先";
static const char OBLIGATIONS[] =
    " should | use | uses | must | always | never | don't | instead of | rather than | go in | goes in |"
    " belong | belongs | live in | before |应该|必须|不要|要用|要放|要写|而不是";
/* What is said of this moment only. */
static const char PASSING[] = " yet|for now|this time|right now|暂时|这次|先不|先别";
static const char POINTERS[] = "it|that|this|those|these|them|other|one|first|second|previous|same|old|new|your|my";
static const char CHOICE_ENDS[] =
    ",|not|use|in|for|here|please|instead|and|to|when|because|with|on|anymore|everywhere|again";

/* Ways to say "not this" and "use this". */
static const char REJECTING[] =
    "don't use|dont use|do not use|never use|stop using|instead of|rather than|never|not|over|"
    "不要使用|不要再用|不要用|不能用|别再用|别用|不用|而不是|不是|不要|而非|代替";
static const char CHOOSING[] = "use|uses|prefer|使用|改用|换成|用";

static bool is_letter(char byte)
{
    return (unsigned char)byte < 0x80 && isalnum((unsigned char)byte);
}

/* What follows the first of the phrases that the text opens with, in any case and as whole words; else NULL. */
static const char *after_any(const char *text, const char *phrases)
{
    for (size_t length; *phrases; phrases += length + (phrases[length] == '|')) {
        length = strcspn(phrases, "|");
        if (strncasecmp(text, phrases, length) == 0 && !(is_letter(phrases[length - 1]) && is_letter(text[length])))
            return text + length;
    }
    return NULL;
}

static bool is_any(const char *word, const char *phrases)
{
    const char *rest = after_any(word, phrases);
    return rest && !*rest;
}

static bool contains_any(const char *text, const char *phrases)
{
    while (*text && !after_any(text, phrases))
        text++;
    return *text;
}

static const char *after_mark(const char *text)
{
    return after_any(text, ",|.|!|:|;|- |—|–|，|。|！|：|；|、");
}

static const char *skip_marks(const char *text)
{
    for (const char *rest; (rest = after_mark(text = text_skip_space(text)));)
        text = rest;
    return text;
}

static const char *after_interjection(const char *text)
{
    const char *rest = after_any(text, INTERJECTIONS), *next = text_skip_space(rest);
    return rest && (!*next || after_mark(next) || after_any(next, "use|don't|dont|i|not|we")) ? rest : NULL;
}

static const char *skip_opening(const char *text, bool *objected)
{
    for (;;) {
        const char *rest = after_any(text, OBJECTIONS);
        rest = rest ? rest : after_interjection(text);
        *objected |= rest && !after_any(text, "wait");
        rest = rest ? rest : after_any(text, SOFTENERS);
        if (!rest)
            return text;
        text = skip_marks(rest);
    }
}

static size_t sentence_length(const char *text)
{
    const char *at = text;
    while (*at && !(strchr(".!", *at) && (!at[1] || at[1] == ' ')) && !after_any(at, "。|！"))
        at++;
    return (size_t)(at - text);
}

/* The sentence as terms, with the ways to say "use" and "not" made one. Marks and Chinese words become commas. */
static void split_terms(const char *sentence, struct arena *arena, struct strings *terms)
{
    for (const char *at = sentence; *(at += strspn(at, " \"'`"));) {
        const char *rest = after_any(at, REJECTING), *term = rest ? "not" : "use";
        rest = rest ? rest : after_any(at, CHOOSING);
        if (!rest) {
            for (rest = at; (unsigned char)*rest < 0x80 && !strchr(" ,;\"`", *rest);)
                rest++;
            term = rest > at ? arena_strndup(arena, at, (size_t)(rest - at)) : ",";
            rest += rest > at ? 0 : text_prefix_bytes(at, 1);
        }
        if (!is_any(term, "the|a|an"))
            LIST_ADD(*terms, term);
        at = rest;
    }
}

/* The few words after the first `marker`, or NULL. */
static const char *choice_after(const struct strings *terms, const char *marker, struct arena *arena)
{
    size_t first = 0, end;
    while (first < terms->count && strcasecmp(terms->items[first++], marker) != 0)
        continue;
    struct buf choice = {0};
    bool points = false;
    for (end = first; end < terms->count && !is_any(terms->items[end], CHOICE_ENDS); end++) {
        points |= is_any(terms->items[end], POINTERS);
        buf_join(&choice, " ", terms->items[end]);
    }
    const char *text = arena_take(arena, &choice);
    return end > first && end - first <= LONGEST_CHOICE && !points ? text : NULL;
}

const char *preference_line(const char *wanted, const char *unwanted, struct arena *arena)
{
    return unwanted ? arena_printf(arena, "Use %s, not %s.", wanted, unwanted) : arena_printf(arena, "Use %s.", wanted);
}

/* Only its `wanted` and `unwanted`. */
static struct correction read_preference(const char *sentence, struct arena *arena)
{
    struct strings terms = {0};
    split_terms(sentence, arena, &terms);
    struct correction out = {.wanted = choice_after(&terms, "use", arena)};
    const char *unwanted = choice_after(&terms, "not", arena);
    /* "pnpm, not npm" needs no verb. */
    for (size_t i = 0; unwanted && !out.wanted && i < terms.count && terms.count <= LONGEST_VERBLESS; i++)
        if (!text_equal(terms.items[i], unwanted) && programs_are_kin(terms.items[i], unwanted))
            out.wanted = terms.items[i];
    out.unwanted = out.wanted ? unwanted : NULL;
    LIST_RELEASE(terms);
    return out;
}

static bool has_chinese(const char *text)
{
    int32_t character = 0;
    for (size_t left = strlen(text), size; left && (character < 0x4e00 || character > 0x9fff); left -= size)
        text += size = text_decode(text, left, &character);
    return character >= 0x4e00 && character <= 0x9fff;
}

/* In the user's own words, so that a condition such as "in tests" is not lost. */
static const char *as_rule(const char *sentence, struct arena *arena)
{
    size_t length = strlen(sentence);
    if (text_ends_with(sentence, " please"))
        length -= strlen(" please");
    while (length && strchr(", ", sentence[length - 1]))
        length--;
    char *rule = arena_printf(arena, "%.*s%s", (int)length, sentence, has_chinese(sentence) ? "。" : ".");
    if (after_any(rule, STANDING) || after_any(rule, ORDERS) || after_any(rule, "the|this|tests|you|we"))
        *rule = (char)(is_letter(*rule) ? toupper(*rule) : *rule);
    return rule;
}

static bool is_specific(const char *sentence)
{
    struct word_set words = word_set_of(sentence, strlen(sentence));
    size_t count = words.hashes.count;
    word_set_release(&words);
    const char *last_word = strrchr(sentence, ' ');
    return count >= 2 && !contains_any(sentence, " that one| other one| this one|那个|这个文件") &&
           !(last_word && is_any(last_word + 1, POINTERS));
}

/* Only where the choices are all that it says: "Use pnpm, not npm." */
static bool is_bare_preference(const char *sentence, const struct correction *correction, struct arena *arena)
{
    const char *plain =
        arena_printf(arena, "%s %s use uses using instead rather than prefer over repo repository project",
                     correction->wanted, text_or(correction->unwanted, ""));
    struct word_set said = word_set_of(sentence, strlen(sentence)), kept = word_set_of(plain, strlen(plain));
    bool is_bare = word_set_coverage(&said, &kept) == 1;
    word_set_release(&said);
    word_set_release(&kept);
    return is_bare;
}

static char *first_line(const char *prompt, struct arena *arena)
{
    prompt = text_skip_space(prompt);
    size_t length = strcspn(prompt, "\r\n");
    struct buf line = {0};
    for (size_t at = 0; at < length && length <= LONGEST_CORRECTION; at++) {
        bool is_apostrophe = text_starts_with(prompt + at, "’");
        buf_putc(&line, (char)(is_apostrophe ? '\'' : prompt[at] == '\t' ? ' ' : prompt[at]));
        at += is_apostrophe ? strlen("’") - 1 : 0;
    }
    return arena_take(arena, &line);
}

/* `text` starts with a sentence. Returns what follows that, or NULL if nothing more is to be read. */
static const char *read_sentence(const char *text, struct correction *out, struct arena *arena)
{
    const char *body = skip_opening(text, &out->is_correction);
    const char *sentence = arena_strndup(arena, body, sentence_length(body));
    if (!*body || strchr(sentence, '?') || strstr(sentence, "？") || after_any(body, HARMLESS))
        return NULL;
    struct correction choice = read_preference(sentence, arena);
    bool is_order = after_any(body, ORDERS), is_standing = after_any(body, STANDING);
    bool swaps_tools = choice.unwanted && programs_are_kin(choice.wanted, choice.unwanted);
    out->is_correction |= is_standing || swaps_tools || after_any(body, COMPLAINTS) ||
                          (is_order && (choice.unwanted || contains_any(sentence, " instead|而不是")));
    bool is_rule =
        out->is_correction && (is_standing || is_order || choice.unwanted || contains_any(sentence, OBLIGATIONS));
    if (!is_rule || contains_any(sentence, PASSING) || !is_specific(sentence))
        return skip_marks(body + strlen(sentence));
    out->wanted = choice.wanted;
    out->unwanted = choice.unwanted;
    out->rule = choice.wanted && is_bare_preference(sentence, &choice, arena)
                    ? preference_line(choice.wanted, choice.unwanted, arena)
                    : as_rule(sentence, arena);
    return NULL;
}

struct correction correction_of(const char *prompt, struct arena *arena)
{
    struct correction out = {0};
    const char *rest = first_line(text_or(prompt, ""), arena);
    rest = after_any(rest, HARMLESS) ? NULL : read_sentence(rest, &out, arena);
    bool opens_with_objection = out.is_correction;
    while (rest)
        rest = read_sentence(rest, &out, arena);
    /* "Add a footer. Don't touch the tests." sets the terms of a new task. */
    if (!opens_with_objection && !out.wanted && !after_any(text_or(out.rule, ""), "always|never"))
        return (struct correction){0};
    return out;
}
