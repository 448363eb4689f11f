"""Delegates decline by an operator's version, so a case has the one that the converter writes."""

import subprocess

import pytest
from paths import BUILD

from model import schema


@pytest.mark.parametrize(
    ("line", "version"),
    [
        ("CONV_2D i16 in=1x2x2x2 out_c=2", 8),
        ("CONV_2D f32 in=1x2x2x2 out_c=2 weights=i8", 2),
        ("CONV_2D f32 in=1x2x2x2 out_c=1 weights=i8", 5),
        ("DEPTHWISE_CONV_2D f32 in=1x2x2x1 weights=i8", 6),
        ("FULLY_CONNECTED i16 in=2x2 out_c=2", 11),
        ("FULLY_CONNECTED f32 in=2x2 out_c=1 weights=i8", 12),
        ("TRANSPOSE_CONV i16 in=1x2x2x2 bias_type=i32", 3),
        ("STRIDED_SLICE f32 in=2x2x2x2x2 strides=1 begin=0 end=1", 4),
    ],
)
def test_the_version_is_the_converters(line, version, tmp_path):
    check = [BUILD / "opvet", "check", "--no-shrink", "--case", line]
    subprocess.run([*check, "--out", tmp_path, "--dump_model_dir", tmp_path], check=False)
    model = schema.Model.GetRootAs(next(tmp_path.glob("*.tflite")).read_bytes())
    assert model.OperatorCodes(0).Version() == version
