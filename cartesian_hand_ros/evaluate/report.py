"""An evaluation as one HTML page, with no scripts and nothing to fetch."""

import base64
import io
from html import escape

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from torch import Tensor

from .evaluation import Evaluation, wilson

BINS = 6
MOST_PLOTTED = 20_000  # episodes
MOST_PLOTS = 24  # of quantities
MOST_REPLAYS = 20  # of each cause
BLUE, RED = "#2563eb", "#dc2626"
STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1f2937; background: white;
       max-width: 66rem; margin: 2rem auto; padding: 0 1rem }
h1 { margin-bottom: 0 } h2 { margin: 2rem 0 .3rem } .headline { font-size: 1.3rem; margin: .3rem 0 }
.note { color: #6b7280; margin: .2rem 0 } img { max-width: 100% }
.plots { display: grid; grid-template-columns: repeat(auto-fill, minmax(19rem, 1fr)); gap: .5rem }
details { border-top: 1px solid #e5e7eb; padding: .5rem 0 } summary { cursor: pointer }
code { display: block; background: #f3f4f6; padding: .2rem .5rem; overflow-wrap: anywhere;
       user-select: all }
"""


def html_report(evaluation: Evaluation) -> str:
    setup, episodes = evaluation.setup, evaluation.episodes
    facts = (
        f"Simulated on {setup.engine.backend}, in the scene {setup.scene.name}, with the hand "
        f"{setup.hand.name} and seeds {episodes[0].seed} to {episodes[-1].seed}."
    )
    plain = {k: v for k, v in evaluation.overrides.items() if not isinstance(v, Tensor)}
    settings = ", ".join(f"{name}={value}" for name, value in plain.items())
    unverified = "No goals judge it, so success means only that it ran to its end."
    signal = evaluation.signal_after
    waits = "" if signal is None else f"Each wait for the signal got it after {signal:g} s."
    notes = [facts, settings, waits, "" if evaluation.verified else unverified]
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="cartesian-hand evaluate, report version 1">
<title>{escape(setup.task)}: evaluation</title>
<style>{STYLE}</style>
<h1>{escape(setup.task)}</h1>
<p class="headline">{escape(evaluation.headline())}</p>
{"".join(f'<p class="note">{escape(note)}</p>' for note in notes if note)}
<h2>Failures</h2>
{_failures(evaluation) or "<p>None.</p>"}
<h2>Cycle time</h2>
{_cycle_times(evaluation)}
<h2>Success against each randomised quantity</h2>
<p class="note">The strongest trend comes first, and at most {MOST_PLOTS} are shown.
Bars are 95 % intervals; scenes use SI units.</p>
<div class="plots">{_quantities(evaluation) or "<p>The scene has no ranges.</p>"}</div>
</html>
"""


def _failures(evaluation: Evaluation) -> str:
    parts: list[str] = []
    for cause, episodes in evaluation.failures:
        parts.append(f"<details{'' if parts else ' open'}>")
        parts.append(f"<summary><b>{len(episodes):,}</b> {escape(cause)}</summary>")
        parts += [
            f"<p class=note>{escape(each.reason)}</p><code>{escape(evaluation.replay(each))}</code>"
            for each in episodes[:MOST_REPLAYS]
        ]
        if more := [str(each.seed) for each in episodes[MOST_REPLAYS:]]:
            parts.append(f'<p class="note">And seeds {", ".join(more)}.</p>')
        parts.append("</details>")
    return "\n".join(parts)


def _cycle_times(evaluation: Evaluation) -> str:
    axes = _axes(7)
    groups = [
        [each.seconds for each in evaluation.episodes if each.success == success]
        for success in (True, False)
    ]
    axes.hist(groups, 40, stacked=True, color=[BLUE, RED], label=["succeeded", "failed"])
    axes.set(xlabel=f"seconds of task time (mean {evaluation.mean_seconds:.1f})", ylabel="episodes")
    axes.legend(frameon=False)
    return _image(axes, "Cycle time")


def _quantities(evaluation: Evaluation) -> str:
    episodes = evaluation.episodes[:MOST_PLOTTED]
    samples = [evaluation.setup.scene.sample(episode.seed) for episode in episodes]
    columns = {path: np.array([sample[path] for sample in samples]) for path in samples[0]}
    for name, value in evaluation.overrides.items():
        if isinstance(value, Tensor):
            columns[name] = value[:MOST_PLOTTED].double().numpy()
    success = np.array([episode.success for episode in episodes])

    def trend(name: str) -> float:
        values = columns[name]
        return abs(np.mean((values - values.mean()) * success)) / (values.std() or 1)

    names = sorted(columns, key=lambda name: -round(trend(name), 9))[:MOST_PLOTS]
    return "\n".join(_success_against(name, columns[name], success) for name in names)


def _success_against(name: str, values: np.ndarray, success: np.ndarray) -> str:
    bins = np.array_split(np.argsort(values), min(BINS, len(values)))
    rates = np.array([success[each].mean() for each in bins])
    bounds = np.array([wilson(int(success[each].sum()), len(each)) for each in bins]).T
    axes = _axes(3.6)
    centres = [values[each].mean() for each in bins]
    axes.errorbar(centres, 100 * rates, 100 * abs(bounds - rates), fmt="o-", color=BLUE, capsize=3)
    axes.set(ylim=(-4, 104), ylabel="success, %")
    axes.set_xlabel(name, parse_math=False)
    axes.locator_params("x", nbins=4)
    return _image(axes, f"Success against {name}")


def _axes(width_inches: float) -> Axes:
    axes = Figure((width_inches, 2.4), layout="constrained").add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _image(axes: Axes, description: str) -> str:
    figure, picture = axes.get_figure(root=True), io.BytesIO()
    assert figure
    figure.savefig(picture, format="svg")
    source = f"data:image/svg+xml;base64,{base64.b64encode(picture.getvalue()).decode()}"
    return f'<img alt="{escape(description)}" src="{source}">'
