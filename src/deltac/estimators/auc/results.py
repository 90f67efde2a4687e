"""What `auc` and `compare_auc` return."""

from dataclasses import dataclass

from deltac.estimators.inference import Difference, Interval
from deltac.estimators.scales import LOGIT


@dataclass(frozen=True)
class Auc:
    """One score's AUC.

    Attributes:
        auc: The weighted share of diseased–healthy pairs in the right order; a tie counts half.
        se: Its standard error.
        df: Degrees of freedom of the interval's t law; infinite for the normal.
        method: The method's name.
        clusters: First-phase clusters, verified or not.
        verified_clusters: Those whose truth is known.
        disjoint_pairs: Diseased–healthy pairs that share no cluster, which bound an AUC of 0 or 1.
    """

    auc: float
    se: float
    df: float
    method: str
    clusters: int
    verified_clusters: int
    disjoint_pairs: int

    def confidence_interval(self, confidence_level: float = 0.95) -> Interval:
        """Symmetric on the logit scale, so that it stays within [0, 1]."""
        return LOGIT.interval(self.auc, self.se, self.df, self.disjoint_pairs, confidence_level)


@dataclass(repr=False)
class AucComparison(Difference):
    """Two scores' AUCs, whole in `x` and `y`, and the test of delta = auc_x − auc_y."""

    x: Auc
    y: Auc

    @property
    def auc_x(self) -> float:
        return self.x.auc

    @property
    def auc_y(self) -> float:
        return self.y.auc

    def __repr__(self) -> str:
        names = "auc_x", "auc_y", "delta", "se", "pvalue"
        shown = ", ".join(f"{name}={getattr(self, name):.4g}" for name in names)
        return f"AucComparison(method={self.x.method!r}, {shown})"
