"""Writes docs/findings.md from the known defects."""

import shlex
import textwrap

from defects import all_defects
from paths import ROOT

PAGE = ROOT / "docs/findings.md"
INTRODUCTION = """\
# Defects found in LiteRT

`opvet check` finds these in LiteRT 2.5.1 on x86-64. Those of kernel libraries have
[their own page](plugins-findings.md). Unless an entry says otherwise, it was confirmed without
opvet's worker or oracle: `tests/ops/confirm.py SUBJECT 'LINE'` runs the model through LiteRT's
Python API and compares with NumPy. To see one, run `opvet check --subject SUBJECT --case 'LINE'`.

`tests/ops/findings_page.py` writes this page from `tests/ops/defects/`, which also holds the
condition under which each defect strikes.

## Fixed in the pinned release

**In LiteRT 2.1.6, XNNPACK's convolutions with SAME padding are wrong when the last window ends
before the input does.** The padding that is due is negative, and wraps round. With `--runtime` at
that release, the default run finds it.

    CONV_2D f32 in=1x3x3x1 kernel=2x2 stride=3x3 pad=same

## Avoided by default

**Intel's dispatch library drops the precision hint.** On a processor with bfloat16, OpenVINO then
computes in that, though f32 was asked for: 5.53125 for 5.50859. For the default `npu`, opvet sets
`OV_CPU_MAX_ISA=AVX2` unless it is set already.

    CONV_2D f32 in=1x6x6x4 out_c=9 kernel=1x2 stride=1x7 pad=same weights=f16 seed=8321

That does not keep OpenVINO from its other AVX-512 kernels. To see the defects of its AVX2 kernels
on such a processor, set `ONEDNN_MAX_CPU_ISA=AVX2`.
"""
SECTIONS = {
    "xnnpack": "XNNPACK",
    "builtin": "The builtin kernels",
    "reference": "The reference kernels",
    "gpu": "The GPU accelerator (WebGPU on SwiftShader)",
    "npu": "Intel's NPU plug-ins (LiteRT 2.4.1, OpenVINO's CPU device)",
}


def entry(defect):
    also = " and ".join(f"`{subject}`" for subject in defect.subjects[1:])
    text = f"**{defect.title}** {defect.evidence}"
    text += f" Also on {also}." if also else ""
    text += f" It needs `{shlex.join(defect.flags)}`." if defect.flags else ""
    text += f" Only OpenVINO's {defect.kernels} kernels show it." if defect.kernels else ""
    wrapped = textwrap.fill(text, 100, break_long_words=False, break_on_hyphens=False)
    return f"{wrapped}\n\n    {defect.example}\n"


def page():
    parts = [INTRODUCTION]
    for subject, heading in SECTIONS.items():
        parts.append(f"## {heading}\n")
        parts += [entry(defect) for defect in all_defects() if defect.subjects[0] == subject]
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page())
