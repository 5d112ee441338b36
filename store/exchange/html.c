#include "store/exchange/html.h"

#include "store/record/worktrees.h"
#include "store/report/markdown_prose.h"
#include "store/report/outline.h"
#include "store/util/number.h"
#include "store/util/text.h"

#include <limits.h>
#include <md4c-html.h>
#include <string.h>

extern const char EXPORT_PAGE_CSS[];

static const char HEAD[] =
    "<!DOCTYPE html>\n"
    "<html lang=\"en\">\n"
    "<head>\n"
    "<meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none';"
    " style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'\">\n"
    "<meta name=\"referrer\" content=\"no-referrer\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n";

enum {
    LONGEST_SUMMARY = 200,
    LONGEST_OPEN_DIFF = 2000 /* bytes; a longer one starts folded */
};

static void add_escaped(struct buf *out, const char *text, size_t length)
{
    struct buf clean = {0};
    text_add_clean(&clean, text, length);
    for (const char *at = buf_text(&clean); *at;) {
        size_t plain = strcspn(at, "&<>\"");
        buf_add(out, at, plain);
        at += plain;
        if (*at) {
            buf_puts(out, *at == '&' ? "&amp;" : *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&quot;");
            at++;
        }
    }
    buf_release(&clean);
}

/* Adds nothing if the text is blank. `class` may be NULL. */
static void add_element(struct buf *out, const char *tag, const char *class, const char *text)
{
    if (text_is_blank(text))
        return;
    buf_printf(out, class ? "<%s class=\"%s\">" : "<%s>", tag, class);
    add_escaped(out, text, strlen(text));
    buf_printf(out, "</%s>", tag);
}

static void add_time(struct buf *out, int64_t ms, const char *format)
{
    if (ms)
        buf_printf(out, "<time datetime=\"%s\">%s</time>", time_iso(ms).text, time_local(ms, format).text);
}

static void take_html(const MD_CHAR *html, MD_SIZE length, void *out)
{
    buf_add(out, html, length);
}

static void add_prose(struct buf *out, const char *text)
{
    struct buf markdown = {0}, html = {0};
    markdown_add_prose(&markdown, text);
    md_html(markdown.data, (MD_SIZE)markdown.length, take_html, &html, PROSE_DIALECT, 0);
    buf_puts(out, "<div class=\"prose\">");
    text_add_clean(out, html.data, html.length); /* an entity may have named a control character */
    buf_puts(out, "</div>\n");
    buf_release(&markdown);
    buf_release(&html);
}

static void add_contents(struct buf *out, const struct session *sessions, size_t count)
{
    buf_printf(out, "<nav><p>%s</p><ol>\n", number_of((int64_t)count, "session").text);
    for (size_t place = 0; place < count; place++) {
        const struct session *session = &sessions[place];
        buf_printf(out, "<li%s><a href=\"#s%zu\">", session->parent_id ? " class=\"subagent\"" : "", place);
        add_element(out, "b", NULL, text_or(session->title, session->id));
        buf_puts(out, "<small>");
        add_time(out, session->updated_ms, "%Y-%m-%d");
        add_element(out, "span", NULL, session->repository);
        add_element(out, "span", NULL, session->agent_name);
        buf_puts(out, "</small></a></li>\n");
    }
    buf_puts(out, "</ol></nav>\n");
}

void html_begin_page(struct buf *out, const struct session *sessions, size_t count)
{
    size_t conversations = 0;
    for (size_t place = 0; place < count; place++)
        conversations += !place || !sessions[place].parent_id;
    buf_puts(out, HEAD);
    add_element(out, "title", NULL,
                conversations == 1 ? sessions->title : number_of((int64_t)conversations, "session").text);
    buf_printf(out, "\n<style>\n%s</style>\n</head>\n<body>\n", EXPORT_PAGE_CSS);
    if (count > 1)
        add_contents(out, sessions, count);
    buf_puts(out, count ? "<main>\n" : "<main>\n<p>No sessions.</p>\n");
}

void html_end_page(struct buf *out)
{
    buf_puts(out, "<footer>Exported by daybook</footer>\n</main>\n</body>\n</html>\n");
}

struct article {
    struct buf *out;
    const struct session *session;
    size_t place;
    bool agent_is_named;
    struct arena arena;
};

static void add_prompt(struct article *article, const struct turn *turn)
{
    struct buf *out = article->out;
    int number = turn->index + 1;
    buf_printf(out, "<section id=\"s%zu-%d\"><p class=\"who\"><b>%s</b>", article->place, number,
               article->session->parent_id ? "Task" : "You");
    add_time(out, turn->time_ms, "%b %e, %H:%M");
    buf_printf(out, "<a href=\"#s%zu-%d\">turn %d</a></p>\n", article->place, number, number);
    add_element(out, "div", "prompt", turn->prompt);
    article->agent_is_named = false;
}

static void add_call(struct article *article, const struct call *call)
{
    struct buf *out = article->out;
    const char *subject = path_shown_in_session(article->session, call->subject);
    const char *status = CALL_STATUS_NAMES[call->status];
    buf_printf(out, "<details class=\"call %s\"><summary>", status);
    add_element(out, "b", NULL, text_or(call->name, "tool"));
    add_element(out, "code", NULL, arena_adopt(&article->arena, text_line(subject, LONGEST_SUMMARY)));
    add_element(out, "i", NULL, outline_call_outcome(article->session, call, &article->arena));
    buf_puts(out, "</summary>");
    add_element(out, "pre", NULL, call->subject);
    add_element(out, "pre", "arguments", call->arguments);
    add_element(out, "pre", "output", call->output);
    if (!call->output && call->output_size)
        buf_printf(out, "<p>%s of output is not included.</p>", number_bytes(call->output_size).text);
    buf_puts(out, "</details>\n");
}

static void add_answer(struct article *article, const struct call *call)
{
    buf_printf(article->out, "<p class=\"who answer\"><b>You</b>%s</p>\n", outline_answer_verb(call));
    add_element(article->out, "div", "prompt", call->answer);
    article->agent_is_named = false;
}

static void add_edit(struct article *article, const struct touch *touch)
{
    struct buf *out = article->out, lines = {0};
    int added = 0, removed = 0;
    size_t length;
    for (const char *rest = text_or(touch->diff, ""), *line; text_next_line(&rest, &line, &length);) {
        const char *tag = *line == '+' ? "ins" : *line == '-' ? "del" : *line == '@' ? "i" : "span";
        added += *line == '+';
        removed += *line == '-';
        buf_printf(&lines, "<%s>", tag);
        add_escaped(&lines, line, length);
        buf_printf(&lines, "\n</%s>", tag);
    }
    bool is_short = lines.length && strlen(touch->diff) <= LONGEST_OPEN_DIFF;
    buf_printf(out, "<details class=\"edit\"%s><summary><b>%s</b>", is_short ? " open" : "",
               TOUCH_KIND_NAMES[touch->kind]);
    add_element(out, "code", NULL, path_shown_in_session(article->session, touch->path));
    if (touch->inferred)
        add_element(out, "i", NULL, "inferred");
    if (lines.length)
        buf_printf(out, "<i><ins>+%d</ins> <del>−%d</del></i></summary><pre>%s</pre>", added, removed, lines.data);
    else
        buf_puts(out, "</summary><p>No diff was recorded.</p>");
    buf_puts(out, "</details>\n");
    buf_release(&lines);
}

static void add_thought(struct article *article, const struct thought *thought)
{
    buf_puts(article->out, "<details class=\"aside\"><summary><b>Reasoning</b></summary>");
    add_prose(article->out, thought->text);
    buf_puts(article->out, "</details>\n");
}

static void add_checkpoint(struct article *article, const struct checkpoint *checkpoint)
{
    struct buf *out = article->out;
    buf_printf(out, "<details class=\"aside checkpoint\"><summary><b>Checkpoint %d</b>", checkpoint->number);
    add_element(out, "span", NULL, checkpoint->title);
    buf_puts(out, "</summary>");
    for (enum checkpoint_section section = 0; section < SECTION_COUNT; section++)
        if (!text_is_blank(checkpoint->sections[section])) {
            add_element(out, "h3", NULL, outline_section_title(section));
            add_prose(out, checkpoint->sections[section]);
        }
    buf_puts(out, "</details>\n");
}

static void add_step(struct article *article, const struct step *step)
{
    if (step->kind != STEP_PROMPT && step->kind < STEP_TURN_END && !article->agent_is_named) {
        add_element(article->out, "p", "who agent", text_or(article->session->agent_name, "Agent"));
        article->agent_is_named = true;
    }
    switch (step->kind) {
    case STEP_PROMPT:
        add_prompt(article, step->turn);
        break;
    case STEP_THOUGHT:
        add_thought(article, step->thought);
        break;
    case STEP_CALL:
        add_call(article, step->call);
        break;
    case STEP_EDIT:
        add_edit(article, step->touch);
        break;
    case STEP_ANSWER:
        add_answer(article, step->call);
        break;
    case STEP_REPLY:
        add_prose(article->out, step->text);
        break;
    case STEP_TURN_END:
        add_element(article->out, "p", "outcome", outline_turn_outcome(step->turn, &article->arena));
        buf_puts(article->out, "</section>\n");
        break;
    case STEP_CHECKPOINT:
        add_checkpoint(article, step->checkpoint);
        break;
    }
}

void html_add_session(struct buf *out, const struct history *history, size_t place)
{
    struct article article = {.out = out, .session = &history->session, .place = place};
    struct facts facts = {0};
    outline_facts(history, &article.arena, &facts);
    buf_printf(out, "<article id=\"s%zu\"><header>", place);
    add_element(out, "h1", NULL, text_or(history->session.title, history->session.id));
    buf_puts(out, "\n<dl>\n");
    LIST_EACH (const struct fact, fact, facts) {
        add_element(out, "dt", NULL, fact->name);
        add_element(out, "dd", NULL, fact->value);
        buf_putc(out, '\n');
    }
    buf_puts(out, "</dl></header>\n");
    struct outline outline;
    outline_init(&outline, history, 0, INT_MAX);
    LIST_EACH (const struct step, step, outline.steps)
        if (!outline_diff_says_all(&outline, step))
            add_step(&article, step);
    buf_puts(out, "</article>\n");
    outline_release(&outline);
    LIST_RELEASE(facts);
    arena_release(&article.arena);
}
