"""Forks a process for each job, from one that has done the work which they share."""

from __future__ import annotations

import contextlib
import gc
import importlib
import json
import os
import random
import socket
import stat
import sys

from . import imports, inputs
from .job import FOLDER, job
from .switch import switch

ORDERS, ANSWERS = 3, 4
# The order to fork another server. Any other byte asks for a job.
BRANCH = b"s"


def open_files() -> dict[int, os.stat_result]:
    found = {}
    for descriptor in map(int, os.listdir("/dev/fd")):
        with contextlib.suppress(OSError):  # That of the listing is closed by now.
            found[descriptor] = os.fstat(descriptor)
    return found


def answer(**fields: int) -> None:
    os.write(ANSWERS, json.dumps(fields).encode() + b"\n")


def connect() -> int:
    """Opens a line to Go for another server."""
    with socket.socket(socket.AF_UNIX) as line:
        line.connect(os.path.join(FOLDER, "line"))
        return line.detach()


class Server:
    def __init__(self) -> None:
        os.set_inheritable(ORDERS, False)
        os.set_inheritable(ANSWERS, False)
        self.own_files: dict[int, os.stat_result] = {}
        self.first_random = random.getstate()
        # Go takes the end of the answers for the end of this process, so no child may hold them open.
        self.line = [ORDERS, ANSWERS]
        os.register_at_fork(after_in_child=self.hang_up)

    def hang_up(self) -> None:
        while self.line:
            os.close(self.line.pop())

    def note_own_files(self) -> None:
        """Takes those that are open now as pytest's."""
        self.own_files = open_files()

    def can_fork(self) -> bool:
        """A child would lack the threads, and would share open files and running programs with the next."""
        own = {(file.st_dev, file.st_ino) for file in self.own_files.values()}
        if any((file.st_dev, file.st_ino) not in own and not stat.S_ISCHR(file.st_mode) for file in open_files().values()):
            return False
        with contextlib.suppress(ChildProcessError):
            os.waitpid(-1, os.WNOHANG)
            return False
        if len(sys._current_frames()) > 1:
            return False
        # Libraries that are ready for a fork, as NumPy's are, end their threads at the first.
        if os.fork() == 0:
            os._exit(0)
        os.wait()
        return not os.path.isdir("/proc/self/task") or len(os.listdir("/proc/self/task")) == 1

    def serve(self) -> bool:
        """Returns True in the process of each job, and False in this one once no more will come."""
        switch.flush()
        inputs.seen.clear()
        if not self.can_fork():
            return False
        folder, last_random = os.getcwd(), random.getstate()
        captures = [descriptor for descriptor, file in self.own_files.items() if stat.S_ISREG(file.st_mode) and not file.st_nlink]
        sys.stdout.flush()
        gc.freeze()  # A collection would touch, and so copy, all that the processes share.
        answer()
        while order := os.read(ORDERS, 1):
            line = connect() if order == BRANCH else None
            pid = os.fork()
            if pid == 0:
                os.setpgid(0, 0)
                if line is not None:
                    os.dup2(line, ORDERS)
                    os.dup2(line, ANSWERS)
                    os.close(line)
                os.chdir(folder)  # It may have been made anew.
                if last_random != self.first_random:
                    random.setstate(last_random)  # A fork undoes a seed.
                job.read()
                switch.start(counting=True)
                return True
            with contextlib.suppress(OSError):
                os.setpgid(pid, pid)
            answer(pid=pid)
            if line is not None:
                os.close(line)
                continue
            peak = os.wait4(pid, 0)[2].ru_maxrss
            for descriptor in captures:
                os.ftruncate(descriptor, 0)
                os.lseek(descriptor, 0, os.SEEK_SET)
            answer(peak=peak if sys.platform == "darwin" else peak << 10)
        return False


def serve_as_origin() -> None:
    """Returns only in a fork, which is like a Python that has just started and imported pytest."""
    server = Server()
    server.note_own_files()
    if not server.serve():
        with contextlib.suppress(ChildProcessError):
            while True:
                os.wait()
        os._exit(0)
    importlib.invalidate_caches()
    imports.drop_stale_bytecode()
