// The lists that lead to the work: of assignments, and of one assignment's questions.

import { get, settings, withNames } from "./api.js";
import { $, counted, field, fill, h, link, showTrail } from "./dom.js";

const badge = (tone, text) => h(`span.badge.${tone}`, {}, text);

const row = (place, title, ...states) =>
  h("li", {}, h("a", { href: link(place) }, h("span", {}, title), h("span.states", {}, states)));

const section = (title, rows) =>
  rows.length > 0 && h("section", {}, h("h2", {}, title), h("ul.card.rows", {}, rows));

class List {
  #move(by) {
    const links = [...document.querySelectorAll(".rows a")];
    links.at((links.indexOf(document.activeElement) + by) % links.length)?.focus();
  }

  get keys() {
    return {
      ArrowDown: () => this.#move(1),
      ArrowUp: () => this.#move(-1),
      q: () => (location.hash = ""),
    };
  }

  draw(title, facts, ...sections) {
    const oninput = (event) => (settings.marker = event.target.value);
    const name = h("input", { name: "marker", value: settings.marker, maxLength: 80, oninput });
    const masthead = h(
      "div.heading.masthead",
      {},
      h("div", {}, title, h("p.soft", {}, facts)),
      field("Marking as", name),
    );
    fill($("#view"), h("div.sheet", {}, h("main", {}, masthead, sections)));
    ($(".rows a:has(.warn)") ?? $(".rows a"))?.focus();
  }
}

export class AssignmentsView extends List {
  async open() {
    this.assignments = await get("assignments");
  }

  mount() {
    showTrail();
    const rows = this.assignments.map(({ name, students, waiting, open_flags }) =>
      row(
        { assignment: name },
        name,
        h("span.small.soft", {}, counted(students, "student")),
        open_flags > 0 && badge("warn", `${open_flags} flagged`),
        waiting > 0 && badge("warn", `${waiting} to mark`),
        !open_flags && !waiting && badge("good", "Done"),
      ),
    );
    this.draw(h("h1", {}, "Review"), "Choose an assignment.", section("Graded", rows));
  }
}

export class OverviewView extends List {
  async open({ assignment }) {
    this.place = { assignment };
    this.facts = await get("overview", withNames(this.place));
  }

  mount() {
    const {
      place: { assignment },
      facts,
    } = this;
    showTrail([assignment]);
    const queue = (kind, title, all, open, tone) =>
      all > 0 &&
      row(
        { assignment, queue: kind },
        title,
        open ? badge(tone, `${open} to see`) : badge("good", "Done"),
      );
    const queues = [
      queue("flags", "Flagged", facts.flags, facts.open_flags, "warn"),
      queue("repairs", "Repaired", facts.repairs, facts.open_repairs, "plain"),
    ];
    const of = (written) =>
      facts.questions.filter((each) => each.written === written).map(questionRow);
    const untimed = `${counted(facts.untimed, "submission")} may be late. ${settings.named ? "" : "Press s to see whose."}`;
    this.draw(
      h("h1", { html: facts.title }),
      `${counted(facts.students, "student")}. Use ↑, ↓ and Enter.`,
      facts.untimed > 0 &&
        h(
          "div.note.warn",
          {},
          untimed,
          facts.lateness.map((html) => h("p.small", { html })),
        ),
      section("Notebooks that need a person", queues.filter(Boolean)),
      section("Written answers", of(true)),
      section("Automatic marks", of(false)),
    );
  }
}

function questionRow({
  id,
  notebook,
  number,
  title,
  written,
  waiting,
  blank,
  missed,
  unexplained,
  by_hand,
}) {
  const notes = written
    ? [blank && `${blank} blank`]
    : [
        `${missed} missed`,
        blank && `${blank} blank`,
        by_hand && `${by_hand} changed`,
        waiting && `${waiting} undecided`,
      ];
  return row(
    { question: id },
    [h("span.soft.which", {}, `${notebook} ${number}`.trim()), h("span", { html: title })],
    unexplained > 0 && badge("info", `${unexplained} with no known cause`),
    h("span.small.soft", {}, notes.filter(Boolean).join(", ")),
    written && (waiting ? badge("warn", `${waiting} to mark`) : badge("good", "Done")),
  );
}
