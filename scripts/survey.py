"""Counts how the apps of a run fared, and lists each one that needs a person's look.

Usage: python scripts/survey.py RUN
"""

import sys
from collections import Counter
from pathlib import Path

from appyard.orchestrator.records.run_folder import AppFolder
from appyard.orchestrator.records.text import printable


def main(run: Path) -> None:
    results = [AppFolder(path.parent).result() for path in sorted(run.glob("apps/*/result.json"))]
    counts = Counter(result.status for result in results)
    ran = [result for result in results if result.status == "ok"]
    whole = unparsable = 0
    for result in results:
        missed = [item for item in result.excluded if item.kind == "uninstrumented"]
        whole += result.status == "ok" and result.mode == "instrumented" and not missed
        unparsable += any(item.kind == "syntax_error" for item in result.excluded)
        for note in filter(None, [result.reason, *(f"{i.path}: {i.reason}" for i in missed)]):
            print(printable(f"{result.id} ({result.status}): {note}"))
    print(f"{len(results)} apps: {', '.join(f'{n} {status}' for status, n in counts.items())}")
    print(f"{whole} of the {len(ran)} that ran had every parsable script instrumented")
    print(f"{unparsable} have a script that doesn't parse")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
