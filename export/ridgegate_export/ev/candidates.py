"""What `train ev` chooses among: the paper's classifiers and feature sets, and some more."""

from collections.abc import Callable
from typing import Any

from sklearn.calibration import CalibratedClassifierCV
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.ensemble import ExtraTreesClassifier, GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from ridgegate.quality.eva import EVA_FEATURES
from ridgegate.quality.features import QUALITY_FEATURES, RIDGE_FEATURES

_EXTRACTOR_FEATURES = ("extractor_quality", "minutia_count")

FEATURE_SETS: dict[str, tuple[str, ...]] = {
    "image": EVA_FEATURES,
    "extractor": _EXTRACTOR_FEATURES,
    "fusion": (*EVA_FEATURES, *_EXTRACTOR_FEATURES),
    "ridge": RIDGE_FEATURES,
    "all": QUALITY_FEATURES,
}
PAPER_CLASSIFIERS = ("svm", "lda", "qda", "knn")


def scaled(estimator: Any) -> Any:
    return make_pipeline(StandardScaler(), estimator)


def svm(penalty: float = 1) -> Any:
    return scaled(CalibratedClassifierCV(SVC(C=penalty), cv=3, ensemble=False))


# Each is made for the size of its training set. Both discriminant analyses shrink their
# covariances, since one of the paper's features is the difference of two others.
CLASSIFIERS: dict[str, Callable[[int], Any]] = {
    "svm": lambda _: svm(),
    "lda": lambda _: scaled(LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto")),
    "qda": lambda _: scaled(QuadraticDiscriminantAnalysis(reg_param=0.2)),
    "knn": lambda size: scaled(KNeighborsClassifier(round(size**0.5))),
    "logistic": lambda _: scaled(LogisticRegression(C=0.5, max_iter=1000)),
    "forest": lambda _: ExtraTreesClassifier(100, min_samples_leaf=3, random_state=0),
    "boosting": lambda _: GradientBoostingClassifier(
        learning_rate=0.06, subsample=0.7, max_features="sqrt", random_state=0
    ),
}
