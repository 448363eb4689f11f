"""Case lines from opvet, and what it makes of them."""

import io
import subprocess
from dataclasses import dataclass

import numpy as np
from paths import BUILD

from model import Model


@dataclass
class Probed:
    line: str
    model: Model
    inputs: list  # As stored.
    estimates: list  # The oracle's real values and radii, for each output.


def case_lines(*selection):
    command = [BUILD / "opvet", "list", "--lines", *selection]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()


def probe(lines, half=False, model_only=False, resized=False):
    command = [BUILD / "oracle_probe"] + ["--half"] * half + ["--model-only"] * model_only
    command += ["--resized"] * resized
    text = "".join(line + "\n" for line in lines).encode()
    stream = io.BytesIO(subprocess.check_output(command, input=text))

    def block():
        return stream.read(int.from_bytes(stream.read(8), "little"))

    for line in lines:
        model = Model(block(), line)
        inputs = [tensor.decode(block()) for tensor in ([] if model_only else model.inputs)]
        estimates = [
            [np.frombuffer(block()).reshape(tensor.shape) for _ in ("value", "radius")]
            for tensor in ([] if model_only else model.outputs)
        ]
        yield Probed(line, model, inputs, estimates)
