import subprocess
import sys


def test_import_stays_light():
    """Every grading worker pays for this import."""
    script = "import sys, bayes_ex.inference; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "bayes_ex.inference" in loaded
    assert not {"scipy.stats", "scipy.optimize", "arviz", "pandas", "matplotlib"} & set(loaded)
