"""Each kind of edit is named in words that a student reads. None of them says what to write."""

from enum import Enum
from functools import cached_property

from ...kit import error_slips

HABITS = ("POWER", "RETURN", "PRINT", "IN_PLACE", "UNCALLED", "DISCARDED", "UNWRITTEN")


class EditKind(Enum):
    """Each kind has a name for the report and an explanation for the student."""

    POWER = error_slips.POWER
    RETURN = "No `return`", "The function has to `return` its result, on every path through it."
    PRINT = "Printed, not returned", "`print` only shows a value. The caller needs a `return`."
    IN_PLACE = (
        "The result of a method that returns None",
        "This method changes its object in place and returns None, so its result is of no use.",
    )
    UNCALLED = error_slips.UNCALLED
    DISCARDED = "A result that is not kept", "This works out a value, and nothing keeps it."
    UNWRITTEN = "A function that is not written", "This function is needed, and does nothing yet."
    FIXED = (
        "A fixed value in place of an argument",
        "This stays the same whatever the function is given. It has to come from the arguments.",
    )
    PRODUCT = "A missing `*`", "Python does not multiply what stands side by side. It calls it."
    INDEX = "A position off by one", "Python counts from 0, and a range stops before its end."
    OPERATOR = "A wrong operator", "An operator here is not the one that is needed."
    COMPARISON = "A wrong comparison", "Check the direction of this test, and the case of equality."
    BRACKETS = "Brackets", "Python groups this in another way than you mean. Check the brackets."
    VARIABLE = "A wrong variable", "A name here is not the one that is needed."
    NUMBER = "A wrong value", "A value that is typed here is not the one that is needed."
    BY_ONE = "Off by one", "This is off by one."
    COMPLEMENT = (
        "The share of the opposite event",
        "Check which of two opposite events this is for.",
    )
    ORDER = "The wrong order", "The right things are here, but in the wrong order."
    FUNCTION = "A wrong function", "This function does another job than the one that is needed."
    ARGUMENT = "A missing argument", "This call needs to be told more: its default is not right."
    SURPLUS = "Something too many", "Part of this does not belong here."
    UNFINISHED = "A missing operation", "Something has still to be done to this before it is used."
    CONTAINER = "The wrong kind of value", "Check whether this is one item, a list or an array."
    EXPRESSION = "A wrong expression", "This does not work out what is needed at this point."
    CONDITION = "A wrong condition", "This does not pick out the cases that it should."
    LOOP = "A wrong loop", "This loop does not go through what it should."
    INDENTATION = "Indentation", "This is in the wrong block, so it runs at the wrong times."
    FLOW = "The wrong way on", "The code stops, or carries on, at the wrong moment here."
    SEQUENCE = "Steps in the wrong order", "This step comes at the wrong moment."
    EXTRA_STEP = "A step too many", "This step spoils the result."
    MISSING_STEP = "A missing step", "A step is missing next to this line."
    EMPTY = (
        "Empty input not handled",
        "The function goes wrong when it is given nothing to work on.",
    )

    @cached_property
    def is_habit(self) -> bool:
        """Such code is wrong on its face, so even one number can confirm the edit."""
        return self.name in HABITS


# These take a piece of the model answer.
BORROWED = (EditKind.EXPRESSION, EditKind.CONDITION, EditKind.LOOP, EditKind.UNFINISHED)
