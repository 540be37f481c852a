// One question across the class.

import { explain, get, settings, withNames } from "./api.js";
import { $, button, counted, field, fill, h, isTyping, link, number, say, showDialog, showTrail } from "./dom.js";
import { Marking } from "./marking.js";
import { showNotebook } from "./notebook.js";
import { Reading } from "./reading.js";
import { editRubric } from "./rubric.js";
import { absorb, hasEditedSince, mark, now, report, undo } from "./saving.js";
import { Stacks, ahead, score, wordings } from "./stacks.js";

const FETCHED_AHEAD = 3;
const MOST_LISTED = 40;
const MEANWHILE = "This changed while you were looking at it.";

const waits = ([answer]) => score(answer) === null;

export class QuestionView {
  answers = [];
  rubric = [];
  stacks = new Stacks(settings.grouped);
  at = 0;
  #heading = h("div.heading");
  #progress = h("div.progress.small.soft");
  #groups = h("nav.groups", { "aria-label": "Groups" });
  #grouping = button("Group", "g", () => this.toggleGrouping());

  async open({ question: id, answer }) {
    this.question = { id, ...(await get("question", { id })) };
    this.reading = new Reading(this.question, (part) => this.takeOut(part));
    this.marking = new Marking(this);
    await this.#load();
    const first = answer ? this.stacks.placeOf(answer) : this.question.written ? this.stacks.all.findIndex(waits) : 0;
    this.at = Math.max(first, 0);
  }

  get stack() {
    return this.stacks.all[this.at];
  }

  get place() {
    return { question: this.question.id, answer: this.stack?.[0].id ?? "" };
  }

  mount() {
    const { assignment, number: which, title, prompt, model, written } = this.question;
    showTrail([assignment, link({ assignment })], [`Question ${which}`]);
    if (!this.stack) return fill($("#view"), h("main", {}, "No answer is graded yet. Run bayes-ex grade."));
    const open = matchMedia("(min-width: 60rem)").matches;
    const part = (label, content) => h("details", { open }, h("summary.label", {}, label), content);
    const reference = h(
      "aside.reference",
      { "aria-label": "Question", tabIndex: 0 },
      h("h1", { html: title }),
      part("Prompt", h("div.prose.prompt", { html: prompt, tabIndex: 0 })),
      part(written ? "Model answer" : "Reference", h("div", { html: model })),
    );
    this.middle = h("section.answers", { "aria-label": "Answers", tabIndex: 0 }, this.#heading, this.reading.element);
    this.marking.element.append(this.#groups);
    const moves = h(
      "footer.moves",
      {},
      this.#progress,
      this.#grouping,
      button("Notebook", "b", () => this.notebook()),
      button("Undo", "u", undo),
      button("Back", "←", () => this.step(-1)),
      button("Next", "Space", () => this.next(1), { className: "primary" }),
    );
    fill($("#view"), h("div.desk", {}, reference, this.middle, this.marking.element), moves);
    this.show(this.at);
  }

  async #load() {
    const askedAt = now();
    const since = this.revision ?? "";
    const pile = await get("answers", withNames({ id: this.question.id, since }));
    report("feedback", pile.trouble);
    // What a TA is typing about stays as it is. If it has changed, the server refuses the mark.
    if (!pile.answers || askedAt < this.loadedAt || (isTyping() && !$("#dialog").open)) return false;
    const absorbed = pile.answers.map((row) => absorb(row, askedAt));
    const { rubric, points, ungraded } = pile;
    Object.assign(this, { rubric, points, ungraded, loadedAt: askedAt });
    this.revision = absorbed.some(({ stale }) => stale) ? "" : pile.revision;
    this.answers = absorbed.map(({ answer }) => answer);
    this.held = this.stack;
    this.stacks.sort(this.answers);
    return true;
  }

  // Takes in what others have done. After a change of its own, the page always asks afresh.
  async refresh({ mine = false, refused = false } = {}) {
    if (mine || refused) this.revision = "";
    const [rubric, since] = [JSON.stringify(this.rubric), this.loadedAt];
    if (!(await this.#load()) || !this.middle?.isConnected) return;
    const kept = this.held.filter((answer) => this.#looks(answer) === this.seen.get(answer.id));
    const place = this.stacks.placeOf((kept[0] ?? this.held[0]).id);
    if (!this.stacks.all.length) return this.mount();
    this.at = place < 0 ? 0 : place;
    const changed = kept.length < this.held.length || place < 0;
    const news = changed ? MEANWHILE : rubric !== JSON.stringify(this.rubric) && "Someone changed the rubric.";
    if (changed || this.stack.length !== this.held.length || !this.reading.ready) this.show(this.at);
    else this.redraw();
    if (!news || hasEditedSince(since)) return;
    this.doubt = news;
    say(news);
  }

  // A new price for a ticked item is no change to the answer or to what was decided.
  #looks({ wording, auto, decision: { score: given, ticks, comment, reason } }) {
    return JSON.stringify([wording, auto, ticks.length ? ticks : given, comment, reason]);
  }

  go({ answer }) {
    this.stacks.sort(this.answers);
    this.show(Math.max(this.stacks.placeOf(answer), 0));
  }

  show(at) {
    Object.assign(this, { at, doubt: "" });
    say("");
    this.reading.show(this.stack).then(
      (current) => current || (this.revision = ""),
      (error) => say(explain(error)),
    );
    this.redraw();
    this.middle.scrollTop = 0;
    scrollTo(0, 0);
    const { all } = this.stacks;
    const likely = [...ahead(all, at, 1, waits, FETCHED_AHEAD), at + 1, at + 2, at - 1];
    setTimeout(() => likely.forEach((place) => all[place] && this.reading.fetch(all[place]).catch(() => {})));
  }

  redraw() {
    const { stack, answers, question } = this;
    if (!stack) return;
    this.seen = new Map(stack.map((answer) => [answer.id, this.#looks(answer)]));
    const versions = wordings(stack).length;
    const plain = stack[0].status === "written";
    const alike = stack.length === 1 ? "" : versions === 1 ? ", identical" : `, ${versions} wordings`;
    const size = counted(stack.length, "student") + (plain ? alike : "");
    fill(
      this.#heading,
      plain ? h("h2", {}, size) : h("h2", { html: stack[0].heading }),
      h("span.small.soft.where", {}, !plain && `${size} · `, `${this.at + 1} of ${this.stacks.all.length}`),
    );
    const done = answers.filter((answer) => score(answer) !== null).length;
    const counts = `${done} of ${answers.length} marked` + (this.ungraded ? `; ${this.ungraded} more need bayes-ex grade` : "");
    const bar = h("progress", { max: answers.length, value: done, "aria-label": "Marked" });
    fill(this.#progress, question.written && bar, h("span", {}, counts));
    this.#grouping.setAttribute("aria-pressed", this.stacks.grouped);
    this.marking.draw();
    if (!question.written && this.stacks.grouped) this.#listGroups();
    else fill(this.#groups);
  }

  #listGroups() {
    const start = Math.max(0, this.at - MOST_LISTED + 5);
    const row = (stack, offset) =>
      h(
        "button",
        { type: "button", tabIndex: -1, "aria-current": start + offset === this.at, onclick: () => this.show(start + offset) },
        h("b", {}, number(stack.length)),
        h("span", { html: stack[0].heading }),
        h("span.soft", {}, waits(stack) ? "–" : number(score(stack[0]))),
      );
    fill(this.#groups, h("h3.label", {}, "Students, diagnosis and mark"), this.stacks.all.slice(start, start + MOST_LISTED).map(row));
  }

  // Returns whether the change was taken. A comment that has been typed is never thrown away.
  decide(change, { typed = false } = {}) {
    if (!typed && !this.#mayMark()) return false;
    const decision = { ...this.stack[0].decision, ...change };
    mark(this.stack, this.stack.map(() => decision), this.place);
    say("");
    this.redraw();
    return true;
  }

  #mayMark() {
    const { doubt, reading } = this;
    this.doubt = "";
    if (doubt) say(`${doubt} That key did nothing: look, then press it again.`);
    else if (!reading.ready) say("That key did nothing, since the answer had not loaded.");
    else if (reading.hasBeenRead()) return true;
    else {
      reading.readOn();
      say("That key did nothing: read every wording, then press it again.");
    }
    return false;
  }

  step(by) {
    if (this.stacks.all[this.at + by]) this.show(this.at + by);
    else say(by > 0 ? "This is the last. Press q for the list of questions." : "This is the first.");
  }

  next(by) {
    if (!this.question.written) return this.step(by);
    const [place] = ahead(this.stacks.all, this.at, by, waits);
    if (place !== undefined) return this.show(place);
    say(waits(this.stack) ? "Only this one is left." : "Every answer is marked. Press q for the list of questions.");
  }

  takeOut(part) {
    if (part.length === this.stack.length) return;
    this.stacks.setApart(part);
    this.go({ answer: part[0].id });
    say("Taken out of its group. The others come round again.");
  }

  toggleGrouping() {
    const { place } = this;
    this.stacks = new Stacks((settings.grouped = !settings.grouped));
    this.go(place);
  }

  notebook() {
    showNotebook(this.reading.part()[0].sheet, this.question.name);
  }

  find() {
    if (!settings.named) return say("Names are hidden. Press s to show them first.");
    const input = h("input", { name: "student", autocomplete: "off" });
    const found = h("div.found");
    const pick = (answer) => {
      $("#dialog").close();
      this.stacks.setApart([answer]);
      this.go({ answer: answer.id });
    };
    const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
    input.oninput = () => {
      const matches = this.answers.filter(({ student }) => fold(student).includes(fold(input.value.trim())));
      fill(found, matches.slice(0, 10).map((answer) => button(answer.student, "", () => pick(answer))));
    };
    const onsubmit = (event) => (event.preventDefault(), found.firstChild?.click());
    showDialog("Find a student", h("form", { onsubmit }, field("Name or id", input)), found);
    input.focus();
  }

  get keys() {
    const { marking, reading, question } = this;
    const leave = { q: () => (location.hash = link({ assignment: question.assignment })) };
    if (!this.stack) return leave;
    const digits = Array.from({ length: 9 }, (_, at) => [at + 1, () => marking.toggle(at)]);
    const writing = { r: () => editRubric(this), c: () => marking.comment.focus() };
    return {
      ...leave,
      ...Object.fromEntries(digits),
      ...(question.written && writing),
      0: () => marking.give(0),
      f: () => marking.giveAll(),
      m: () => marking.type(),
      Backspace: () => marking.unmark(),
      " ": () => this.next(1),
      n: () => this.next(1),
      p: () => this.next(-1),
      ArrowRight: () => this.step(1),
      ArrowLeft: () => this.step(-1),
      ArrowDown: () => this.#scroll(1),
      ArrowUp: () => this.#scroll(-1),
      w: () => reading.chooseNext(),
      x: () => this.takeOut(reading.part()),
      g: () => this.toggleGrouping(),
      b: () => this.notebook(),
      "/": () => this.find(),
    };
  }

  #scroll(by) {
    const panel = document.activeElement.closest(".prompt, .reference, .marking") ?? this.middle;
    (panel.scrollHeight > panel.clientHeight ? panel : window).scrollBy(0, by * 120);
  }

  scrolled() {
    this.reading.hasBeenRead();
  }
}
