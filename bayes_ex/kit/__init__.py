"""What students get beside the notebook, under the name `bayes_kit`. It holds no answer."""

from . import forms
from .checks import check
from .progress import summary

__all__ = ["check", "forms", "summary"]
