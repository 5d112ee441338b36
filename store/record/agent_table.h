/* The table of agents. Whoever includes this defines AGENT(id, ...) first, to make of each row what they need; the
 * members are those of `struct agent` in agents.h. A row defines `ID_agent`, and the agent's folder in store/source/
 * defines `ID_source`.
 *
 * Where two have a session of one id, the earlier row's keeps it (namesake.h). So a client's own log comes before
 * another tool's record of it. */

/* clang-format off */
AGENT(copilot_cli,
      .source = "copilot-cli", .name = "Copilot CLI", .badge = "copilot", .color = "magenta",
      .start_command = NAMES("copilot", "--interactive="),
      .mcp_command = NAMES("copilot", "mcp", "add", "daybook", "--", "{path}", "mcp"),
      .home = ".copilot", .home_variable = "COPILOT_HOME",
      .worktree_layouts = NAMES("copilot-worktrees/@/*"),
      .instruction_files = NAMES(".github/copilot-instructions.md", "AGENTS.md"),
      .skill_folders = NAMES(".github/skills", ".claude/skills", ".agents/skills"),
      .personal_skill_folder = ".copilot/skills",
      .custom_agent_folder = ".github/agents")

AGENT(claude_code,
      .source = "claude-code", .name = "Claude Code", .badge = "claude", .color = "yellow",
      .start_command = NAMES("claude", "--"),
      .mcp_command = NAMES("claude", "mcp", "add", "--scope", "user", "daybook", "--", "{path}", "mcp"),
      .status_line_settings = "{home}/settings.json",
      .home = ".claude", .home_variable = "CLAUDE_CONFIG_DIR",
      .archived_by_default = true,
      .instruction_files = NAMES("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"),
      .loads_first_only = true, .follows_imports = true,
      .skill_folders = NAMES(".claude/skills"),
      .personal_skill_folder = ".claude/skills",
      .custom_agent_folder = ".claude/agents",
      .prompt_folder = ".claude/commands",
      .mcp_file = ".mcp.json", .mcp_key = "mcpServers",
      .worktree_layouts = NAMES(".claude/worktrees/*", ".claude-worktrees/@/*"))

AGENT(codex,
      .source = "codex", .name = "Codex", .badge = "codex", .color = "green",
      .start_command = NAMES("codex", "--"),
      .mcp_command = NAMES("codex", "mcp", "add", "daybook", "--", "{path}", "mcp"),
      .home = ".codex", .home_variable = "CODEX_HOME",
      .worktree_layouts = NAMES(".codex/worktrees/*/@"),
      .instruction_files = NAMES("AGENTS.md"),
      .skill_folders = NAMES(".agents/skills"),
      .personal_skill_folder = ".agents/skills",
      .estimate_note = "Codex seldom logs fast mode, which costs at least twice as much.")

AGENT(vscode,
      .source = "vscode", .name = "GitHub Copilot Chat", .badge = "vscode", .color = "blue",
      .mcp_command = NAMES("code", "--add-mcp", "{\"name\":\"daybook\",\"command\":{json},\"args\":[\"mcp\"]}"),
      .other_variables = NAMES("VSCODE_PORTABLE"),
      .instruction_files = NAMES(".github/copilot-instructions.md", "AGENTS.md"),
      .skill_folders = NAMES(".github/skills", ".claude/skills", ".agents/skills"),
      .personal_skill_folder = ".copilot/skills",
      .prompt_folder = ".github/prompts",
      .mcp_file = ".vscode/mcp.json", .mcp_key = "servers")

AGENT(opencode,
      .source = "opencode", .name = "OpenCode", .badge = "opencode", .color = "bright-blue",
      .start_command = NAMES("opencode", "--prompt="),
      .mcp_settings = "{config}/opencode/opencode.json",
      .mcp_entry = "\"mcp\": {\"daybook\": {\"type\": \"local\", \"command\": [{json}, \"mcp\"]}}",
      .home = ".local/share/opencode", .other_variables = NAMES("OPENCODE_DB", "KILO_DB"),
      .worktree_layouts = NAMES(".kilo/worktrees/*", ".kilocode/worktrees/*"),
      .instruction_files = NAMES("AGENTS.md", "CLAUDE.md"), .loads_first_only = true,
      .skill_folders = NAMES(".opencode/skills", ".claude/skills", ".agents/skills"),
      .personal_skill_folder = ".config/opencode/skills",
      .custom_agent_folder = ".opencode/agents",
      .prompt_folder = ".opencode/commands",
      .mcp_file = "opencode.json", .mcp_key = "mcp")

AGENT(pi,
      .source = "pi", .name = "Pi", .badge = "pi", .color = "red",
      .start_command = NAMES("pi"),
      .home = ".pi/agent", .home_variable = "PI_CODING_AGENT_DIR",
      .other_variables = NAMES("PI_CODING_AGENT_SESSION_DIR"),
      .instruction_files = NAMES("AGENTS.md", "CLAUDE.md"), .loads_first_only = true,
      .skill_folders = NAMES(".agents/skills", ".pi/skills"),
      .personal_skill_folder = ".pi/agent/skills",
      .prompt_folder = ".pi/prompts")

AGENT(gemini_cli,
      .source = "gemini-cli", .name = "Gemini CLI", .badge = "gemini", .color = "blue",
      .start_command = NAMES("gemini", "--prompt-interactive="),
      .mcp_command = NAMES("gemini", "mcp", "add", "--scope", "user", "daybook", "{path}", "mcp"),
      .home = ".gemini", .home_variable = "GEMINI_CLI_HOME",
      .archived_by_default = true,
      .worktree_layouts = NAMES(".gemini/worktrees/*"),
      .instruction_files = NAMES("GEMINI.md"), .follows_imports = true,
      .skill_folders = NAMES(".gemini/skills", ".agents/skills"),
      .personal_skill_folder = ".gemini/skills",
      .custom_agent_folder = ".gemini/agents",
      .mcp_file = ".gemini/settings.json", .mcp_key = "mcpServers",
      .estimate_note = "Gemini CLI does not log what compaction costs.")

AGENT(qwen_code,
      .source = "qwen-code", .name = "Qwen Code", .badge = "qwen", .color = "magenta",
      .start_command = NAMES("qwen", "--prompt-interactive="),
      .mcp_command = NAMES("qwen", "mcp", "add", "--scope", "user", "daybook", "{path}", "mcp"),
      .home = ".qwen", .home_variable = "QWEN_HOME",
      .other_variables = NAMES("QWEN_RUNTIME_DIR"),
      .worktree_layouts = NAMES(".qwen/worktrees/*"),
      .instruction_files = NAMES("QWEN.md", "AGENTS.md"), .follows_imports = true,
      .skill_folders = NAMES(".qwen/skills"),
      .personal_skill_folder = ".qwen/skills",
      .custom_agent_folder = ".qwen/agents",
      .mcp_file = ".qwen/settings.json", .mcp_key = "mcpServers")

AGENT(cursor,
      .source = "cursor", .name = "Cursor", .badge = "cursor", .color = "cyan",
      .start_command = NAMES("cursor-agent"),
      .mcp_settings = "~/.cursor/mcp.json", /* even where its home is moved */
      .mcp_entry = "\"mcpServers\": {\"daybook\": {\"command\": {json}, \"args\": [\"mcp\"]}}",
      .home = ".cursor", .home_variable = "CURSOR_CONFIG_DIR",
      .logs_no_results = true,
      .worktree_layouts = NAMES(".cursor/worktrees/@/*"),
      .instruction_files = NAMES("AGENTS.md"),
      .skill_folders = NAMES(".cursor/skills", ".agents/skills"),
      .personal_skill_folder = ".cursor/skills",
      .mcp_file = ".cursor/mcp.json", .mcp_key = "mcpServers")

AGENT(mcp_log,
      .source = "mcp", .name = "MCP client", .badge = "mcp",
      .logs_in_journal = true)

AGENT(agentlog,
      .source = "agentlog", .name = "AgentLog", .badge = "agentlog",
      .home = ".agentlog", .home_variable = "AGENTLOG_DB_PATH")
/* clang-format on */
