import os
from collections.abc import Callable
from typing import Self, TypeAlias, final

from ._rows import Rows, Table

__all__ = [
    "VERSION",
    "Dataset",
    "EvaluationPlan",
    "Model",
    "Report",
    "command",
    "declared_settings",
    "explain_overall",
    "features",
    "update",
    "validate",
]

_Path: TypeAlias = str | os.PathLike[str]
_Given: TypeAlias = list[tuple[str, str]]
_Machine: TypeAlias = tuple[int | None, Callable[[str, int, int], None] | None]
_Cohort: TypeAlias = tuple[Dataset, Dataset | None, str | None, str | None]
_Fold: TypeAlias = tuple[int, list[int], list[int], list[float]]
_Evaluated: TypeAlias = tuple[Report, list[list[_Fold]], Model | None]
_Asked: TypeAlias = tuple[list[str], list[str]]

VERSION: str

def command(words: list[str]) -> int: ...
def declared_settings(kind: str | None) -> list[tuple[str, str]]: ...
def validate(
    model: Model, data: Dataset, asked: _Asked, machine: _Machine
) -> Report: ...
def explain_overall(
    model: Model, data: Dataset, curves: int | None, machine: _Machine
) -> Report: ...
def update(
    model: Model,
    data: Dataset | None,
    recalibrate: bool,
    given: _Given,
    card: _Path | _Given | None,
    machine: _Machine,
) -> tuple[Model, Report]: ...
def features(
    frames: list[tuple[str, Table]], paths: list[_Path], given: str
) -> tuple[list[str], list[list[str]], bytearray, str, list[str]]: ...

@final
class Report:
    @property
    def json(self) -> str: ...
    @property
    def text(self) -> str: ...
    @property
    def html(self) -> str | None: ...
    @staticmethod
    def write(path: _Path, content: bytes) -> None: ...

@final
class Dataset:
    def __new__(cls, rows: Rows, like: Dataset | None = None) -> Self: ...
    def classes(self) -> list[int]: ...
    def warnings(self) -> list[str]: ...
    def describe(self) -> Report: ...

@final
class Model:
    def __new__(cls, bytes: bytes) -> Self: ...
    def __getnewargs__(self) -> tuple[bytes]: ...
    @staticmethod
    def load(path: _Path) -> Model: ...
    @staticmethod
    def fit(
        data: Dataset, kind: str, given: _Given, machine: _Machine
    ) -> tuple[Model, list[str]]: ...
    @staticmethod
    def partial_fit(
        earlier: Model | None,
        data: Dataset,
        kind: str,
        given: _Given,
        machine: _Machine,
    ) -> tuple[Model, list[str]]: ...
    @property
    def kind(self) -> str: ...
    @property
    def label(self) -> str | None: ...
    @property
    def width(self) -> int: ...
    @property
    def features(self) -> int: ...
    @property
    def classes(self) -> list[str]: ...
    @property
    def columns(self) -> list[str]: ...
    @property
    def inputs(self) -> list[str]: ...
    @property
    def training_columns(self) -> list[str] | None: ...
    def to_bytes(self) -> bytes: ...
    def save(self, path: _Path) -> None: ...
    def export(self, path: _Path, format: str) -> None: ...
    def parameters(self) -> bytes: ...
    def describe(self) -> Report: ...
    def predict(
        self, data: Dataset, machine: _Machine
    ) -> tuple[list[bytearray], list[str]]: ...
    def ranges(
        self, data: Dataset, machine: _Machine
    ) -> tuple[list[bytearray], list[int | None], list[str]]: ...
    def transform(
        self, data: Dataset, machine: _Machine
    ) -> tuple[bytearray, list[str]]: ...
    def explain(
        self, data: Dataset, machine: _Machine
    ) -> tuple[list[bytearray], list[str]]: ...
    def score(
        self, data: Dataset, machine: _Machine
    ) -> tuple[list[float], list[str]]: ...
    def parts(
        self, top: int, shape: tuple[int, int] | None
    ) -> tuple[str, bytes | None]: ...

@final
class EvaluationPlan:
    def __new__(
        cls,
        cohort: _Cohort,
        models: list[str],
        given: _Given,
        lasso: bool,
        folds: int | None,
        repeats: int | None,
        asked: _Asked,
    ) -> Self: ...
    def run_whole(self, machine: _Machine) -> _Evaluated: ...
    def rounds(self) -> list[tuple[int, int]]: ...
    def run(
        self, jobs: tuple[int, int], _earlier: list[str], machine: _Machine
    ) -> str: ...
    def finish(self, outcomes: list[str], machine: _Machine) -> _Evaluated: ...
