import subprocess
import sys

from tests.support import ROOT, program


def test_the_benchmark_runs_and_agrees_with_its_peer():
    command = [sys.executable, "-m", "benchmarks.harness", "evaluation", "--scale", "0.02", "--repeat", "1"]
    command += ["--only", "many runs, gzip", "--only", "large run, shuffled", "--trec-eval", program("trec_eval")]
    done = subprocess.run(command, cwd=ROOT / "scripts", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count(" MB   ratio ") == 2
