#include "src/report_command.h"

#include "src/output/output.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

static const char *all_values(struct invocation *invocation, const char *name)
{
    struct buf values = {0};
    LIST_EACH (const struct given_option, option, invocation->options)
        if (text_equal(option->name, name))
            buf_join(&values, ",", option->value);
    return arena_take(&invocation->arena, &values);
}

/* `operand` counts those that were taken. */
static const char *value_of(struct invocation *invocation, const struct parameter *parameter, size_t *operand)
{
    if (parameter->flags & PARAMETER_FOR_AGENTS)
        return NULL;
    if (!(parameter->flags & PARAMETER_OPERAND)) {
        const char *last = invocation_option(invocation, parameter->name);
        return last && (parameter->flags & PARAMETER_LIST) ? all_values(invocation, parameter->name) : last;
    }
    if (*operand >= invocation->operands.count)
        return NULL;
    if (parameter->flags & PARAMETER_REST)
        return invocation_text(invocation, *operand);
    return invocation->operands.items[(*operand)++];
}

static bool take_arguments(struct invocation *invocation, struct question *question, struct error *err)
{
    size_t operand = 0;
    for (const struct parameter *each = invocation->command->report->parameters; each && each->name; each++) {
        const char *value = value_of(invocation, each, &operand);
        if (!value)
            continue;
        int64_t count;
        if ((each->flags & PARAMETER_COUNT) && !count_parse(each->name, value, &count, err))
            return false;
        LIST_ADD(question->arguments, (struct argument){each->name, value});
    }
    return true;
}

static void print_answer(const struct answer *answer)
{
    const char *text = buf_text(&answer->text);
    size_t printed = 0;
    LIST_EACH (const struct styled_run, run, answer->runs) {
        print_styled(STYLE_PLAIN, "%.*s", (int)(run->start - printed), text + printed);
        print_styled(run->style, "%.*s", (int)(run->end - run->start), text + run->start);
        printed = run->end;
    }
    print_text(text + printed);
}

static bool run(struct invocation *invocation, struct error *err)
{
    struct question question = {.query = invocation->query, .filter = invocation->filter, .now_ms = time_now()};
    struct row_writer rows = rows_begin(invocation->format);
    struct answer answer = {.rows = invocation->format == FORMAT_TEXT ? NULL : &rows};
    bool ok =
        take_arguments(invocation, &question, err) && report_ask(invocation->command->report, &question, &answer, err);
    if (!ok)
        rows_abandon(&rows);
    else if (answer.rows)
        rows_end(&rows);
    else
        print_answer(&answer);
    LIST_EACH (const char *const, notice, answer.notices)
        print_warning("%s", *notice);
    answer_release(&answer);
    LIST_RELEASE(question.arguments);
    return ok;
}

const struct option_info *options_of_parameters(const struct parameter *parameters, struct arena *arena)
{
    size_t count = 0;
    while (parameters && parameters[count].name)
        count++;
    struct option_info *options = arena_alloc(arena, (count + 1) * sizeof *options), *next = options;
    for (size_t i = 0; i < count; i++)
        if (!(parameters[i].flags & (PARAMETER_OPERAND | PARAMETER_FOR_AGENTS)))
            *next++ = (struct option_info){parameters[i].name, parameters[i].value, parameters[i].help};
    return options;
}

static int count_operands(const struct parameter *parameter)
{
    int count = 0;
    for (; parameter && parameter->name; parameter++) {
        if (parameter->flags & PARAMETER_REST)
            return ANY_NUMBER;
        count += (parameter->flags & PARAMETER_OPERAND) != 0;
    }
    return count;
}

static unsigned command_flags(unsigned report_flags)
{
    unsigned flags = READS_HISTORY;
    if (report_flags & REPORT_TAKES_FILTERS)
        flags |= TAKES_FILTERS;
    if (report_flags & REPORT_HAS_JSON)
        flags |= PRINTS_JSON;
    if (report_flags & REPORT_HAS_CSV)
        flags |= PRINTS_CSV;
    if (report_flags & REPORT_TAKES_PATHS)
        flags |= TAKES_PATHS;
    if (report_flags & REPORT_SKIPS_REFRESH)
        flags |= SKIPS_REFRESH;
    return flags;
}

const struct command *report_command(const struct report *report, struct arena *arena)
{
    struct command *command = arena_alloc(arena, sizeof *command);
    *command = (struct command){
        .name = report->name,
        .operands = report->operands,
        .summary = report->summary,
        .details = report->details,
        .options = options_of_parameters(report->parameters, arena),
        .flags = command_flags(report->flags),
        .fewest_operands = report->fewest_operands,
        .most_operands = count_operands(report->parameters),
        .run = run,
        .report = report,
    };
    return command;
}
