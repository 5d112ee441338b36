#include "src/commands/doctor_sample.h"

#include "src/output/output.h"
#include "store/query/log_shape.h"
#include "store/query/originals.h"
#include "store/query/sessions.h"
#include "store/util/number.h"
#include "store/util/text.h"

/* Files go by number, since their names hold ids and the project's folder. */
static void print_shape(const struct log_shape *shape, int number)
{
    print_styled(STYLE_HEADING, "\nFile %d (%s)\n", number, shape->format);
    if (shape->bad_lines)
        print_styled(STYLE_WARNING, "  %s could not be read\n", number_of(shape->bad_lines, "record").text);
    LIST_EACH (const struct shape_field, field, shape->fields) {
        if (*field->path)
            print_styled(STYLE_PLAIN, "    %s: %s", field->path, field->type);
        else
            print_styled(STYLE_STRONG, "  %s", text_or(field->record, "(no type)"));
        if (text_equal(field->type, "table"))
            print_text(": table\n");
        else
            print_styled(STYLE_MUTED, " (%s)\n", number_grouped(field->count).text);
    }
    if (shape->is_cut)
        print_styled(STYLE_MUTED, "  " ELLIPSIS "and more fields\n");
}

static void add_rows(struct row_writer *rows, const char *source, const struct log_shape *shape, int number)
{
    LIST_EACH (const struct shape_field, field, shape->fields) {
        row_text(rows, "source", source);
        row_int(rows, "file", number);
        row_text(rows, "format", shape->format);
        row_text(rows, "record", text_or(field->record, NULL));
        row_text(rows, "field", text_or(field->path, NULL));
        row_text(rows, "type", field->type);
        row_int(rows, "count", field->count);
        row_end(rows);
    }
}

static bool print_shapes(const struct strings *paths, const char *source, bool as_json, struct error *err)
{
    struct row_writer rows = {0};
    if (as_json)
        rows = rows_begin(FORMAT_JSON);
    else
        print_styled(STYLE_PLAIN,
                     "Source %s. Record types and field names, with how often each occurs; * is a name withheld.\n",
                     source);
    bool ok = true;
    int number = 0;
    for (size_t i = 0; ok && i < paths->count; i++) {
        struct log_shape shape;
        ok = log_shape_read(paths->items[i], &shape, err);
        if (ok && shape.format && as_json)
            add_rows(&rows, source, &shape, ++number);
        else if (ok && shape.format)
            print_shape(&shape, ++number);
        log_shape_release(&shape);
    }
    if (as_json)
        rows_end(&rows);
    return ok;
}

bool doctor_print_sample(struct invocation *invocation, const char *id, struct error *err)
{
    struct session session;
    struct strings paths = {0};
    bool ok = query_find_session(invocation->query, id, &invocation->arena, &session, err) &&
              query_source_paths(invocation->query, &session, &invocation->arena, &paths, err);
    if (ok && !paths.count)
        ok = error_set(err, ERROR_MISSING, "session %s has no log on this machine", session.id);
    ok = ok && print_shapes(&paths, session.source, invocation->format == FORMAT_JSON, err);
    LIST_RELEASE(paths);
    return ok;
}
