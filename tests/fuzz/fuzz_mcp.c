/* The input is the lines of one connection. What it logs is read back as a source. */
#include "tests/fuzz/harness.h"

#include "src/mcp/mcp.h"
#include "store/util/file.h"
#include "store/util/text.h"

#include <string.h>
#include <unistd.h>

static void check_response(const cJSON *response)
{
    assert_true(json_is(response, "jsonrpc", "2.0"));
    assert_true(json_get(response, "id") || json_object(response, "error")); /* an unreadable id is left out */
    assert_true(!json_object(response, "result") != !json_text(response, "error.message"));
}

static void check_answer(const cJSON *request, const struct buf *answer)
{
    if (!answer->length) {
        assert_false(json_text(request, "method") && json_text(request, "id"));
        return;
    }
    check_safe_for_terminal(answer->data, answer->length);
    assert_ptr_equal(strchr(answer->data, '\n'), answer->data + answer->length - 1);
    cJSON *json = json_parse(answer->data, NULL);
    if (!cJSON_IsArray(json))
        check_response(json);
    for (const cJSON *item = cJSON_IsArray(json) ? json->child : NULL; item; item = item->next)
        check_response(item);
    cJSON_Delete(json);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct settings *settings = fuzz_lasting_home();
    struct mcp_server server;
    mcp_server_init(&server, settings, false);
    char *lines = xstrndup((const char *)data, size);
    const char *rest = lines, *line;
    for (size_t length; text_next_line(&rest, &line, &length);) {
        struct mcp_message message = {0};
        struct buf answer = {0};
        message.json = json_parse_in_place(lines + (line - lines), length, &message.fault);
        mcp_answer(&server, &message, &answer);
        check_answer(message.json, &answer);
        buf_release(&answer);
        cJSON_Delete(message.json);
    }
    free(lines);
    mcp_server_release(&server);
    if (access(settings->journal_path, F_OK) == 0)
        check_sources(settings);
    folder_remove(settings->data_folder);
    return 0;
}
