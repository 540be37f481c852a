// A stack is the answers that one key marks: of one group, and all with the same mark so far.
// Stacks split but never merge, so no answer joins one that the TA is already marking.

export const score = ({ decision, auto }) => decision.score ?? auto;

export const waits = ([answer]) => score(answer) === null;

const state = ({ decision: { score, ticks, comment, reason } }) => [
  ticks.length ? ticks : score,
  comment,
  reason,
];

export class Stacks {
  all = [];
  #homes = new Map(); // from an answer's id to the number of its stack
  #made = 0;

  constructor(grouped) {
    this.grouped = grouped;
  }

  sort(answers) {
    const key = (answer) =>
      JSON.stringify([
        this.#homes.get(answer.id),
        this.grouped ? answer.group : answer.id,
        state(answer),
      ]);
    this.all = [...Map.groupBy(answers, key).values()];
    this.all.forEach((stack) => this.setApart(stack));
  }

  setApart(answers) {
    this.#made += 1;
    for (const { id } of answers) this.#homes.set(id, this.#made);
  }

  placeOf(id) {
    return this.all.findIndex((stack) => stack.some((answer) => answer.id === id));
  }
}

export const wordings = (stack) => [...Map.groupBy(stack, (answer) => answer.wording).values()];

// The places of the next few that are wanted, going round the end.
export function ahead(list, from, step, wanted, count = 1) {
  const found = [];
  for (let moved = 1; moved < list.length && found.length < count; moved++) {
    const place = (from + step * moved + list.length) % list.length;
    if (wanted(list[place])) found.push(place);
  }
  return found;
}
