// Marks where one rendered answer differs from another, word by word.

import { h } from "./dom.js";

const MOST_WORDS = 1500;

function words(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const found = [];
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const formula = node.parentElement.closest("math");
    if (formula && found.at(-1)?.formula !== formula)
      found.push({ formula, text: formula.textContent });
    if (formula || node.parentElement.closest(".output")) continue; // outputs are equal in a group
    for (const { 0: text, index } of node.data.matchAll(/[\p{L}\p{N}_'’]+|\S/gu)) {
      found.push({ node, text, index });
    }
  }
  return found;
}

// Runs of {at, added, lost}, by the longest common subsequence.
function edits(old, own) {
  const common = Array.from({ length: old.length + 1 }, () => new Uint16Array(own.length + 1));
  for (let i = old.length - 1; i >= 0; i--) {
    for (let j = own.length - 1; j >= 0; j--) {
      const same = old[i].text === own[j].text;
      common[i][j] = same ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  const runs = [];
  for (let i = 0, j = 0, run; i < old.length || j < own.length;) {
    if (old[i]?.text === own[j]?.text) {
      [i, j, run] = [i + 1, j + 1, undefined];
      continue;
    }
    if (!run) runs.push((run = { at: j, added: [], lost: [] }));
    if (j === own.length || (i < old.length && common[i + 1][j] >= common[i][j + 1])) {
      run.lost.push(old[i++].text);
    } else run.added.push(own[j++]);
  }
  return runs;
}

function range({ formula, node, index, text }) {
  const made = new Range();
  if (formula) made.selectNode(formula);
  else {
    made.setStart(node, index);
    made.setEnd(node, index + text.length);
  }
  return made;
}

// Returns whether it found any difference.
export function highlight(first, other) {
  const [old, own] = [words(first), words(other)];
  if (!own.length || Math.max(old.length, own.length) > MOST_WORDS) return true;
  const runs = edits(old, own);
  // From the end, so that the earlier words stay where they are in their text nodes.
  for (const { at, added, lost } of runs.reverse()) {
    const spot = range(own[at] ?? own.at(-1));
    spot.collapse(at < own.length);
    const marks = added.reverse().map((word) => {
      const mark = h("ins");
      range(word).surroundContents(mark);
      return mark;
    });
    if (!lost.length) continue;
    const gone = h("del", {}, lost.join(" "));
    if (marks.length) marks.at(-1).before(gone);
    else spot.insertNode(gone);
  }
  return runs.length > 0;
}
