// Editing a question's rubric.

import { post } from "./api.js";
import { $, button, counted, field, h, number, say, showDialog, typedNumber } from "./dom.js";
import { editItem } from "./saving.js";

export function editRubric(view) {
  const rows = [...view.rubric.map(({ item }) => row(view, item)), row(view, null)];
  showDialog(
    "Rubric",
    h("p.soft", {}, "Enter saves a line. New points, or a removal, change the mark of everyone who has the item."),
    rows,
    h("p.small.soft", {}, `A mark is the sum of its items, kept from 0 to ${number(view.points)}. An item may be negative.`),
    h("p.problem", { role: "alert" }),
  );
  $("input", rows.at(-1)).focus();
}

function row(view, old) {
  const points = h("input", { name: "points", inputMode: "decimal", value: old ? number(old.points) : "" });
  const text = h("input", { name: "text", value: old?.text ?? "", autocomplete: "off" });
  const holders = view.answers.filter(({ decision }) => decision.ticks.includes(old?.id)).length;

  async function save(wanted) {
    const saved = await editItem(view.question.id, old, wanted, view.place);
    await view.refresh({ mine: true });
    if (!saved) return $("#dialog").close();
    if (holders) say(`${counted(holders, "answer")} marked again. Press u to undo.`);
    editRubric(view);
  }

  function onsubmit(event) {
    event.preventDefault();
    // What is shown is rounded, so points that were left alone are kept as they are.
    const worth = old && points.value === number(old.points) ? old.points : typedNumber(points.value);
    const most = number(view.points);
    if (!(Math.abs(worth) <= view.points)) $(".problem").textContent = `Give points from −${most} to ${most}.`;
    else if (!text.value.trim()) $(".problem").textContent = "Say what earns the item.";
    else save({ ...old, points: worth, text: text.value });
  }

  return h(
    "form.item",
    { onsubmit },
    field("Points", points),
    field(old ? `Given to ${counted(holders, "student")}` : "A new item", text),
    h("button", {}, old ? "Save" : "Add"),
    old && button("Remove", "", () => save({ ...old, removed: true })),
  );
}

// The key's rubric changed after this one was used or edited.
export function newerRubric(question) {
  if (!question.newer) return null;
  const keep = async () => {
    await post("rubric", { question: question.id });
    note.remove();
  };
  const note = h(
    "div.note.warn.small",
    {},
    h("strong", {}, "The key's rubric has changed"),
    h("p", {}, "This one is in use, so it stays. Edit it to take over what you want:"),
    h("ul", {}, question.newer.map(([points, text]) => h("li", {}, `${number(points)}: ${text}`))),
    button("Dismiss", "", keep),
  );
  return note;
}
