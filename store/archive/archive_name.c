#include "store/archive/archive_name.h"

#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define SUFFIX ".jsonl"

/* With `spell_out_case`, no other id has the name even where case is ignored: the first character and every capital
 * are written as %XX. */
static char *file_name_of(const char *id, bool spell_out_case)
{
    struct buf name = {0};
    /* Each refresh names every file, and nearly every id needs no escape at all. */
    size_t plain = spell_out_case ? 0 : strspn(id, "0123456789abcdef-");
    buf_add(&name, id, plain);
    for (const char *at = id + plain; *at; at++) {
        /* Dot-files are what we, and the tools that carry a sync folder, write before a rename. */
        bool hides = at == id && *at == '.';
        if (hides || (spell_out_case && (at == id || isupper((unsigned char)*at))))
            buf_printf(&name, "%%%02X", (unsigned char)*at);
        else
            path_add_encoded(&name, (char[]){*at, '\0'}, "");
    }
    buf_puts(&name, SUFFIX);
    return buf_detach(&name);
}

static char *path_of(const char *folder, const char *id, bool spell_out_case)
{
    char *name = file_name_of(id, spell_out_case), *path = path_join(folder, name);
    free(name);
    return path;
}

/* On a case-blind disk, as a Mac's is, the path of `Demo` leads to the file of `demo`. */
static bool leads_to_another_case(const char *path)
{
    char *real = file_exists(path) ? realpath(path, NULL) : NULL;
    bool other =
        real && strcmp(path_name(real), path_name(path)) != 0 && strcasecmp(path_name(real), path_name(path)) == 0;
    free(real);
    return other;
}

char *archive_path(const char *folder, const char *id)
{
    char *plain = path_of(folder, id, false);
    if (!id[strspn(id, "0123456789abcdef-:")])
        return plain; /* nearly every id is so, and costs no look at the disk */
    char *spelt_out = path_of(folder, id, true);
    bool is_taken = file_exists(spelt_out) || leads_to_another_case(plain);
    free(is_taken ? plain : spelt_out);
    return is_taken ? spelt_out : plain;
}

static bool is_name_of(const char *file_name, const char *id, bool spell_out_case)
{
    char *name = file_name_of(id, spell_out_case);
    bool same = strcmp(name, file_name) == 0;
    free(name);
    return same;
}

char *archive_id(const char *file_name)
{
    if (!text_ends_with(file_name, SUFFIX))
        return NULL;
    struct buf id = {0};
    path_add_decoded(&id, file_name, strlen(file_name) - strlen(SUFFIX));
    if (id.length && (is_name_of(file_name, id.data, false) || is_name_of(file_name, id.data, true)))
        return id.data;
    buf_release(&id);
    return NULL;
}
