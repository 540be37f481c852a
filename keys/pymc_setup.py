"""Prepares PyMC 5 or 6 in the sandbox, once for a whole class."""

import functools
import gc
import os
import shutil
import sys


def import_pymc() -> None:
    """Import the libraries, with models compiled to C if there is a compiler."""
    if shutil.which("g++") or shutil.which("clang++"):
        flags = "linker=cvm,gcc__cxxflags=-O0"  # PyMC 6's Numba would start afresh for each student
    else:
        flags = "linker=vm,cxx="
    # Operations that are neither fused nor done in place are compiled once for all models.
    flags += ",optimizer_excluding=fusion:inplace,base_compiledir=~/.cache/pytensor"
    # A graph's nodes need not record where they were made, nor free their results after each call.
    os.environ["PYTENSOR_FLAGS"] = f"{flags},traceback__limit=0,allow_gc=False"
    gc.set_threshold(20_000)
    import arviz as az
    import bambi  # noqa: F401

    sys.dont_write_bytecode = True  # each file in the cache is copied for every student
    if is_old := az.__version__.startswith("0."):
        az.Numba.disable_numba()
    ours, theirs = ("hdi_prob", "prob") if is_old else ("prob", "hdi_prob")
    az.hdi = with_keyword(az.hdi, ours, theirs)


def with_keyword(function, ours, theirs):
    """Let a function take an argument under the name that the other ArviZ gives it."""

    @functools.wraps(function)
    def call(*args, **named):
        return function(*args, **{ours if k == theirs else k: v for k, v in named.items()})

    return call
