"""The amino-acid paper's comparison of models, with its own settings."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Lasso, LinearRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from tests.lab import ACIDS, abc_tg, blends, bring, fill, true_tg, write

SEVEN = (
    f"space: {{kind: mixture, components: [{', '.join(ACIDS)}]}}\noutcomes: [tg]\ngoal: "
    f"{{tg: max}}\n"
)
IN_THE_PAPER = {
    "paper_gp": GaussianProcessRegressor(Matern()),
    "paper_kernel_ridge": KernelRidge(),
    "paper_knn": KNeighborsRegressor(),
    "gradient_boosting": GradientBoostingRegressor(random_state=0),
    "svr": SVR(),
    "least_squares": LinearRegression(),
    "lasso": Lasso(0.1),
    "random_forest": RandomForestRegressor(random_state=0),
}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_each_model_predicts_as_a_plain_scikit_learn_pipeline_does():
    lab = fill(write(SEVEN), 13, true_tg)
    x, y = lab.table()[ACIDS].to_numpy(), lab.table()["tg"].to_numpy()
    analysis = lab.report(as_published=True, repeats=1, folds=[2], workers=1).outcomes["tg"]
    for name, estimator in IN_THE_PAPER.items():
        pipeline = make_pipeline(StandardScaler(), estimator)
        model = TransformedTargetRegressor(pipeline, transformer=StandardScaler())
        expected = model.fit(x[:-1], y[:-1]).predict(x[-1:])[0]
        # A tree breaks ties between inputs by their last digits.
        tolerance = 1.0 if name in ("gradient_boosting", "random_forest") else 0.02
        assert analysis.one_step_ahead[name].predicted[-1] == pytest.approx(expected, abs=tolerance)
    (plain,), (ours,) = (analysis.cross_validation[name] for name in ("paper_gp", "gp"))
    assert plain.train_mae < 1e-4 < ours.train_mae  # the paper's GP has no training error either


def test_the_command_shows_them_beside_ours_even_with_a_repeated_run(cli):
    runs, rng = blends(8), np.random.default_rng(0)
    bring(write(), [*runs, runs[0]], lambda run: {"tg": abc_tg(run) + rng.normal()})
    words = "report", "--as-published", "--repeats", 1, "--folds", 2, "--workers", 1
    data = cli(*words, "--json").json
    assert {*IN_THE_PAPER, "gp", "kernel_ridge", "knn", "mean"} == set(
        data["cross_validation"]["tg"]
    )
    assert all(np.isfinite(each["mae"]) for each in data["one_step_ahead"]["tg"].values())


def test_lasso_is_drawn_in_the_papers_tests(cli):
    plan = (
        "[{strategy: random, runs: 7}, {strategy: explore, runs: 1}, {strategy: random, runs: 3}]"
    )
    lab = write(f"{SEVEN}phases: {plan}")
    while waiting := lab.next():
        lab.record(waiting[0].id, {"tg": true_tg(waiting[0].inputs)})
    words = "report", "--as-published", "--repeats", 1, "--folds", 11, "--workers", 1
    data = cli(*words, "--figures", "plots", "--json").json
    x, y = lab.table()[ACIDS].to_numpy(), lab.table()["tg"].to_numpy()
    pipeline = make_pipeline(StandardScaler(), IN_THE_PAPER["lasso"])
    model = TransformedTargetRegressor(pipeline, transformer=StandardScaler())
    (test,) = data["cross_validation"]["tg"]["lasso"]
    left_out = cross_val_predict(model, x, y, cv=LeaveOneOut())
    assert test["first"]["predicted"] == pytest.approx(left_out, abs=0.02)
    closing = data["closing_check"]["tg"]["lasso"]
    assert closing["measured"] == pytest.approx(y[8:])
    assert closing["predicted"] == pytest.approx(model.fit(x[:8], y[:8]).predict(x[8:]), abs=0.02)
    assert len(list(Path("plots").glob("*lasso*tests*"))) == 1
