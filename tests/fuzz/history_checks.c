/* What must hold for any history, whatever it was read from. */
#include "tests/fuzz/harness.h"

#include "src/mcp/mcp.h"
#include "store/exchange/html.h"
#include "store/exchange/mask.h"
#include "store/record/fields.h"
#include "store/record/history_jsonl.h"
#include "store/record/history_reader.h"
#include "store/report/session_markdown.h"
#include "store/source/kit/discovery.h"
#include "store/source/kit/foreign_db.h"
#include "store/source/kit/reading.h"
#include "store/util/text.h"

#include <md4c.h>
#include <string.h>

void check_safe_for_terminal(const char *text, size_t length)
{
    assert_true(text_is_valid(text, length));
    int32_t character;
    for (size_t at = 0; at < length;) {
        at += text_decode(text + at, length - at, &character);
        if ((character < ' ' && character != '\n' && character != '\t') || (character >= 0x7f && character < 0xa0))
            fail_msg("control character %#x in: %s", (unsigned)character, text);
    }
}

static void check_fields(const struct field *fields, void *record)
{
    for (; fields->name; fields++) {
        const char *text = fields->type == FIELD_TEXT ? *field_text(fields, record) : NULL;
        if (text && !text_is_valid(text, strlen(text)))
            fail_msg("%s is not UTF-8: %s", fields->name, text);
    }
}

static void check_turn(const struct history *history, int turn)
{
    assert_true(turn >= NO_TURN && turn < (int)history->turns.count);
}

static void check_json(const char *text)
{
    cJSON *value = json_parse(text, NULL);
    if (text && !value)
        fail_msg("not JSON: %s", text);
    cJSON_Delete(value);
}

static void check_records(struct history *history)
{
    check_fields(SESSION_FIELDS, &history->session);
    LIST_EACH (struct turn, turn, history->turns) {
        check_fields(TURN_FIELDS, turn);
        assert_int_equal(turn->index, turn - history->turns.items);
    }
    LIST_EACH (struct call, call, history->calls) {
        check_fields(CALL_FIELDS, call);
        check_turn(history, call->turn);
        check_json(call->arguments);
    }
    LIST_EACH (struct thought, thought, history->thoughts) {
        check_fields(THOUGHT_FIELDS, thought);
        check_turn(history, thought->turn);
    }
    LIST_EACH (struct touch, touch, history->touches) {
        check_fields(TOUCH_FIELDS, touch);
        check_turn(history, touch->turn);
    }
    LIST_EACH (struct ref, ref, history->refs) {
        check_fields(REF_FIELDS, ref);
        check_turn(history, ref->turn);
    }
    LIST_EACH (struct checkpoint, checkpoint, history->checkpoints) {
        check_fields(CHECKPOINT_FIELDS, checkpoint);
        check_turn(history, checkpoint->turn);
    }
    LIST_EACH (struct usage, usage, history->usage) {
        check_fields(USAGE_FIELDS, usage);
        check_turn(history, usage->turn);
        assert_true(usage->input >= UNKNOWN && usage->output >= UNKNOWN && usage->requests >= UNKNOWN);
        assert_true(usage->cache_read >= UNKNOWN && usage->cache_write >= UNKNOWN);
    }
    LIST_EACH (struct mark, mark, history->marks) {
        check_fields(MARK_FIELDS, mark);
        check_json(mark->detail);
    }
}

static void check_jsonl_reads_back(const struct history *history)
{
    struct buf lines = {0};
    struct history_reader reader = {0};
    history_write_whole_jsonl(history, &lines);
    const char *rest = buf_text(&lines), *line;
    for (size_t length; text_next_line(&rest, &line, &length);) {
        struct error err;
        cJSON *value = json_parse_in_place(lines.data + (line - lines.data), length, &err);
        if (!value || !history_read_line(&reader, value, &err))
            fail_msg("%s: %.*s", err.message, (int)length, line);
        cJSON_Delete(value);
    }
    history_reader_finish(&reader);
    assert_int_equal(reader.history.turns.count, history->turns.count);
    assert_int_equal(reader.history.calls.count, history->calls.count);
    assert_int_equal(reader.history.usage.count, history->usage.count);
    history_release(&reader.history);
    buf_release(&lines);
}

static int pass_block(MD_BLOCKTYPE type, void *detail, void *context)
{
    (void)type, (void)detail, (void)context;
    return 0;
}

static int refuse_image(MD_SPANTYPE type, void *detail, void *context)
{
    (void)detail;
    if (type == MD_SPAN_IMG)
        fail_msg("an image survives in:\n%s", (const char *)context);
    return 0;
}

static int refuse_html(MD_TEXTTYPE type, const MD_CHAR *text, MD_SIZE size, void *context)
{
    if (type == MD_TEXT_HTML)
        fail_msg("the HTML \"%.*s\" survives in:\n%s", (int)size, text, (const char *)context);
    return 0;
}

static void check_markdown(const struct history *history)
{
    static const MD_PARSER PARSER = {.flags = MD_DIALECT_GITHUB,
                                     .enter_block = pass_block,
                                     .leave_block = pass_block,
                                     .enter_span = refuse_image,
                                     .leave_span = refuse_image,
                                     .text = refuse_html};
    struct buf text = {0};
    session_markdown(history, MARKDOWN_INERT | MARKDOWN_DETAILS, &text);
    check_safe_for_terminal(text.data, text.length);
    md_parse(text.data, (MD_SIZE)text.length, &PARSER, text.data);
    buf_truncate(&text, 0);
    session_markdown(history, 0, &text);
    check_safe_for_terminal(text.data, text.length);
    buf_release(&text);
}

static void check_html(const struct history *history)
{
    struct buf page = {0};
    html_begin_page(&page, &history->session, 1);
    html_add_session(&page, history, 0);
    html_end_page(&page);
    assert_true(text_is_valid(page.data, page.length));
    assert_lacks(page.data, "<script");
    assert_lacks(page.data, "<img");
    assert_lacks(page.data, "<a href=\"javascript:");
    buf_release(&page);
}

void check_history(struct history *history)
{
    check_records(history);
    if (!history->session.id)
        return;
    check_jsonl_reads_back(history);
    if (mask_history(history))
        check_records(history);
    assert_int_equal(mask_history(history), 0);
    check_markdown(history);
    check_html(history);
}

static void check_batch(void *context, struct batch *batch)
{
    (void)context;
    check_history(&batch->history);
    batch_release(batch);
}

void check_sources(const struct settings *settings)
{
    struct discovery discovery = {.settings = settings};
    discovery_run(&discovery);
    LIST_EACH (const struct unit, unit, discovery.units) {
        struct read_request request = {
            .unit = unit, .detail = DETAIL_WHOLE, .in_one_batch = true, .on_batch = check_batch};
        struct error err = {0};
        assert_true(source_read(&request, &err) || *err.message);
    }
    foreign_db_close();
    discovery_release(&discovery);
}

void check_index_and_reports(void)
{
    static const char *const REQUESTS[] = {
        "'tools/call','params':{'name':'standup','arguments':{'since':'2000-01-01'}}",
        "'tools/call','params':{'name':'cost','arguments':{'since':'2000-01-01','by':'model'}}",
        "'prompts/get','params':{'name':'tips'}",
        "'prompts/get','params':{'name':'cost-tips'}",
        "'prompts/get','params':{'name':'improve'}",
    };
    assert_index_is_fresh();
    struct mcp_server server;
    mcp_server_init(&server, test_settings(), true);
    for (size_t i = 0; i < COUNT_OF(REQUESTS); i++) {
        struct mcp_message message = {
            .json = json_parse(quoted(format("{'jsonrpc':'2.0','id':1,'method':%s}", REQUESTS[i])), NULL)};
        struct buf answer = {0};
        mcp_answer(&server, &message, &answer);
        cJSON_Delete(message.json);
        assert_contains(answer.data, "\"result\":");
        assert_lacks(answer.data, "\"isError\":true");
        buf_release(&answer);
    }
    mcp_server_release(&server);
}
