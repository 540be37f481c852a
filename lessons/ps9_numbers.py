"""The numbers and data of problem set 9. Its prompts, model answers, key and pictures use these."""

from typing import Any

import numpy as np

from bayes_kit.parameters import Draw, personal
from bayes_kit.tables import read_table

BIRDS, PEOPLE, DRAWS, RATES = 60, 50, 4000, 200_000
PREDICTION_MASS, DIFFERENCE_MASS = 0.9, 0.95
ZEROS_WITHIN = 0.015  # with that many rates, over 6 standard errors of the simulation

# The worked examples: a few flippers, a small grid, and a nurse's phone.
HANDFUL = PRIOR_MEAN, PRIOR_SD, FLIPPERS, SIGMA = 200, 5, [184, 193, 187, 196, 188, 192], 10
MU_GRID, SIGMA_GRID = [186, 190, 194], [4, 8]
JOINT = [[0.1, 0.15, 0.05], [0.3, 0.2, 0.05], [0.05, 0.05, 0.05]]
PHONE = CALL_SHAPE, CALL_RATE, CALLS, HOURS = 3, 2, [4, 9], [2, 6]

# The prior for the yearly rate of visits to a doctor.
VISIT_PRIOR = VISIT_SHAPE, VISIT_RATE = 6, 3


# In these versions, another kind of interval has the same ends as the percentile interval.
@personal(versions=60, skip=[12, 38, 47, 48, 53])
def colony(draw: Draw) -> dict[str, Any]:
    """You have the records of {{ BIRDS }} Adélie penguins."""
    penguins = read_table("penguins.csv")
    species, sex, length = (penguins[c].to_numpy() for c in ("species", "sex", "flipper_length_mm"))
    is_adelie, is_sexed = species == "Adelie", (sex == "male") | (sex == "female")
    gaps = np.flatnonzero(is_adelie & ~is_sexed)  # everybody gets these, one of them unmeasured
    rows = draw.rows(np.flatnonzero(is_adelie & is_sexed), BIRDS - gaps.size)
    sexes = [length[rows[sex[rows] == each]] for each in ("female", "male")]
    errors = [y.std(ddof=1) / np.sqrt(y.size) for y in sexes]
    # The sexes differ clearly, but not by so much that their intervals part.
    draw.require(1.55 < (sexes[1].mean() - sexes[0].mean()) / sum(errors) < 1.95)
    female_draws, male_draws = (
        (y.mean() + error * draw.random.standard_t(y.size - 1, DRAWS)).round(3)
        for y, error in zip(sexes, errors, strict=True)
    )
    table = penguins.iloc[np.union1d(rows, gaps)].reset_index(drop=True)
    text = table.to_csv(index=False, na_rep="NA", float_format="%g", lineterminator="\n")
    return {"table": table, "csv": text, "male_draws": male_draws, "female_draws": female_draws}


@personal
def island(draw: Draw) -> dict[str, float]:
    """The posterior of mu has mean {{ mean }} mm and sd {{ sd }} mm. Sigma is {{ sigma }} mm."""
    return {
        "mean": draw.number(186, 198, step=0.5, default=191.5),
        "sd": draw.number(2.5, 4, step=0.5, default=3),
        "sigma": draw.number(5.5, 7.5, step=0.5, default=6.5),
    }


# In these versions, two of the mistakes give the same value.
@personal(versions=70, skip=[29, 57])
def patients(draw: Draw) -> dict[str, Any]:
    """You have {{ PEOPLE }} people. The clinic has budgeted for {{ budget }} visits a year each."""
    visits = draw.rows(read_table("doctor_visits.csv").visits.to_numpy(), PEOPLE)
    draw.require(2.5 < visits.mean() < 3.5 and visits.std() > 3 and (visits == 0).sum() >= 12)
    margin = draw.choice([-0.3, -0.2, 0.1, 0.2], default=0.2)
    return {"visits": visits, "budget": round(int(visits.sum()) * 10 // PEOPLE / 10 + margin, 1)}
