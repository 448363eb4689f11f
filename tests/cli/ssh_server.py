"""An ssh server on loopback with keys, users and settings of its own."""

import contextlib
import os
import socket
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from driver import DEPS, wait_until


@dataclass
class Server:
    launcher: str
    process: int

    def connections(self) -> list[int]:
        children = Path(f"/proc/{self.process}/task/{self.process}/children")
        return [int(child) for child in children.read_text().split()]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextlib.contextmanager
def ssh_server(folder: Path) -> Iterator[Server]:
    key, log, port = folder / "key", folder / "sshd.log", free_port()
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    (folder / "known").write_text(f"[127.0.0.1]:{port} {key.with_suffix('.pub').read_text()}")
    (folder / "group").write_text(f"tester:x:{os.getgid()}:\n")
    (folder / "passwd").write_text(
        f"tester:x:{os.getuid()}:{os.getgid()}::{folder}:/bin/sh\nsshd:x:65534:65534::/:/bin/false\n"
    )
    if os.getuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)  # Root's server confines its connections there.
    settings = [f"ListenAddress 127.0.0.1:{port}", f"AuthorizedKeysFile {key}.pub"]
    settings += ["StrictModes no", "PidFile none", "AuthenticationMethods publickey"]
    command = [DEPS.resolve() / "sshd/usr/sbin/sshd", "-D", "-f", "none", "-h", key, "-E", log]
    users = {
        "LD_PRELOAD": "libnss_wrapper.so",
        "NSS_WRAPPER_PASSWD": str(folder / "passwd"),
        "NSS_WRAPPER_GROUP": str(folder / "group"),
    }
    with subprocess.Popen([*command, *(f"-o{s}" for s in settings)], env=users) as server:
        try:
            wait_until(lambda: log.exists() and log.read_text())
            assert "listening" in log.read_text(), log.read_text()
            client = f"ssh -T -F none -i {key} -o IdentityAgent=none -p {port}"
            yield Server(
                f"{client} -o UserKnownHostsFile={folder}/known tester@127.0.0.1", server.pid
            )
        finally:
            server.terminate()
