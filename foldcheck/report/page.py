"""A report as one HTML page, with no script and nothing to fetch."""

from collections.abc import Iterable, Sequence
from html import escape

from foldcheck.campaign.results import Fired, Report, Sample
from foldcheck.findings.finding import Finding
from foldcheck.report import explanation, summary, wording
from foldcheck.report.excerpts import excerpts
from foldcheck.text import lines_of

_STYLE = """
:root { color-scheme: light dark; --line: #8884; --bad: #d1372e; --good: #23863f; --ink: #2f6fd0 }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 68rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.5rem; color: var(--good) } h1.failed, h3 { color: var(--bad) }
h3 { font-size: 1rem; margin: 0 } p { margin: .3rem 0; overflow-wrap: anywhere }
article { border-top: 1px solid var(--line); padding: 1rem 0 }
pre { background: #8881; padding: .6rem .8rem; margin: .4rem 0; overflow-x: auto; font-size: 13px }
.sides { display: flex; flex-wrap: wrap; gap: 0 1rem } .sides div { flex: 1 auto; max-width: 100% }
small { opacity: .7 } table { border-collapse: collapse; display: block; overflow-x: auto }
th, td { padding: .1rem .7rem; border-bottom: 1px solid var(--line); text-align: left }
.numbers :is(th, td) + * { text-align: right; font-variant-numeric: tabular-nums }
svg { width: 100%; max-width: 44rem } svg text { fill: currentColor; font-size: 12px }
"""
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_MAX_RESULTS = 500


def html_text(report: Report) -> str:
    conclusion = _text(f"foldcheck: {wording.conclusion(report)}")
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{conclusion}</title><style>{_STYLE}</style>",
        f'<h1 class="{"passed" if report.passed else "failed"}">{conclusion}</h1>',
        f"<pre>{_text(summary.summary_text(report, 110))}</pre>",
    ]
    if len(report.curve) > 1:
        parts += ["<h2>New rewrites over time</h2>", _curve(report.curve)]
    for heading, findings in (("Findings", report.findings), ("Known findings", report.known)):
        if findings:
            parts += [f"<h2>{heading}</h2>", *map(_finding, findings)]
    if rows := wording.op_rows(report):
        cells = ([row.op, *(f"{count:,}" for count in row[1:])] for row in rows)
        parts += ["<h2>What was tried</h2>", _table(wording.OpRow._fields, cells, "numbers")]
    if patterns := report.patterns:
        cells = ([row.name, row.op, f"{row.fired:,}"] for row in patterns)
        parts += ["<h2>Patterns, the rarest first</h2>", _table(Fired._fields, cells)]
    if open_ones := [r for r in report.results if r.verdict not in ("proved", "unchanged")]:
        cells = (
            [
                f"{row.file}:{row.line or 1}",
                row.name,
                " ".join(filter(None, (row.engine, row.pipeline))),
                wording.outcome(row),
                row.reason or "",
            ]
            for row in open_ones[:_MAX_RESULTS]
        )
        shown = f" (the first {_MAX_RESULTS})" if len(open_ones) > _MAX_RESULTS else ""
        parts.append(f"<h2>Functions that changed and were not proved{shown}</h2>")
        parts.append(_table(("place", "function", "pipeline", "verdict", "reason"), cells))
    return "\n".join([*parts, "</html>\n"])


def _text(text: str) -> str:
    return escape("\n".join(lines_of(text)))


def _finding(finding: Finding) -> str:
    columns = [
        f"<div><small>{label}</small><pre>{_text(text)}</pre></div>"
        for label, text in zip(("input", "output"), map("\n".join, excerpts(finding)), strict=True)
        if text
    ]
    sentences = [*explanation.sentences(finding), *explanation.origins(finding)]
    values = [
        f"<div>{_table((f'in the {side}', 'value'), rows)}</div>"
        for side, rows in explanation.value_tables(finding)
    ]
    tables = f'<div class="sides">{"".join(values)}</div>' if values else ""
    replay = f"<pre>{_text(finding.replay_command)}</pre>" if finding.replay_command else ""
    return (
        f"<article><h3>{_text(explanation.title(finding))}</h3>"
        f"<small>{_text(explanation.circumstances(finding))}</small>"
        f'<div class="sides">{"".join(columns)}</div>'
        f"{''.join(f'<p>{_text(sentence)}</p>' for sentence in sentences)}"
        f"{tables}{replay}</article>"
    )


def _table(header: Sequence[str], rows: Iterable[Sequence[str]], kind: str = "words") -> str:
    lines = ["".join(f"<th>{name}" for name in header)]
    lines += ["".join(f"<td>{_text(cell)}" for cell in row) for row in rows]
    return f'<table class="{kind}">{"".join(f"<tr>{line}" for line in lines)}</table>'


def _curve(samples: Sequence[Sample]) -> str:
    last = samples[-1]
    points = [
        (
            50 + 640 * sample.seconds / last.seconds,
            190 - 170 * sample.rewrites / (last.rewrites or 1),
        )
        for sample in samples
    ]
    dots = [
        f'<circle cx="{x:.0f}" cy="{y:.0f}" r="4" fill="var(--bad)"/>'
        for (x, y), sample, earlier in zip(points[1:], samples[1:], samples, strict=False)
        if sample.causes > earlier.causes
    ]
    halfway = [sample for sample in samples if sample.seconds <= last.seconds / 2][-1]
    return (
        '<svg viewBox="0 0 700 215" role="img" aria-label="Distinct rewrites against time">'
        '<path d="M50 20V190H690" fill="none" stroke="#888"/>'
        '<polyline fill="none" stroke="var(--ink)" stroke-width="2" '
        f'points="{" ".join(f"{x:.0f},{y:.0f}" for x, y in points)}"/>{"".join(dots)}'
        f'<text x="44" y="24" text-anchor="end">{last.rewrites:,}</text>'
        '<text x="44" y="194" text-anchor="end">0</text>'
        f'<text x="690" y="208" text-anchor="end">{last.seconds:,.0f} s</text></svg>'
        f"<p>A dot marks a new cause. The second half of the run met "
        f"{last.rewrites - halfway.rewrites:,} of the {last.rewrites:,} kinds of rewrite, and "
        f"{last.causes - halfway.causes} of the {last.causes} causes. "
        "While the curve still climbs, a longer run is likely to pay.</p>"
    )
