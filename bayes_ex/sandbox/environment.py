"""Students' code gets these environment variables, and none of the grader's own."""

import os
import site
import sys
from pathlib import Path

from .folders import SandboxFolders

ONE_THREAD = ("OMP", "OPENBLAS", "MKL", "NUMEXPR", "NUMBA")


def environment(folders: SandboxFolders) -> dict[str, str]:
    python_path = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    return {
        "PATH": f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin",
        "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", ""),
        "PYTHONPATH": os.pathsep.join(entry for entry in python_path if Path(entry).is_absolute()),
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONNOUSERSITE": "" if site.ENABLE_USER_SITE else "1",
        "HOME": str(folders.home),
        "TMPDIR": str(folders.tmp),
        "MPLCONFIGDIR": str(folders.home / ".matplotlib"),
        "IPYTHONDIR": str(folders.tmp),
        "USER": "student",
        "LANG": "C.UTF-8",
        "PYTHONUTF8": "1",
        "PYTHONHASHSEED": "0",
        "PYTHONBREAKPOINT": "0",
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",  # macOS aborts forked children otherwise
        "MALLOC_ARENA_MAX": "1",  # or each thread reserves 64 MB of the address space
        "VECLIB_MAXIMUM_THREADS": "1",
        **{f"{library}_NUM_THREADS": "1" for library in ONE_THREAD},
        "NBGRADER_EXECUTION": "autograde",
        "BAYES_EX_GRADER": "1",
    }
