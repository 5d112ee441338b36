#include "store/index/title.h"

#include "store/util/text.h"

#include <ctype.h>
#include <string.h>

enum {
    LONGEST_EMPTY_PROMPT = 120, /* bytes */
    LONGEST_LOOK = 3            /* words */
};

/* Folded, and with a space on either side. */
static const char EMPTY_WORDS[] =
    " hi hello hey yo hiya morning afternoon evening good there claude codex copilot gemini bye"
    " thanks thank thx ty cheers much lot great nice cool perfect awesome fine sorry"
    " ok okay yes yeah yep sure no nope please pls right alright hmm oh lgtm looks sounds"
    " continue go on ahead proceed resume carry keep going again try retry next done stop wait start begin"
    " test testing ping help exit quit clear image pasted text lines"
    " the an it this that you your me we us are is am do can could how what who up so now just and then very let still"
    " ready here work working"
    " hola hallo bonjour salut ciao ola gracias danke merci obrigado si ja oui weiter"
    " 你好 您好 谢谢 好 好的 继续 请继续 是 是的 可以 嗯 在吗 测试 こんにちは はい ありがとう 続けて привет спасибо да "
    "продолжаи ";

static bool is_look_around(const char *words)
{
    words = text_or(text_after(words, "run "), words);
    int count = 0;
    for (const char *at = words; *at; at++)
        count += *at == ' ';
    for (const char *const *look =
             NAMES("ls ", "ll ", "pwd ", "cd ", "whoami ", "git status ", "git log ", "git diff ");
         *look; look++)
        if (text_starts_with(words, *look))
            return count <= LONGEST_LOOK;
    return false;
}

/* ASCII's marks, and those of Chinese and Japanese. */
static bool parts_words(int32_t character)
{
    if (character < 0x80)
        return !isalnum(character);
    return (character >= 0x2000 && character <= 0x303f) || (character >= 0xff00 && character <= 0xff1f) ||
           character >= 0x1f000;
}

/* Adds each folded word with a space after it. */
static void add_words(struct buf *out, const char *text)
{
    struct buf folded = {0};
    text_add_folded(&folded, text, strlen(text));
    buf_putc(&folded, ' ');
    for (size_t at = 0, size; at < folded.length; at += size) {
        int32_t character;
        size = text_decode(folded.data + at, folded.length - at, &character);
        if (!parts_words(character))
            buf_add(out, folded.data + at, size);
        else if (out->length && out->data[out->length - 1] != ' ')
            buf_putc(out, ' ');
    }
    buf_release(&folded);
}

static bool is_empty_word(const char *word, size_t length)
{
    if (length == 1 || (length <= 2 && strspn(word, "0123456789") == length))
        return true;
    struct buf spaced = {0};
    buf_putc(&spaced, ' ');
    text_add_folded(&spaced, word, length);
    buf_putc(&spaced, ' ');
    bool found = strstr(EMPTY_WORDS, spaced.data) != NULL;
    buf_release(&spaced);
    return found;
}

bool prompt_says_something(const char *prompt)
{
    prompt = text_skip_space(prompt);
    if (strlen(prompt) > LONGEST_EMPTY_PROMPT || (*prompt == '/' && isalpha((unsigned char)prompt[1])))
        return true;
    struct buf words = {0};
    add_words(&words, prompt);
    bool says = false;
    const char *word = is_look_around(buf_text(&words)) ? "" : buf_text(&words);
    for (size_t length; !says && (length = strcspn(word, " ")); word += length + 1)
        says = !is_empty_word(word, length);
    buf_release(&words);
    return says;
}
