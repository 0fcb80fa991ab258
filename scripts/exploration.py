"""How well and how fast the apps of each run were explored.

Usage: python scripts/exploration.py RUN...
"""

import sys
from collections import Counter
from pathlib import Path
from statistics import fmean, median

from appyard.orchestrator.records.run_folder import RunFolder


def report(run: RunFolder) -> None:
    folders = [run.app(app_id) for app_id in run.app_ids()]
    results = [folder.result() for folder in folders]
    parsable = [r for r in results if all(item.kind != "syntax_error" for item in r.excluded)]
    traces = {result.id: folder.trace() for result, folder in zip(results, folders, strict=True)}
    steps = [step for trace in traces.values() for step in trace[1:]]
    print(f"{run.path}: {len(results)} apps")
    for moment, index in (("at load", 0), ("at the end", -1)):
        coverages = [traces[r.id][index].coverage if traces[r.id] else None for r in parsable]
        tallies = [coverage and coverage.functions for coverage in coverages]
        # An app with no coverage counts as 0. One with no functions has no share.
        if shares := [t.covered / t.total if t else 0 for t in tallies if not t or t.total]:
            below = sum(share < 0.9 for share in shares) / len(shares)
            print(
                f"  {moment}, of {len(shares)}: median {median(shares):.1%}, {below:.1%} below 90%"
            )
    if steps:
        print(f"  median step {median(step.seconds for step in steps) * 1000:.0f} ms")
        print(f"  mean step {fmean(step.seconds for step in steps) * 1000:.0f} ms")
        print(f"  outcomes {dict(Counter(step.outcome for step in steps))}")
    sizes = [sum(f.stat().st_size for f in one.path.rglob("*") if f.is_file()) for one in folders]
    print(f"  evidence: median {median(sizes) / 1e6:.2f} MB, at most {max(sizes) / 1e6:.1f} MB")
    print(f"  findings {dict(Counter(f.kind for r in results for f in r.findings))}")
    if verdicts := Counter(r.verification.verdict for r in results if r.verification):
        print(f"  without counters {dict(verdicts)}")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        report(RunFolder(Path(name)))
