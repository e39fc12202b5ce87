"""Small feed-forward networks: the best of several starts, judged on other people's prints."""

import copy
import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline

from ridgegate.arrays import Array
from ridgegate_export.ev.candidates import scaled

HIDDEN_UNITS = (16, 2)
STARTS = 3
_BATCH = 256
_STEPS = 4000


def best_network(inputs: Array, targets: Array, weights: Array, validating: Array) -> Any:
    """A classifier for true and false targets, else a regressor."""
    learning, classifies = ~validating, targets.dtype == bool
    epochs = max(1, _STEPS * _BATCH // max(int(learning.sum()), _BATCH))

    def fitted(start: int) -> Any:
        network = (MLPClassifier if classifies else MLPRegressor)(
            hidden_layer_sizes=HIDDEN_UNITS,
            activation="tanh",  # two rectifiers would too easily both die
            alpha=0.1,
            batch_size=min(_BATCH, learning.sum()),
            learning_rate_init=3e-3,
            max_iter=epochs,
            random_state=start,
        )
        estimator = scaled(network)
        weighted = {f"{estimator.steps[-1][0]}__sample_weight": weights[learning]}
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return estimator.fit(inputs[learning], targets[learning], **weighted)

    def loss(estimator: Any) -> float:
        predict = estimator.predict_proba if classifies else estimator.predict
        measure = log_loss if classifies else mean_squared_error
        predicted = predict(inputs[validating])
        return float(measure(targets[validating], predicted, sample_weight=weights[validating]))

    return min(map(fitted, range(STARTS)), key=loss)


def as_log_odds(classifier: Any) -> Any:
    """The same network without its last sigmoid, which single precision would saturate."""
    scaler, network = copy.deepcopy(classifier)
    regressor = MLPRegressor(hidden_layer_sizes=HIDDEN_UNITS, activation=network.activation)
    for name in "coefs_", "intercepts_", "n_layers_", "n_outputs_", "n_features_in_":
        setattr(regressor, name, getattr(network, name))
    regressor.out_activation_ = "identity"
    return make_pipeline(scaler, regressor)


def balanced(mated: Array) -> Array:
    result: Array = np.where(mated, 0.5 / mated.mean(), 0.5 / (1 - mated.mean()))
    return result
