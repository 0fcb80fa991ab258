"""How well and how fast the apps of each run were explored.

Usage: python scripts/exploration.py RUN...
"""

import sys
from collections import Counter
from pathlib import Path
from statistics import median

from appyard.orchestrator.records.run_folder import RunFolder


def report(run: RunFolder) -> None:
    folders = [run.app(app_id) for app_id in run.app_ids()]
    results = [folder.result() for folder in folders]
    parsable = [r for r in results if all(item.kind != "syntax_error" for item in r.excluded)]
    tallies = [r.coverage.functions if r.coverage else None for r in parsable]
    # An app that failed counts as 0. One with no functions has no share.
    shares = [t.covered / t.total if t else 0 for t in tallies if not t or t.total]
    steps = [step for folder in folders for step in folder.trace()[1:]]
    print(f"{run.path}: {len(shares)} apps with functions, of {len(results)}")
    print(f"  median function coverage {median(shares):.1%}")
    print(f"  below 90%: {sum(share < 0.9 for share in shares) / len(shares):.1%}")
    if steps:
        print(f"  median step {median(step.seconds for step in steps) * 1000:.0f} ms")
        print(f"  outcomes {dict(Counter(step.outcome for step in steps))}")
    print(f"  findings {dict(Counter(f.kind for r in results for f in r.findings))}")
    if verdicts := Counter(r.verification.verdict for r in results if r.verification):
        print(f"  without counters {dict(verdicts)}")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        report(RunFolder(Path(name)))
