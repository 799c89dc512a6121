"""Individuals a second of pymoo's GA, on the first problem of rates.rs and with the same sizes."""

import statistics
import time

import numpy as np
import pymoo
from numpy.typing import NDArray
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.core.problem import Problem
from pymoo.optimize import minimize


class Sphere(Problem):  # type: ignore[misc]
    def _evaluate(
        self, x: NDArray[np.float64], out: dict[str, object], *args: object, **kwargs: object
    ) -> None:
        out["F"] = ((x - 0.3) ** 2).sum(axis=1)


def rate(seed: int) -> float:
    start = time.perf_counter()
    result = minimize(Sphere(n_var=10, xl=0.0, xu=1.0), GA(pop_size=100), ("n_gen", 201), seed=seed)
    return int(result.algorithm.evaluator.n_eval) / (time.perf_counter() - start)


print(f"pymoo {pymoo.__version__}: {statistics.median(map(rate, range(5))):.0f} individuals/s")
