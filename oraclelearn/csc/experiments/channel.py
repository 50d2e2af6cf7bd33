"""Proposition 2.2: as the channel gets noisier, first the receiver fails, and then the leak dries up."""

from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np

from oraclelearn.csc.coding.secret import random_integer
from oraclelearn.csc.coding.wiretap import tapped_bits, transmit
from oraclelearn.csc.experiments.report import Report, Runner
from oraclelearn.csc.experiments.slopes import CONFIDENCE
from oraclelearn.csc.presets import PRESETS
from oraclelearn.reports import Image, plot

CODES = ("small", "full")
CROSSOVERS = sorted(
    {*range(0, 16), *range(16, 51, 2)}
)  # per cent; decoding fails abruptly, so look closer there

CAVEAT = (
    "Secrecy here is measured by rank and rests on no key. The thresholds are estimates: a leak that is "
    "rarer than one in the number of trials can go unseen."
)
METHOD = (
    "The receiver's threshold is the crossover up to which 90% of the words decode. The eavesdropper's "
    "is that from which no trial leaked a bit. For long codes the proposition promises c_err/2 and "
    "1/2 − c_sec/4."
)

Row = dict[str, Any]


def measure_channel(preset: str, percent: int, trials: int, seed: int) -> Row:
    """A job of the sweep runner."""
    code, crossover, rng = PRESETS[preset].code, percent / 100, np.random.default_rng([seed, percent])
    messages = [random_integer(code.message_bits, rng) for _ in range(trials)]
    decoded = [code.decode(transmit(code, message, crossover, rng)) == message for message in messages]
    leaked = [tapped_bits(code, crossover, rng) / code.message_bits for _ in range(trials)]
    return {"code": preset, "crossover": crossover, "decoded": np.mean(decoded), "leaked": np.mean(leaked)}


def run_channel(report: Report, run: Runner, out: Path) -> None:
    rows = run(measure_channel, [{"preset": code, "percent": p} for code in CODES for p in CROSSOVERS])
    curves = {code: [row for row in rows if row["code"] == code] for code in CODES}
    thresholds = [_thresholds(code, curve) for code, curve in curves.items()]
    report.caveat, report.tables = CAVEAT, {"thresholds": thresholds, "channel": rows}
    _draw(out / "channel.png", curves, thresholds)
    report.write(out, [METHOD, thresholds, Image(out / "channel.png")])


def _thresholds(preset: str, curve: list[Row]) -> Row:
    code = PRESETS[preset].code
    return {
        "code": preset,
        "decodes_up_to": [*takewhile(lambda row: row["decoded"] >= CONFIDENCE, curve)][-1]["crossover"],
        "promised_up_to": code.correctable / code.length / 2,
        "secret_from": [*takewhile(lambda row: not row["leaked"], reversed(curve))][-1]["crossover"],
        "promised_from": 0.5 - code.secrecy / code.length / 4,
    }


def _draw(path: Path, curves: dict[str, list[Row]], thresholds: list[Row]) -> None:
    with plot(path, 9, 4) as figure:
        for axes, limits in zip(figure.subplots(1, len(curves), sharey=True), thresholds, strict=True):
            curve, code = curves[limits["code"]], PRESETS[limits["code"]].code
            crossovers = [row["crossover"] for row in curve]
            axes.plot(crossovers, [row["decoded"] for row in curve], ".-", label="words decoded")
            axes.plot(crossovers, [row["leaked"] for row in curve], ".-", label="message leaked, at most")
            axes.axvspan(0, limits["promised_up_to"], color="C0", alpha=0.2, label="decoding promised")
            axes.axvspan(limits["promised_from"], 0.5, color="C1", alpha=0.3, label="secrecy promised")
            axes.set(
                title=f"{limits['code']}: {code.message_bits} bits in {code.length}",
                xlabel="crossover probability",
            )
        figure.axes[0].set_ylabel("share")
        figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4)
