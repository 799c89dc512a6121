import pickle

import numpy as np
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from evocat import Regressor

NOISE = 0.1


def sample(rows, seed):
    random = np.random.default_rng(seed)
    x = random.random((rows, 2))
    return x, np.sin(5 * x[:, 0]) + x[:, 1] + random.normal(0, NOISE, rows)


@parametrize_with_checks([Regressor()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_it_learns_a_function_and_its_noise():
    x, y = sample(2000, seed=1)
    mean, sd = Regressor().fit(*sample(150, seed=0)).predict(x, return_std=True)
    assert np.sqrt(np.mean((mean - y) ** 2)) < 1.3 * NOISE
    assert 0.9 < np.mean(abs(mean - y) < 1.96 * sd) < 0.99


def test_units_and_memory_order_do_not_matter():
    x, y = sample(60, seed=0)
    scaled = np.asfortranarray(x * [1e-6, 1e4] + [0, 273])
    expected = Regressor().fit(x, y).predict(x)
    assert Regressor().fit(scaled, y).predict(scaled) == pytest.approx(expected, abs=1e-3)


def test_a_pickle_predicts_the_same():
    x, y = sample(90, seed=0)
    model = Regressor(min_cluster_size=20, kernels=["se-iso", "lin"], random_state=None).fit(x, y)
    assert len(model.clusters_) > 1
    y[:] = 0
    copy = pickle.loads(pickle.dumps(model.set_params(kernels="const")))
    np.testing.assert_array_equal(copy.predict(x, True), model.predict(x, True))


@pytest.mark.parametrize("settings", [{"kernels": "rbf2"}, {"folds": 1}, {"starts": "many"}])
def test_a_bad_parameter_is_named(settings):
    with pytest.raises(ValueError, match=f"`{next(iter(settings))}`"):
        Regressor(**settings).fit(*sample(10, seed=0))
