"""A judge turns a notebook's run into a result for each question, and flags for a person."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any

from ..notebooks.template import SourceCell
from ..questions import Key, Marker, Verdict
from ..results import Flag, Result, Status
from ..sandbox import CellResult
from .answer_digest import answer_digest
from .assert_tests import OrdinaryTest
from .difference_flags import DifferenceFlags
from .error_causes import with_root_cause
from .follow_through import faulty_inputs, is_tried_out, usable, with_follow_through
from .keyed_questions import UNANSWERED, judge_keyed, stopped
from .near_misses import trials
from .notebook_run import NotebookRun
from .student_work import StudentWork

MAX_RERUNS = 5  # for the other answers to one question
MARK_IT = "Look at the answer and mark it in `bayes-ex review`."
CHOOSE = "Choose which counts in `bayes-ex review`, and look at any later answer that uses it."
FIX_IT = "Fix the source, the key or the limits, then grade again; or mark it in `bayes-ex review`."


@dataclass
class Judge:
    """Judges one notebook. `model` gives the model answers' judge, running them if need be."""

    run: NotebookRun
    key: Key
    work: StudentWork
    model: Callable[[], "Judge"] | None = None
    own_files: Mapping[str, bytes] = field(default_factory=dict)  # not the instructor's
    model_answers: Mapping[str, str] = field(default_factory=dict)  # for follow-through
    is_try: bool = False  # then no other answer is judged, since each would be a further guess
    marker: Marker = field(default_factory=Marker)
    flags: list[Flag] = field(default_factory=list)
    results: dict[str, Result] = field(default_factory=dict)

    def judge(self, question: SourceCell) -> None:
        aligned, name = self.run.aligned, question.grade_id
        verdict = self._verdict(question)
        cells = aligned.answers.get(name, ())
        keyed = self.key.questions.get(question.keyed)
        has_score = verdict.status not in (Status.WRITTEN, Status.UNDECIDED)
        self.results[name] = Result(
            name,
            verdict.status,
            min(round(verdict.credit * question.points, 9), question.points) if has_score else None,
            answer=aligned.text_of(name),
            cells=cells,
            digest=answer_digest(aligned, question, self.own_files),
            message=verdict.message,
            mistake=verdict.mistake.name if verdict.mistake else "",
            causes=verdict.causes,
            checked=keyed.checked if keyed else "",
            parts=verdict.parts,
            call=verdict.call,
            got=verdict.got,
            expected=verdict.expected,
            signature=verdict.signature,
        )

    @property
    def total(self) -> float:
        return sum(result.score or 0 for result in self.results.values())

    def _verdict(self, question: SourceCell) -> Verdict:
        aligned, name = self.run.aligned, question.grade_id
        if name in aligned.absent:
            return Verdict(Status.UNDECIDED, 0, "This question is not in the notebook.")
        if question.is_manual:
            if any(cell.raised for cell in self.run.own_cells(question)):  # a plot, say
                self._flag_lack(question)
            blank = name in aligned.untouched and question.is_answer
            return UNANSWERED if blank else Verdict(Status.WRITTEN, 0)
        return self._automatic_verdict(question)

    def _automatic_verdict(self, question: SourceCell) -> Verdict:
        aligned, name = self.run.aligned, question.grade_id
        verdict = self._check(question, self.run.checks[name])
        if verdict.status == Status.UNDECIDED:
            return self._flag(question, verdict, MARK_IT)
        if verdict.credit < 1 and question.points:
            self.flags += islice(aligned.suspicions(name), 1)
            self._flag_near_miss(question, verdict)
        if not verdict.credit and name in aligned.untouched:
            if self.own_files and question.points:  # the answer may be in a module
                self._flag_lack(question)
            return UNANSWERED
        if self._is_unsound(question, verdict):
            message = "The instructor's own answer fails this check too, so it decides nothing."
            return self._flag(
                question, replace(verdict, status=Status.UNDECIDED, message=message), FIX_IT
            )
        self._flag_other_answers(question, verdict)
        cut = [cell for cell in self.run.own_cells(question) if cell.stopped]
        if cut and not verdict.credit and not verdict.call:
            verdict = stopped(cut[0].stopped)  # the check saw only what it had done by then
        if verdict.credit < 1:
            verdict = self._followed_through(question, verdict)
        if verdict.credit < 1:
            verdict = with_root_cause(verdict, self.run, question)
        self._flag_differences(question, verdict)
        if question.keyed:
            self.marker.accept(self.key.questions[question.keyed], verdict, question.points)
        return verdict

    def _followed_through(self, question: SourceCell, verdict: Verdict) -> Verdict:
        if not (question.keyed and self.model):
            return verdict
        if not (faulty := faulty_inputs(self.run, question, self.results)):
            self._flag_typed_result(question, verdict)
            return verdict
        found = self.run.rerun(
            question, models={c.keyed: self.model_answers[c.keyed] for c in faulty}
        )
        return with_follow_through(verdict, self._check(question, found), faulty)

    def _flag_lack(self, question: SourceCell) -> None:
        self.flags += islice(DifferenceFlags(question, self.run, self.work).for_lack(), 1)

    def _flag_differences(self, question: SourceCell, verdict: Verdict) -> None:
        differences = DifferenceFlags(question, self.run, self.work)
        if verdict.credit < 1 and question.points:
            versions = differences.for_versions(verdict, self.key.questions.get(question.keyed))
            self.flags += islice(chain(differences.for_loss(), versions), 1)
        if verdict.credit > 0 and question.points:
            self.flags += islice(differences.for_gain(), 1)

    def _flag_typed_result(self, question: SourceCell, verdict: Verdict) -> None:
        name, carried = question.grade_id, self.marker.carried
        if carried and is_tried_out(self.run, question, carried):
            other = self._check(question, self.run.checks[name], carried)
            if other.credit > verdict.credit:
                reason = (
                    "The answer agrees with an earlier, faulty function that it does not call. If "
                    "it was copied from that function's result, it earns follow-through."
                )
                self.flags.append(Flag(reason, MARK_IT, name))

    def _flag_near_miss(self, question: SourceCell, verdict: Verdict) -> None:
        if self.is_try or not self.model or verdict.status in (Status.PARTIAL, Status.STOPPED):
            return
        error = with_root_cause(verdict, self.run, question).got
        for trial in islice(trials(self.run, self.work.template, question, error), MAX_RERUNS):
            found = self.run.rerun(question, edits=trial.edits, addition=trial.addition)
            if (credit := self._check(question, found).credit) > verdict.credit:
                earns = f"{credit * question.points:.3g} of {question.points:g}"
                reason = f"{trial.description}, this answer would earn {earns}."
                self.flags.append(Flag(reason, MARK_IT, question.grade_id))
                return

    def _check(self, question: SourceCell, found: Any, carried: Mapping[str, Any] = {}) -> Verdict:
        name = question.grade_id
        if found.unreached:
            return Verdict(
                Status.UNDECIDED, 0, "The notebook ran out of time before this question."
            )
        if not question.keyed:
            test = OrdinaryTest(question, self.run, self.work, lambda: self._on_model(question))
            return test.verdict(found)
        keyed, own_cells = self.key.questions[question.keyed], self.run.own_cells(question)
        carried = carried or usable(self.marker.carried, self.key, self.run, question)
        try:
            verdict = judge_keyed(carried, keyed, self.run.cases[name], found, own_cells)
        except Exception as error:
            cause = f"The key fails with {type(error).__name__}: {error}"
            return Verdict(
                Status.UNDECIDED, 0, "The key could not judge this answer.", expected=cause
            )
        return self.marker.discounted(verdict, question.points)

    def _on_model(self, question: SourceCell) -> CellResult | None:
        if not self.work.has_model_answer(question):
            return None
        return (self.model() if self.model else self).run.checks[question.grade_id]

    def _is_unsound(self, question: SourceCell, verdict: Verdict) -> bool:
        """Tell whether the model answer's fate shows that this verdict cannot be trusted."""
        if not self.model or (verdict.credit == 1 and not question.keyed):
            return False
        if not self.work.has_model_answer(question):
            return False
        status = self.model().results[question.grade_id].status
        if verdict.credit == 1:  # a key that calls the model answer wrong may pass a wrong one
            return status in (Status.WRONG, Status.PARTIAL)
        # An ordinary test may be meant to give part of its points; a key's parts must all pass.
        return status not in ((Status.RIGHT,) if question.keyed else (Status.RIGHT, Status.PARTIAL))

    def _flag_other_answers(self, question: SourceCell, verdict: Verdict) -> None:
        name = question.grade_id
        rivals = self.run.aligned.rivals.get(name, ())
        if self.is_try:
            reason = f"`{question.keyed or name}` has several answers. Keep only the one you mean."
            self.flags += [Flag(reason, CHOOSE, name)] if rivals else []
            return
        reuses = self.run.aligned.reuses.get(name, ()) if verdict.credit < 1 else ()
        for index in (*rivals[-MAX_RERUNS:], *reuses[-MAX_RERUNS:]):
            other = self._check(question, self.run.rerun(question, last=index))
            is_rival = index in rivals
            if other.credit > verdict.credit or (is_rival and other.credit < verdict.credit):
                first, second = (f"{v.credit * question.points:.3g}" for v in (verdict, other))
                reason = (
                    f"There are two answers to `{question.keyed or name}`. The one in force at the "
                    f"check earns {first} of {question.points:g}, and the other earns {second}."
                )
                self.flags.append(Flag(reason, CHOOSE, name))
                return
        if max(len(rivals), len(reuses)) > MAX_RERUNS:
            reason = f"The notebook holds more than {MAX_RERUNS} other answers to this question."
            self.flags.append(Flag(reason, CHOOSE, name))

    def _flag(self, question: SourceCell, verdict: Verdict, next_step: str) -> Verdict:
        reason = f"`{question.keyed or question.grade_id}`: {verdict.message}"
        self.flags.append(Flag(reason, next_step, question.grade_id))
        return verdict
