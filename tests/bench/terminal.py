"""Runs a full-screen program on a pty and times its frames."""
import contextlib
import ctypes
import ctypes.util
import fcntl
import os
import pty
import select
import signal
import struct
import termios
import time
from collections.abc import Callable
from pathlib import Path

END_OF_FRAME = b"\x1b[?2026l"
COLUMNS, ROWS = 160, 48
PATIENCE_SECONDS = 30


class Rect(ctypes.Structure):
    _fields_ = [(name, ctypes.c_int) for name in ("start_row", "end_row", "start_col", "end_col")]


vterm = ctypes.CDLL(ctypes.util.find_library("vterm"))
vterm.vterm_new.restype = vterm.vterm_obtain_screen.restype = ctypes.c_void_p


class Terminal:
    def __init__(self, argv: list[str], env: dict[str, str], has_frames: bool = True) -> None:
        self.has_frames = has_frames
        self.emulator = ctypes.c_void_p(vterm.vterm_new(ROWS, COLUMNS))
        vterm.vterm_set_utf8(self.emulator, 1)
        self.screen = ctypes.c_void_p(vterm.vterm_obtain_screen(self.emulator))
        vterm.vterm_screen_reset(self.screen, 1)
        self.fd, program_end = pty.openpty()
        fcntl.ioctl(self.fd, termios.TIOCSWINSZ, struct.pack("HHHH", ROWS, COLUMNS, 0, 0))
        streams = [(os.POSIX_SPAWN_DUP2, program_end, stream) for stream in range(3)]
        self.started = time.perf_counter()
        self.pid = os.posix_spawn(argv[0], argv, env, file_actions=streams, setsid=True)
        os.close(program_end)

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *_: object) -> None:
        os.kill(self.pid, signal.SIGKILL)
        os.waitpid(self.pid, 0)
        os.close(self.fd)
        vterm.vterm_free(self.emulator)

    def text(self) -> str:
        into = ctypes.create_string_buffer(ROWS * COLUMNS * 8)
        size = vterm.vterm_screen_get_text(self.screen, into, ctypes.c_size_t(len(into)), Rect(0, ROWS, 0, COLUMNS))
        return into.raw[:size].decode(errors="replace")

    def read(self, timeout: float) -> tuple[float, bytes]:
        data = os.read(self.fd, 1 << 16) if select.select([self.fd], [], [], timeout)[0] else b""
        arrived = time.perf_counter()
        vterm.vterm_input_write(self.emulator, data, ctypes.c_size_t(len(data)))
        return arrived, data

    def wait(self, shows: Callable[[str], bool]) -> float:
        """Seconds from the start, or from the last keys, to the end of the first frame that shows it."""
        while time.perf_counter() < self.started + PATIENCE_SECONDS:
            arrived, data = self.read(1)
            if data and (END_OF_FRAME in data or not self.has_frames) and shows(self.text()):
                return arrived - self.started
        raise TimeoutError(self.text())

    def settle(self, seconds: float) -> None:
        while self.read(seconds)[1]:
            pass

    def settle_for(self, seconds: float) -> None:
        until = time.perf_counter() + seconds
        while time.perf_counter() < until:
            self.read(0.05)

    def wait_for_exit(self) -> float:
        """Seconds from the last keys."""
        with contextlib.suppress(OSError):
            self.settle(PATIENCE_SECONDS)
        return time.perf_counter() - self.started

    def cpu_seconds(self) -> float:
        return sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{self.pid}/task").glob("*/schedstat")) / 1e9

    def send(self, keys: str) -> None:
        self.started = time.perf_counter()
        os.write(self.fd, keys.encode())

    def status(self, field: str) -> int:
        """A line of /proc's status, in bytes."""
        lines = Path(f"/proc/{self.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) * 1024 for line in lines if line.startswith(field))
