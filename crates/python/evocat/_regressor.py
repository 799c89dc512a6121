"""The surrogate as a scikit-learn estimator."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self, TypeAlias, overload

try:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray
    from sklearn.base import BaseEstimator, RegressorMixin
    from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data
except ImportError as error:
    raise ImportError("evocat.Regressor needs: pip install 'scikit-learn>=1.6'") from error

from . import _settings
from ._native import Model

Array: TypeAlias = NDArray[np.float64]
Kernels: TypeAlias = str | Sequence[str]


class Regressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Clustered regression models, each chosen by cross-validation.

    The parameters are the keys of a campaign file's `[surrogate]` table, and None leaves a key at
    its default. Inputs and results need no scaling.

    Attributes
    ----------
    clusters_ : for each cluster its training `rows`, its `model` and its cross-validated `rmse`.
    cv_mean_, cv_std_ : each training result as predicted from the other folds.
    """

    def __init__(
        self,
        *,
        models: Sequence[str] | None = None,
        kernels: Kernels | None = None,
        cluster_kernels: Mapping[int, Kernels] | None = None,
        min_cluster_size: int | str | None = None,
        max_cluster_size: int | None = None,
        folds: int | None = None,
        refit_folds: bool | None = None,
        starts: int | None = None,
        priors: bool | None = None,
        warp: bool | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.models = models
        self.kernels = kernels
        self.cluster_kernels = cluster_kernels
        self.min_cluster_size = min_cluster_size
        self.max_cluster_size = max_cluster_size
        self.folds = folds
        self.refit_folds = refit_folds
        self.starts = starts
        self.priors = priors
        self.warp = warp
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learns `y`, of shape (rows,), from `X`, of shape (rows, inputs)."""
        inputs, results = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        settings = {key: value for key, value in self.get_params().items() if value is not None}
        seed = int(check_random_state(settings.pop("random_state", None)).randint(2**31))
        # The models expect inputs from 0 to 1. An input that never varied is ignored.
        least, span = inputs.min(axis=0), np.ptp(inputs, axis=0)
        span[span == 0] = np.inf
        training = (
            _settings.to_json(settings),
            (inputs - least) / span,
            np.array(results, dtype=np.float64),
            seed,
        )
        self._model = Model(*training)
        self._training, self._least, self._span = training, least, span
        self.clusters_ = self._model.clusters()
        self.cv_mean_, self.cv_std_ = map(np.frombuffer, self._model.held_out())
        return self

    @overload
    def predict(self, X: ArrayLike, return_std: Literal[False] = False) -> Array: ...
    @overload
    def predict(self, X: ArrayLike, return_std: Literal[True]) -> tuple[Array, Array]: ...
    def predict(self, X: ArrayLike, return_std: bool = False) -> Array | tuple[Array, Array]:
        """The mean at each row, and with `return_std` the sd of one new measurement there."""
        check_is_fitted(self, "clusters_")
        inputs = validate_data(self, X, dtype=np.float64, reset=False)
        mean, sd = map(np.frombuffer, self._model.predict((inputs - self._least) / self._span))
        return (mean, sd) if return_std else mean

    def __getstate__(self) -> dict[str, Any]:
        """The model is left out: its data and seed give the same one again."""
        return {key: value for key, value in super().__getstate__().items() if key != "_model"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_training" in state:
            self._model = Model(*self._training)
