"""The kinds of question that keys are written in."""

from ..kit import forms
from .key import Key, Marker, Written
from .kinds import Choice, Function, Part, Property, Random, Value
from .question import Attempt, Case, Mistake, Question, Verdict

__all__ = [
    "Attempt",
    "Case",
    "Choice",
    "Function",
    "Key",
    "Marker",
    "Mistake",
    "Part",
    "Property",
    "Question",
    "Random",
    "Value",
    "Verdict",
    "Written",
    "forms",
]
