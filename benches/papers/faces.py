"""Figures 1, 5 and 6: parts of faces."""

from workbench import Facts, Workbench

ORL = "faces/orl_faces.tar.gz"
CBCL = "faces/cbcl_train_faces.tar.gz"


def draw(bench: Workbench, figure: str, name: str, models: dict[str, str]) -> Facts:
    data = bench.file(name)
    return {
        label: bench.parts(
            bench.model(data, flags),
            *("--data", data, "-o", bench.out / f"{figure}-{label}.png"),
            *("--reconstruction", bench.out / f"{figure}-{label}-rebuilt.png"),
        )
        for label, flags in models.items()
    }


def orl_parts(bench: Workbench) -> Facts:
    models = {kind: f"--model {kind} --hidden 100" for kind in ("nrbm", "rbm", "nmf")}
    return draw(
        bench, "fig1", ORL, models | {"nrbm-paper": "--preset paper --hidden 100"}
    )


def cbcl_parts(bench: Workbench) -> Facts:
    models = {kind: f"--model {kind} --hidden 49" for kind in ("nrbm", "rbm", "nmf")}
    return draw(bench, "fig5", CBCL, models)


def alpha_sweep(bench: Workbench) -> Facts:
    models = {
        f"alpha-{alpha}": f"--hidden 25 --alpha {alpha}" for alpha in (0, 0.01, 0.1, 1)
    }
    return draw(bench, "fig6", ORL, models)
