"""`make bench`: every benchmark but the load test, one after another. Run it on an idle machine."""

import subprocess
import sys

for name in sys.argv[1:] or ["engine", "live", "compare", "plan", "tune", "data", "sizes"]:
    print(f"\n== {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
