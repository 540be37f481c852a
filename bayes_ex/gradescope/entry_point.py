"""Gradescope runs this, which grades the submission in its folders and writes results.json."""

import json
import os
import pickle
from pathlib import Path
from typing import Any

from ..files import write_whole
from ..notebooks.assignment import Assignment
from ..notebooks.discovery import snapshot
from ..notebooks.template import SourceCell
from ..results import GradedNotebook, Result
from ..sandbox import ConfinementMode
from ..workflow.confinement import best_confinement
from ..workflow.secret import seed_for
from ..workflow.worker import close_graders, grade_submission
from ..workflow.worker_config import WorkerConfig

NOBODY = 65534
PRIVATE = ("source", "results", "submission", "submission_metadata.json")


def main(root: Path) -> None:
    assignment, secret, visibility = pickle.loads((root / "source/assignment.pickle").read_bytes())
    about = json.loads((root / "submission_metadata.json").read_bytes())
    student = min(
        (str(user.get("sid") or user.get("email")) for user in about["users"]), default=""
    )
    # Where the container lacks Landlock, these permissions are what keeps the keys from students.
    for name in PRIVATE:
        (root / name).chmod(0o700)
    user = NOBODY if os.geteuid() == 0 else None
    hidden = tuple(str(root / name) for name in PRIVATE)
    if (mode := best_confinement()) == ConfinementMode.NONE and user:
        mode = ConfinementMode.USER_ONLY
    config = WorkerConfig("gradescope", assignment, hidden, mode != ConfinementMode.USER_ONLY, user)
    try:
        seed = seed_for(secret, assignment.name, student)
        outcome = grade_submission(config, snapshot(root / "submission"), seed)
    finally:
        close_graders(config.run_id)
    report = results(assignment, outcome.notebooks, visibility, mode)
    write_whole(root / "results/results.json", json.dumps(report, indent=1).encode())


def results(
    assignment: Assignment, notebooks: list[GradedNotebook], visibility: str, mode: ConfinementMode
) -> dict[str, Any]:
    questions = [question for template in assignment.templates for question in template.questions]
    marks = [result for notebook in notebooks for result in notebook.results]
    tests = [_test(q, r, visibility) for q, r in zip(questions, marks, strict=True) if q.is_check]
    flags = [flag for notebook in notebooks for flag in notebook.flags]
    notes = [repair for notebook in notebooks for repair in notebook.repairs]
    # A flag on one question can tell how it was marked, so it waits with that question's result.
    notes += [flag.reason for flag in flags if not flag.question]
    for test in tests:
        reasons = [flag.reason for flag in flags if flag.question == test["extra_data"]["grade_id"]]
        test["output"] = "\n".join([test["output"], *reasons])
    if flags:
        notes.insert(0, "NEEDS A PERSON: this score is not final. Resubmit, or ask for a regrade.")
    if by_hand := sum(question.points for question in questions if question.is_manual):
        notes.append(
            f"Written answers ({by_hand:g} points) are marked by a TA, and not counted here."
        )
    return {
        "score": sum(test["score"] for test in tests),
        "output": "\n".join([*notes, mode]),
        "output_format": "text",
        "tests": tests,
        "extra_data": {
            "flags": [{"reason": f.reason, "question": f.question} for f in flags],
            "confinement": mode.name.lower(),
        },
    }


def _test(question: SourceCell, result: Result, visibility: str) -> dict[str, Any]:
    return {
        "name": question.keyed or question.grade_id,
        "score": result.score or 0,
        "max_score": question.points,
        "output": result.summary,
        "output_format": "text",
        "visibility": visibility,
        "extra_data": {"grade_id": question.grade_id},
    }


if __name__ == "__main__":
    main(Path.cwd())
