#include "store/util/text.h"

#include <ctype.h>
#include <errno.h>
#include <langinfo.h>
#include <locale.h>
#include <string.h>
#include <utf8proc.h>
#include <wchar.h>

enum {
    REPLACEMENT = 0xfffd,
    CONTROL_PICTURES = 0x2400,
    DELETE_PICTURE = 0x2421
};

bool text_equal(const char *a, const char *b)
{
    return strcmp(text_or(a, ""), text_or(b, "")) == 0;
}

const char *text_after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return text && strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return text_after(text, prefix) != NULL;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = text ? strlen(text) : 0, suffix_length = strlen(suffix);
    return text && length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

bool text_is_one_of(const char *text, const char *const choices[])
{
    for (; text && *choices; choices++)
        if (**choices == *text && strcmp(*choices, text) == 0)
            return true;
    return false;
}

const char *text_skip_space(const char *text)
{
    return text ? text + strspn(text, " \t\r\n") : "";
}

bool text_is_blank(const char *text)
{
    return !*text_skip_space(text);
}

static size_t ascii_prefix(const char *text, size_t length)
{
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= length; at += sizeof word) {
        memcpy(&word, text + at, sizeof word);
        if (word & UINT64_C(0x8080808080808080))
            break;
    }
    while (at < length && !(text[at] & 0x80))
        at++;
    return at;
}

bool text_is_ascii(const char *text, size_t length)
{
    return ascii_prefix(text, length) == length;
}

bool text_to_int(const char *text, int64_t *out)
{
    if (!text || !isdigit((unsigned char)text[*text == '-']))
        return false;
    char *end;
    errno = 0;
    *out = strtoll(text, &end, 10);
    return !*end && !errno;
}

bool text_next_line(const char **rest, const char **line, size_t *length)
{
    if (!*rest || !**rest)
        return false;
    *line = *rest;
    *length = strcspn(*line, "\n");
    *rest = *line + *length + ((*line)[*length] == '\n');
    if (*length && (*line)[*length - 1] == '\r')
        --*length;
    return true;
}

size_t text_decode(const char *text, size_t length, int32_t *character)
{
    if (!(*text & 0x80)) {
        *character = (unsigned char)*text;
        return 1;
    }
    utf8proc_ssize_t size =
        utf8proc_iterate((const utf8proc_uint8_t *)text, (utf8proc_ssize_t)MIN(length, 4), character);
    if (size > 0)
        return (size_t)size;
    *character = REPLACEMENT;
    return 1;
}

void text_add_character(struct buf *out, int32_t character)
{
    utf8proc_uint8_t bytes[4];
    buf_add(out, bytes, (size_t)utf8proc_encode_char(character, bytes));
}

size_t text_floor(const char *text, size_t offset)
{
    while (offset && (text[offset] & 0xc0) == 0x80)
        offset--;
    return offset;
}

size_t text_characters(const char *text)
{
    size_t count = 0;
    for (; text && *text; text++)
        count += (*text & 0xc0) != 0x80;
    return count;
}

size_t text_prefix_bytes(const char *text, size_t count)
{
    size_t at = 0;
    for (; text && text[at]; at++)
        if ((text[at] & 0xc0) != 0x80 && count-- == 0)
            break;
    return at;
}

bool text_is_valid(const char *text, size_t length)
{
    for (size_t at = ascii_prefix(text, length); at < length; at += ascii_prefix(text + at, length - at)) {
        int32_t character;
        size_t size = text_decode(text + at, length - at, &character);
        if (size == 1)
            return false;
        at += size;
    }
    return true;
}

void text_add_valid(struct buf *out, const char *text, size_t length)
{
    if (!length || (text_is_valid(text, length) && !memchr(text, '\0', length))) {
        buf_add(out, text, length);
        return;
    }
    for (size_t at = 0; at < length;) {
        int32_t character;
        at += text_decode(text + at, length - at, &character);
        text_add_character(out, character ? character : REPLACEMENT);
    }
}

static bool is_accent(int32_t character)
{
    /* Only the combining diacritics: in Indic scripts, Thai and kana a mark makes another letter. */
    return character >= 0x300 && character <= 0x36f;
}

static void add_lower_case(struct buf *out, const char *restrict ascii, size_t length)
{
    buf_reserve(out, length);
    char *restrict into = out->data + out->length;
    for (size_t i = 0; i < length; i++)
        into[i] = (char)(ascii[i] >= 'A' && ascii[i] <= 'Z' ? ascii[i] + ('a' - 'A') : ascii[i]);
    into[length] = '\0';
    out->length += length;
}

void text_add_folded(struct buf *out, const char *text, size_t length)
{
    buf_reserve(out, length);
    for (size_t at = 0; at < length;) {
        size_t plain = ascii_prefix(text + at, length - at);
        add_lower_case(out, text + at, plain);
        if ((at += plain) == length)
            break;
        int32_t character, parts[32];
        at += text_decode(text + at, length - at, &character);
        int boundary = 0;
        utf8proc_ssize_t count = utf8proc_decompose_char(
            character, parts, COUNT_OF(parts), UTF8PROC_CASEFOLD | UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT, &boundary);
        for (utf8proc_ssize_t i = 0; i < count && i < (utf8proc_ssize_t)COUNT_OF(parts); i++)
            if (!is_accent(parts[i]))
                text_add_character(out, parts[i]);
    }
}

bool text_contains_folded(const char *text, const char *part)
{
    struct buf haystack = {0}, needle = {0};
    text_add_folded(&haystack, text, text ? strlen(text) : 0);
    text_add_folded(&needle, part, part ? strlen(part) : 0);
    bool found = strstr(buf_text(&haystack), buf_text(&needle)) != NULL;
    buf_release(&haystack);
    buf_release(&needle);
    return found;
}

static int32_t harmless(int32_t character)
{
    if (character == '\n' || character == '\t')
        return character;
    if (character == '\r' || character == 0x2028 || character == 0x2029)
        return '\n';
    if (character < 0x20)
        return CONTROL_PICTURES + character;
    if (character == 0x7f)
        return DELETE_PICTURE;
    bool reorders = (character >= 0x202a && character <= 0x202e) || (character >= 0x2066 && character <= 0x2069);
    return (character >= 0x80 && character < 0xa0) || reorders ? REPLACEMENT : character;
}

void text_add_clean(struct buf *out, const char *text, size_t length)
{
    buf_reserve(out, length);
    for (size_t at = 0; at < length;) {
        size_t plain = at;
        while (plain < length && text[plain] >= ' ' && text[plain] < 0x7f)
            plain++;
        buf_add(out, text + at, plain - at);
        if ((at = plain) == length)
            break;
        int32_t character;
        at += text_decode(text + at, length - at, &character);
        if (character != '\r' || at == length || text[at] != '\n')
            text_add_character(out, harmless(character));
    }
}

int text_longest_run(const char *text, char byte)
{
    int longest = 0;
    for (int run = 0; *text; text++) {
        run = *text == byte ? run + 1 : 0;
        longest = MAX(longest, run);
    }
    return longest;
}

void text_add_base64(struct buf *out, const char *text, enum base64_form form)
{
    const char *digits = form == BASE64_URL ? "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
                                            : "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    unsigned bits = 0, count = 0;
    for (; *text; text++) {
        bits = (bits & 0xff) << 8 | (unsigned char)*text;
        for (count += 8; count >= 6; count -= 6)
            buf_putc(out, digits[bits >> (count - 6) & 63]);
    }
    if (count)
        buf_putc(out, digits[bits << (6 - count) & 63]);
    if (count && form == BASE64_PADDED)
        buf_puts(out, count == 2 ? "==" : "=");
}

void text_add_line(struct buf *out, const char *text, size_t limit)
{
    size_t count = 0, last_start = out->length;
    bool space_due = false;
    buf_reserve(out, 0);
    while (text && *text && limit) {
        bool is_plain = *text > ' ' && *text < 0x7f;
        if (is_plain && !space_due && count < limit) {
            last_start = out->length;
            buf_putc(out, *text++);
            count++;
            continue;
        }
        int32_t character;
        const char *next = text + text_decode(text, strnlen(text, 4), &character);
        character = harmless(character);
        if (character == ' ' || character == '\n' || character == '\t') {
            space_due = count > 0;
            text = next;
            continue;
        }
        if (count++ == limit) {
            buf_truncate(out, last_start - (limit > 1 && out->data[last_start - 1] == ' '));
            buf_puts(out, ELLIPSIS);
            return;
        }
        last_start = out->length;
        text_add_character(out, space_due ? ' ' : character);
        text = space_due ? text : next;
        space_due = false;
    }
}

char *text_line(const char *text, size_t limit)
{
    struct buf line = {0};
    text_add_line(&line, text, limit);
    return buf_detach(&line);
}

int text_character_width(int32_t character)
{
    bool draws_a_box = character >= 0x2500 && character < 0x25a0; /* a frame has thousands */
    int width = character < 0x7f || draws_a_box ? 1 : wcwidth((wchar_t)character);
    return width < 0 ? 1 : width;
}

int text_width(const char *text, size_t length)
{
    size_t at = ascii_prefix(text, length);
    int width = (int)at;
    while (at < length) {
        int32_t character;
        at += text_decode(text + at, length - at, &character);
        width += text_character_width(character);
    }
    return width;
}

size_t text_fit(const char *text, size_t length, int cells, int *used)
{
    size_t fitting = 0, at = 0;
    int fitting_width = 0, width = 0;
    int32_t previous = 0, state = 0;
    while (at < length && width <= cells) {
        int32_t character;
        size_t size = text_decode(text + at, length - at, &character);
        bool are_plain = previous >= ' ' && previous < 0x7f && character < 0x7f;
        if (are_plain)
            state = 0;
        if (!at || are_plain || utf8proc_grapheme_break_stateful(previous, character, &state)) {
            fitting = at;
            fitting_width = width;
        }
        width += text_character_width(character);
        previous = character;
        at += size;
    }
    if (used)
        *used = width <= cells ? width : fitting_width;
    return width <= cells ? length : fitting;
}

int text_add_clipped(struct buf *out, const char *text, int cells)
{
    enum {
        MOST_MARKS_PER_CELL = 8
    };
    if (cells <= 0)
        return 0;
    char *line = text_line(text, (size_t)cells * MOST_MARKS_PER_CELL);
    size_t length = strlen(line);
    int used;
    bool whole = text_fit(line, length, cells, &used) == length;
    buf_add(out, line, whole ? length : text_fit(line, length, cells - 1, &used));
    buf_puts(out, whole ? "" : ELLIPSIS);
    free(line);
    return used + !whole;
}

static bool locale_is_utf8(const char *name)
{
    return setlocale(LC_CTYPE, name) && strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

bool text_use_utf8(void)
{
    if (locale_is_utf8(""))
        return true;
    /* An unset or uninstalled locale says nothing about the terminal, and terminals speak UTF-8. */
    const char *chosen = setlocale(LC_CTYPE, NULL);
    bool unspecified = text_equal(chosen, "C") || text_equal(chosen, "POSIX");
    return (locale_is_utf8("C.UTF-8") || locale_is_utf8("en_US.UTF-8")) && unspecified;
}
