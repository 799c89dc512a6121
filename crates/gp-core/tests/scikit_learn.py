"""Writes scikit_learn.json, the reference values of scikit_learn.rs. Needs scikit-learn."""

import json
from pathlib import Path

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, DotProduct, Matern

ARD = [0.4, 1.1, 2.0]
KERNELS = {
    "se-iso": 1.7 * RBF(0.6),
    "se-ard": 1.7 * RBF(ARD),
    **{f"matern{d}-iso": 1.7 * Matern(0.6, nu=d / 2) for d in (1, 3, 5)},
    **{f"matern{d}-ard": 1.7 * Matern(ARD, nu=d / 2) for d in (1, 3, 5)},
    "cubic": 1.7 * DotProduct(0.5) ** 3,
    "sum": 1.7 * RBF(0.6) + DotProduct(0.0) + ConstantKernel(0.3),
    "product": 1.7 * Matern(ARD, nu=2.5) * DotProduct(0.0),
}

rng = np.random.default_rng(0)
x, new = rng.random((14, 3)).round(3), rng.random((4, 3)).round(3)
x[13], new[3] = x[2], x[5]
y = (np.sin(4 * x[:, 0]) + x[:, 1] + 0.1 * rng.normal(size=14)).round(3)
cases = {}
for name, kernel in KERNELS.items():
    gp = GaussianProcessRegressor(kernel, alpha=0.02, optimizer=None).fit(x, y)
    mean, covariance = gp.predict(new, return_cov=True)
    cases[name] = {
        "likelihood": gp.log_marginal_likelihood_value_,
        "mean": mean.tolist(),
        "covariance": covariance.ravel().tolist(),
    }
data = {"x": x.ravel().tolist(), "y": y.tolist(), "new": new.ravel().tolist()}
Path(__file__).with_suffix(".json").write_text(json.dumps(data | cases) + "\n")
