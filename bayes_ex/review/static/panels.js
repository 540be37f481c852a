// The parts of a question's page that only show things.

import { counted, h, number } from "./dom.js";
import { score, waits, wordings } from "./stacks.js";

const MOST_LISTED = 40;

export function reference({ title, prompt, model, written }) {
  const open = matchMedia("(min-width: 60rem)").matches;
  const part = (label, content) => h("details", { open }, h("summary.label", {}, label), content);
  return h(
    "aside.reference",
    { "aria-label": "Question", tabIndex: 0 },
    h("h1", { html: title }),
    part("Prompt", h("div.prose.prompt", { html: prompt, tabIndex: 0 })),
    part(written ? "Model answer" : "Reference", h("div", { html: model })),
  );
}

export function heading(stacks, at) {
  const stack = stacks[at];
  const size = counted(stack.length, "student");
  const where = (text) => h("span.small.soft", {}, text, `${at + 1} of ${stacks.length}`);
  if (stack[0].status !== "written")
    return [h("h2", { html: stack[0].heading }), where(`${size} · `)];
  const versions = wordings(stack).length;
  const alike = versions > 1 ? `, ${versions} wordings` : stack.length > 1 && ", identical";
  return [h("h2", {}, size, alike), where("")];
}

export function progress({ answers, ungraded, question }) {
  const done = answers.filter((answer) => score(answer) !== null).length;
  const missing = ungraded > 0 && `; ${ungraded} more need bayes-ex grade`;
  return [
    question.written && h("progress", { max: answers.length, value: done, "aria-label": "Marked" }),
    h("span", {}, `${done} of ${answers.length} marked`, missing),
  ];
}

export function diagnoses(stacks, at, show) {
  const start = Math.max(0, at - MOST_LISTED + 5);
  const row = (stack, place) =>
    h(
      "button",
      { type: "button", tabIndex: -1, "aria-current": place === at, onclick: () => show(place) },
      h("b", {}, number(stack.length)),
      h("span", { html: stack[0].heading }),
      h("span.soft", {}, waits(stack) ? "–" : number(score(stack[0]))),
    );
  return [
    h("h3.label", {}, "Students, diagnosis and mark"),
    stacks.slice(start, start + MOST_LISTED).map((stack, offset) => row(stack, start + offset)),
  ];
}
