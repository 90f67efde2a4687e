"""A methods paragraph that numbers its references."""

from collections.abc import Sequence

import deltac
from deltac.errors import in_prose
from deltac.estimators.measure import Measure

REFERENCES = {
    "DeLong": "DeLong ER, DeLong DM, Clarke-Pearson DL. Biometrics 1988;44:837–845.",
    "Han": "Han X, Zhang Y, Shao Y. Stat Med 2017;36:4041–4049.",
    "Harrell": "Harrell FE, Lee KL, Mark DB. Stat Med 1996;15:361–387.",
    "Kang": "Kang L, Chen W, Petrick NA, Gallas BD. Stat Med 2015;34:685–703.",
    "Obuchowski": "Obuchowski NA. Biometrics 1997;53:567–578.",
    "Uno": "Uno H, Cai T, Pencina MJ, D'Agostino RB, Wei LJ. Stat Med 2011;30:1105–1117.",
    "Blanche": "Blanche P, Dartigues JF, Jacqmin-Gadda H. Stat Med 2013;32:5381–5397.",
    "Wolbers": "Wolbers M, Blanche P, Koller MT, Witteman JCM, Gerds TA. Biostatistics "
    "2014;15:526–539.",
    "Antolini": "Antolini L, Boracchi P, Biganzoli E. Stat Med 2005;24:3927–3944.",
    "Barnard": "Barnard J, Rubin DB. Biometrika 1999;86:948–955.",
    "Graf": "Graf E, Schmoor C, Sauerbrei W, Schumacher M. Stat Med 1999;18:2529–2545.",
    "Kattan": "Kattan MW, Gerds TA. Diagn Progn Res 2018;2:7.",
    "McLernon": "McLernon DJ, et al. Ann Intern Med 2023;176:105–114.",
    "Vickers": "Vickers AJ, Elkin EB. Med Decis Making 2006;26:565–574.",
    "Wu": "Wu Y. J Biopharm Stat 2021, doi:10.1080/10543406.2021.2009501.",
}


class Paragraph:
    def __init__(self) -> None:
        self._sentences: list[str] = []
        self._cited: list[str] = []

    def cite(self, source: str) -> str:
        """A key of `REFERENCES`, or a whole reference. It gives a space and a number."""
        if source and source not in self._cited:
            self._cited.append(source)
        return f" [{self._cited.index(source) + 1}]" if source else ""

    def add(self, sentence: str) -> None:
        self._sentences.append(sentence)

    def finish(
        self, level: float, measures: Sequence[Measure], scores: int, margin: float | None
    ) -> str:
        """The paragraph, and then a line for each reference."""
        by_scale: dict[str, list[str]] = {}
        for measure in measures:
            by_scale.setdefault(measure.scale.name, []).append(f"the {measure.label}")
        scales = f"on the {next(iter(by_scale))} scale for single estimates"
        if len(by_scale) > 1:
            scales = "for single estimates on these scales: " + "; ".join(
                f"{scale} for {in_prose(labels)}" for scale, labels in by_scale.items()
            )
        self.add(f"Intervals are at {100 * level:g}%, {scales}.")
        if scores > 1:
            holm = ", with Holm's adjustment for several comparisons" if scores > 2 else ""
            how = "two-sided and paired"
            if margin is not None:
                how = f"paired and one-sided, for non-inferiority within {margin:g}"
            self.add(f"Differences were tested {how}{holm}.")
        self.add(f"The analysis used deltac {deltac.__version__}.")
        references = (
            f"[{k}] {REFERENCES.get(each, each)}" for k, each in enumerate(self._cited, 1)
        )
        return "\n".join([" ".join(self._sentences), *references])
