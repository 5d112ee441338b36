#include "store/live/machines.h"

#include "store/util/text.h"

const char *machine_recording(void)
{
    return text_or(getenv(RECORDED_MACHINE_VARIABLE), NULL);
}

struct machine machine_open(void)
{
    return (struct machine){.ops = machine_recording() ? &RECORDED_MACHINE_OPS : native_machine_ops()};
}

void machine_close(struct machine *machine)
{
    arena_release(&machine->arena);
    *machine = (struct machine){0};
}
