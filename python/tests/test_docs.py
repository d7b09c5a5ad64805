"""The program that opens docs/python.md."""

import re
import runpy
from pathlib import Path

import nrbm

PAGE = Path(__file__).resolve().parents[2] / "docs/python.md"


def test_the_guides_program_saves_and_exports_its_model(patients):
    patients.to_csv("patients.csv", index=False)
    program = re.search(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)[1]
    Path("example.py").write_text(program)
    names = runpy.run_path("example.py")
    model, X = names["model"], names["X"]
    assert (nrbm.load("risk.nrbm").predict_proba(X) == model.predict_proba(X)).all()
    assert "risk_predict" in Path("risk.h").read_text()
