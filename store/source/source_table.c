#include "store/source/kit/source.h"

extern const struct source copilot_cli_source;
extern const struct source claude_code_source;
extern const struct source codex_source;
extern const struct source vscode_source;
extern const struct source mcp_log_source;
extern const struct source agentlog_source;
extern const struct source exported_source;

/* A client's own log comes before another tool's record of it, and both before our copies. */
const struct source *const SOURCES[] = {
    &copilot_cli_source, &claude_code_source, &codex_source,    &vscode_source,
    &mcp_log_source,     &agentlog_source,    &exported_source, NULL,
};
