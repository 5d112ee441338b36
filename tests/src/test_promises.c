/* What a release offered to scripts is still offered. fixtures/interface-1.0.txt has a fact a line: options, JSON
 * fields and their types, exit codes, columns in their order, and MCP's tools and parameters. New facts need no line
 * until the next release; a line is never taken out. */
#include "src/command.h"
#include "store/util/text.h"
#include "tests/support/checkout.h"

#include <string.h>

#define fact(facts, ...) LIST_ADD(*(facts), format(__VA_ARGS__))

/* Adds "PATH.KEY" for each member at any depth, and "PATH is TYPE" for each value but null. */
static void add_shape(struct strings *facts, const cJSON *value, const char *path)
{
    if (cJSON_IsNumber(value))
        fact(facts, "%s is number", path);
    else if (cJSON_IsString(value))
        fact(facts, "%s is str", path);
    else if (cJSON_IsBool(value))
        fact(facts, "%s is bool", path);
    for (const cJSON *member = value->child; member; member = member->next) {
        const char *inner = member->string ? format("%s.%s", path, member->string) : path;
        LIST_ADD(*facts, inner);
        add_shape(facts, member, inner);
    }
}

/* `line` is words between single spaces. */
static struct run in_demo(const char *line)
{
    struct strings words = {0};
    char *rest = NULL, *copy = arena_strdup(test_arena(), line);
    LIST_ADD(words, "--demo");
    for (char *word = strtok_r(copy, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        LIST_ADD(words, word);
    LIST_ADD(words, NULL);
    struct run run = run_daybook(NULL, NULL, words.items);
    LIST_RELEASE(words);
    return run;
}

static void add_options(struct strings *facts)
{
    for (const struct command *const *command = command_table(); *command; command++) {
        struct option_list options = {0};
        command_options(*command, &options);
        LIST_EACH (const struct option_info *const, option, options)
            fact(facts, "%s --%s", (*command)->name, (*option)->name);
        LIST_RELEASE(options);
    }
}

static void add_demo_answers(struct strings *facts)
{
    const char *const *line = ARGS("sessions", "search retry", "standup --offline", "cost", "cost --by pr", "cost-tips",
                                   "tips", "improve", "tags", "reindex", "doctor");
    for (; *line; line++)
        add_shape(facts, parse_json(succeed(in_demo(format("%s --json", *line)))), *line);
    line = ARGS("search zzyzxqq", "show nosuchsession", "--nosuchflag", "sql DELETE", "cost --by nothing");
    for (; *line; line++)
        fact(facts, "%s exits %d", *line, in_demo(*line).status);
}

/* The commands that need a session, a repository or something hidden. */
static void add_shop_answers(struct strings *facts)
{
    shop_begin("cart.js", "let total;\n");
    shop_edit("agent", 10, "cart.js", "let total;\n", "let total;\nlet discount = lookUp(code);\n");
    write_file("shop/cart.js", "let total;\nlet discount = lookUp(code);\n");
    shop_commit("shop", 20);
    add_shape(facts, parse_json(succeed(in_shop("blame", "cart.js", "--json"))), "blame");
    add_shape(facts, parse_json(succeed(in_shop("commit", "--json"))), "commit");
    add_shape(facts, daybook_json("show", "agent", "--json"), "show");
    add_shape(facts, daybook_json("cost", "agent", "--json"), "cost ID");
    write_file("export.jsonl", daybook_ok("export", "--format", "jsonl"));
    add_shape(facts, daybook_json("import", "export.jsonl", "--json"), "import");
    daybook_ok("hide", "agent", "--yes");
    add_shape(facts, daybook_json("hide", "--list", "--json"), "hide --list");
}

static void add_columns(struct strings *facts)
{
    const char *const *table =
        ARGS("sessions", "turns", "checkpoints", "session_files", "session_refs", "search_index", "events",
             "tool_requests", "usage", "session_tags", "session_notes", "commit_bindings", "request_index");
    for (; *table; table++) {
        const char *header = daybook_ok("sql", "--csv", format("SELECT * FROM %s LIMIT 0", *table));
        for (int column = 0; *header; column++) {
            size_t length = strcspn(header, ",\n");
            fact(facts, "%s column %d is %.*s", *table, column, (int)length, header);
            header += length + (header[length] != '\0');
        }
    }
}

static const cJSON *offered(const char *section)
{
    const char *request = quoted(format("{'jsonrpc':'2.0','id':1,'method':'%s/list'}\n", section));
    return json_get(json_get(parse_json(succeed(run_daybook(NULL, request, ARGS("mcp")))), "result"), section)->child;
}

static void add_tool(struct strings *facts, const char *name, const cJSON *schema)
{
    struct buf required = {0};
    const cJSON *each;
    cJSON_ArrayForEach (each, json_array(schema, "required"))
        buf_join(&required, " ", each->valuestring);
    fact(facts, "tool %s requires [%s]", name, buf_text(&required));
    buf_release(&required);
    cJSON_ArrayForEach (each, json_object(schema, "properties")) {
        fact(facts, "tool %s takes %s as %s", name, each->string, text_or(json_text(each, "type"), "any"));
        const cJSON *choice;
        cJSON_ArrayForEach (choice, json_array(each, "enum"))
            fact(facts, "tool %s takes %s %s", name, each->string, choice->valuestring);
    }
}

static void add_mcp(struct strings *facts)
{
    for (const cJSON *tool = offered("tools"); tool; tool = tool->next)
        add_tool(facts, json_text(tool, "name"), json_get(tool, "inputSchema"));
    for (const cJSON *prompt = offered("prompts"); prompt; prompt = prompt->next)
        for (const cJSON *argument = json_array(prompt, "arguments")->child; argument; argument = argument->next)
            fact(facts, "prompt %s takes %s", json_text(prompt, "name"), json_text(argument, "name"));
}

static void the_released_interface_is_still_there(void **state)
{
    (void)state;
    struct strings facts = {0};
    add_options(&facts);
    add_demo_answers(&facts);
    add_shop_answers(&facts);
    add_columns(&facts);
    add_mcp(&facts);

    struct buf lost = {0};
    const char *promised = read_file(source_path("tests/fixtures/interface-1.0.txt")), *line;
    int count = 0;
    for (size_t length; text_next_line(&promised, &line, &length); count++)
        if (!strings_contain(&facts, format("%.*s", (int)length, line)))
            buf_printf(&lost, "%.*s\n", (int)length, line);
    LIST_RELEASE(facts);
    assert_string_equal(arena_take(test_arena(), &lost), "");
    assert_true(count > 800);
}

int main(void)
{
    const struct CMUnitTest tests[] = {HOME_TEST(the_released_interface_is_still_there)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
