"""How much of each app's first picture has changed ten seconds later.

Usage: echo '{"action": "wait", "ms": 10000}' > wait.jsonl
       appyard run APPS --script wait.jsonl --out RUN
       python scripts/first_pictures.py RUN
"""

import sys
from pathlib import Path

from appyard.orchestrator.records.run_folder import RunFolder
from appyard.orchestrator.states.pictures import changed_pixels

run = RunFolder(Path(sys.argv[1]))
for app_id in run.app_ids():
    folder = run.app(app_id)
    paths = [step.screenshot for step in folder.trace()[:2] if step.screenshot]
    if paths[1:] and (mask := changed_pixels(folder.read(paths[0]), folder.read(paths[1]), [])):
        share = sum(mask.histogram()[10:]) / (mask.width * mask.height)
        print(f"{share:7.2%}  {app_id}  {' '.join(paths)}")
    else:
        print(f"   none  {app_id}")
