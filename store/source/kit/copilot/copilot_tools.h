/* The tools of Copilot CLI and of Copilot Chat in VS Code: what kind of call each is, and what it does to files. */
#pragma once

#include "store/source/kit/recorder.h"

/* Opens the call. Its kind, files and subject come from its name and arguments; `start.subject` is the fallback. */
void copilot_start_call(struct recorder *recorder, struct call_start start);
/* Adds what such a call is about, and gives its kind. */
enum call_kind copilot_add_call_subject(struct buf *out, const char *name, const cJSON *arguments);
/* What the tool does to the file that it names. False if it names none. */
bool copilot_tool_touch(const char *name, enum touch_kind *kind);
/* False if a call of this session has read the file, or changed it, as `kind` says; or if this was asked before. */
bool copilot_first_touch(struct recorder *recorder, const char *path, enum touch_kind kind);
/* The exit code that a shell tool's output ends with, or 0. */
int copilot_exit_code(const char *output);
