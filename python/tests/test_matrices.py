"""Blanks, counts and named matrices, all synthetic."""

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import nrbm


@pytest.mark.parametrize("kind", [nrbm.NRBM, nrbm.NMF])
@pytest.mark.parametrize(
    "form", [np.asarray, lambda x: pd.DataFrame(x).add_prefix("p")]
)
def test_blanks_are_filled(bars, kind, form):
    holes = np.random.default_rng(1).random(bars.shape) < 0.2
    X = form(np.where(holes, np.nan, bars))
    filled = kind(16).fit(X).reconstruct(X, fill=True)
    assert np.array_equal(filled[~holes], bars[~holes])
    assert ((filled - bars)[holes] ** 2).mean() < 0.3 * bars.var()


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_anndata_keeps_its_names(form):
    random, kinds = np.random.default_rng(0), np.arange(150) % 3
    means = (0.3 + 2 * np.kron(np.eye(3), np.ones(30)))[kinds]
    counts = random.poisson(means * random.lognormal(0, 0.7, (150, 1)))
    # This anndata cannot write the strings that pandas 3 makes by default.
    with pd.option_context("future.infer_string", False):
        cells = anndata.AnnData(form(counts.astype(np.float32)))
        cells.obs_names = [f"cell{at}" for at in range(150)]
        cells.var_names = [f"gene{at}" for at in range(90)]
        cells.write_h5ad("cells.h5ad")

    model = nrbm.NRBM(3).fit("cells.h5ad")
    cells.obsm["X_nrbm"] = features = model.transform(cells)
    assert features.index[-1] == "cell149"
    assert len({*zip(kinds, features.to_numpy().argmax(1))}) == 3
    assert model.parts().units[0].top[0].input.startswith("gene")
    assert features.equals(model.transform(cells[:, ::-1]))
    with pytest.raises(ValueError, match="gene0"):
        model.transform(cells[:, 1:])


def test_empty_columns_keep_their_places_in_the_weights(bars):
    wide = np.zeros((len(bars), 6400), np.float32)
    wide[:, 7::100] = bars
    model = nrbm.NRBM(4, epochs=2).fit(sparse.csr_matrix(wide))
    before = model.transform(wide)
    assert model.components_.shape == (4, 6400)
    assert np.array_equal(model.components_.any(0), wide.any(0))
    model.components_ = model.components_[::-1]
    model.intercept_hidden_ = model.intercept_hidden_[::-1]
    model.intercept_visible_ = model.intercept_visible_.copy()
    assert np.array_equal(model.transform(wide), before[:, ::-1])


def test_only_force_replaces_another_kind_of_file(bars, tmp_path):
    model, path = nrbm.NRBM(2, epochs=1).fit(bars), tmp_path / "notes"
    path.write_text("mine")
    with pytest.raises((OSError, ValueError), match="force"):
        model.save(path)
    assert path.read_text() == "mine"
    model.save(path, force=True)
    assert path.read_bytes() == model.to_bytes()
