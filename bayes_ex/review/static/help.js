// The list of keys.

import { h, kbd, showDialog } from "./dom.js";

const KEYS = {
  Marking: [
    ["1 … 9", "Tick or untick a rubric item"],
    ["0 f", "No marks, or full marks"],
    ["m", "Type a mark"],
    ["⌫", "Take the mark away"],
    ["c", "Comment. ↓ picks an earlier one, and Enter saves"],
    ["r", "Edit the rubric"],
    ["d", "Settle a flag or a repair"],
    ["u", "Undo"],
  ],
  Moving: [
    ["Space n", "The next that waits"],
    ["p", "The one before that waits"],
    ["← →", "The one before, or the next"],
    ["b", "The whole notebook"],
    ["a", "A change that was not saved"],
    ["q", "The list of questions"],
  ],
  "Groups and names": [
    ["w", "Choose the next wording"],
    ["x", "Take it out of the group"],
    ["g", "Group the answers, or not"],
    ["s", "Show or hide names"],
    ["/", "Find a student"],
  ],
};

export function showKeys() {
  const pair = ([keys, meaning]) => [
    h(
      "dt",
      {},
      keys.split(" ").map((key) => [key === "…" ? key : kbd(key), " "]),
    ),
    h("dd", {}, meaning),
  ];
  const part = ([title, keys]) =>
    h("div", {}, h("h3.label", {}, title), h("dl.facts", {}, keys.map(pair)));
  showDialog("Keys", h("div.columns", {}, Object.entries(KEYS).map(part)));
}
