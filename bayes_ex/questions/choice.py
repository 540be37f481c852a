"""A choice among options, which tells the student why the option that they chose fails."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..kit.forms import OneOf
from ..kit.forms.choices import Matching, SomeOf
from ..results import Cause, Status
from .evidence import Attempt, Case, Verdict
from .kinds import Value

Reasons = Mapping[str, str]
INCOMPLETE = "Nothing in your list is wrong, but it is not complete."


class Choice(Value):
    """One option, several, or a matching, as `form` says.

    Args:
        name: The variable that the answer cell defines.
        form: The options.
        right: The right choice, or a function that returns it.
        reasons: Why each option fails where it is chosen wrongly, or a function that returns that.
            In a matching, say what each option does mean. For a right option of `some_of`, it is a
            hint to those who leave the option out.
    """

    def __init__(
        self,
        name: str,
        form: OneOf,
        right: Any,
        *,
        reasons: Reasons | Callable[[], Reasons] = dict,
        **rest: Any,
    ) -> None:
        super().__init__(name, form, right if callable(right) else lambda: right, **rest)
        self.options, self._reasons = form.options, reasons

    @property
    def reasons(self) -> Reasons:
        given = self._reasons
        return self.kept("reasons", given) if callable(given) else given

    @property
    def unexplained(self) -> list[str]:
        """The options that a student could choose wrongly, and not be told why."""
        right = self.form.read(self.right)
        if isinstance(self.form, Matching):
            settled = []
        elif isinstance(self.form, SomeOf):
            settled = right
        else:
            settled = [right, *(self.form.read(each.wrong()) for each in self.possible_mistakes)]
        return [option for option in self.options if option not in (*settled, *self.reasons)]

    def judge(
        self, cases: Sequence[Case], attempts: Sequence[Attempt], carried: Mapping[str, Any] = {}
    ) -> Verdict:
        verdict = super().judge(cases, attempts, carried)
        if verdict.status != Status.WRONG or verdict.mistake:
            return verdict
        found = self._objections(self._read(attempts[0]), self._right(cases[0]))
        return replace(verdict, causes=tuple(Cause(*each, is_local=True) for each in found))

    def _objections(self, chosen: Any, right: Any) -> list[tuple[str, str]]:
        """Return a name and a reason for each wrong part of a choice."""
        reasons = self.reasons
        if isinstance(self.form, Matching):
            pairs = (each for each in chosen.items() if each not in right.items())
            wrong = {f'"{option}" for "{label}"': option for label, option in pairs}
        elif isinstance(self.form, SomeOf):
            wrong = {f'"{option}"': option for option in chosen if option not in right}
            if not wrong:
                hints = [reasons[o] for o in right if o not in chosen and o in reasons]
                return [("A right option left out", " ".join([INCOMPLETE, *hints]))]
        else:
            wrong = {f'"{chosen}"': chosen}
        return [(f"Choosing {what}", reasons[o]) for what, o in wrong.items() if o in reasons]
