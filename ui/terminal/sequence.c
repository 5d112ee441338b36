#include "ui/terminal/sequence.h"

#include "store/util/text.h"

#include <string.h>

/* Without the Esc. With Alt some terminals send a second Esc, and others add ";3"; Ctrl adds ";5", and Meta ";9". */
static const struct known_key {
    int32_t key;
    const char *sequences[12];
} KNOWN_KEYS[] = {
    {PRESS_UP, {"[A", "OA"}},
    {PRESS_DOWN, {"[B", "OB"}},
    {PRESS_RIGHT, {"[C", "OC"}},
    {PRESS_LEFT, {"[D", "OD"}},
    {PRESS_HOME, {"[H", "OH", "[1~", "[7~"}},
    {PRESS_END, {"[F", "OF", "[4~", "[8~"}},
    {PRESS_DELETE, {"[3~"}},
    {PRESS_PAGE_UP, {"[5~"}},
    {PRESS_PAGE_DOWN, {"[6~"}},
    {PRESS_BACK_TAB, {"[Z"}},
    {PRESS_ESCAPE, {"[27u"}},
    {PRESS_WORD_LEFT, {"b", "[1;3D", "[1;5D", "[1;9D", "[5D", "Od", "\033[D", "\033OD"}},
    {PRESS_WORD_RIGHT, {"f", "[1;3C", "[1;5C", "[1;9C", "[5C", "Oc", "\033[C", "\033OC"}},
    {PRESS_ERASE_WORD_LEFT, {"\177", "\b", "[127;3u", "[127;5u", "[27;3;127~", "[27;5;127~"}},
    {PRESS_ERASE_WORD_RIGHT, {"d", "[3;3~", "[3;5~", "[3^", "\033[3~"}},
};

/* ECMA-48 has three shapes. After "[" or "O" come parameters and one final byte, from "@" to "~". After "]", "P", "_",
 * "^" or "X" comes a string, such as a terminal's answer to another program, up to BEL or Esc and a backslash.
 * Anything else is one key held with Alt. */
bool sequence_is_complete(const char *sequence)
{
    if (*sequence == PRESS_ESCAPE)
        sequence++;
    size_t length = strlen(sequence);
    if (!length)
        return false;
    char last = sequence[length - 1];
    if (strchr("]P_^X", *sequence))
        return last == '\a' || text_ends_with(sequence, "\033\\");
    if (!strchr("[O", *sequence))
        return true;
    /* The Linux console's F1 is "[[A". */
    if (length == 1 || text_equal(sequence, "[["))
        return false;
    return last >= '@' && last <= '~';
}

int32_t sequence_key(const char *sequence)
{
    for (size_t i = 0; i < COUNT_OF(KNOWN_KEYS); i++)
        if (text_is_one_of(sequence, KNOWN_KEYS[i].sequences))
            return KNOWN_KEYS[i].key;
    return 0;
}
