"""Stands between opvet and a real worker, and does one harm at a chosen frame of the answers.

    meddling_worker.py WORKER HARM FRAME SEED

A HARM such as SIGINT is a signal for opvet. Any other strikes only the first worker to get that
far, which leaves the file `harmed`.
"""

import contextlib
import os
import random
import signal
import socket
import struct
import subprocess
import sys

worker, harm, chosen, seed = sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4])
dice = random.Random(seed)
supervisor = subprocess.Popen([worker], stdout=subprocess.PIPE)


def send(data):
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except OSError:
        supervisor.stdout.close()
        supervisor.wait()
        os._exit(1)


def kill(process, number):
    with contextlib.suppress(ProcessLookupError):
        os.kill(process, number)


def opvet():
    """The maker of the stream. The parent would be another process once opvet is dead."""
    with socket.socket(fileno=os.dup(1)) as stream:
        return struct.unpack("3i", stream.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0]


def kill_worker():
    with open("log") as log:
        workers = [int(line.split()[1]) for line in log if line.startswith("create")]
    kill(workers[-1], signal.SIGKILL)


def harmed(frame):
    if harm == "kill_worker":
        kill_worker()
    elif harm == "kill_supervisor":
        supervisor.kill()
    elif harm.startswith("SIG"):
        kill(opvet(), signal.Signals[harm])
    elif harm == "cut":
        send(frame[: dice.randrange(len(frame))])
        os._exit(0)
    elif harm == "noise":
        return dice.randbytes(len(frame))
    elif harm == "huge":
        return frame[:3] + b"\xff" * 5 + frame[8:]
    elif harm == "kind":
        return frame[:2] + b"\x63" + frame[3:-6] + b"\x9c" + frame[-5:]
    elif harm == "endless":
        while True:
            send(bytes(1 << 20))
    elif harm == "payload":
        damaged = bytearray(frame)
        for _ in range(3):
            damaged[dice.randrange(8, len(frame) - 8)] = dice.choice([0, 1, 0x7F, 0x80, 0xFF])
        return damaged
    return frame


def is_first():
    try:
        os.close(os.open("harmed", os.O_CREAT | os.O_EXCL))
    except FileExistsError:
        return False
    return True


send(supervisor.stdout.readline())
number = 0
while header := supervisor.stdout.read(8):
    frame = header + supervisor.stdout.read(int.from_bytes(header[3:], "little") + 8)
    strikes = number == chosen and (harm.startswith("SIG") or is_first())
    send(harmed(frame) if strikes else frame)
    number += 1
supervisor.wait()
