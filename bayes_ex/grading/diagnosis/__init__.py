"""Diagnosis finds the cause of a wrong answer once its mark is settled. See docs/diagnosis.md."""

from .diagnoser import Diagnoser

__all__ = ["Diagnoser"]
