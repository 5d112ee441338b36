/* The ways to see a machine's processes (store/source/kit/machine.h). One thread uses a machine at a time. */
#pragma once

#include "store/source/kit/machine.h"

/* Names a JSON file that stands in for the machine, for the demo and the tests. recorded_machine.c has its form. */
#define RECORDED_MACHINE_VARIABLE "DAYBOOK_MACHINE"

/* This one as it is now, or the recorded one. It may remember what it saw, so open another to look again. */
struct machine machine_open(void);
/* The file that stands in for it, or NULL. */
const char *machine_recording(void);
void machine_close(struct machine *machine);

/* processes_linux.c reads /proc. Elsewhere this is the portable one. */
const struct machine_ops *native_machine_ops(void);
/* processes_portable.c asks ps and lsof. It is built everywhere, so that it can be tested on Linux. */
extern const struct machine_ops PORTABLE_MACHINE_OPS;
extern const struct machine_ops RECORDED_MACHINE_OPS;
