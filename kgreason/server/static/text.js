// The text with its labels. Offsets count code points, so the text is handled as an array of them.
// Tags are drawn by CSS and hold no text, so that a selection's length is an offset.

import { $, fill, h, pieces } from "./dom.js";
import { KINDS, unitName } from "./words.js";

const CONCEPTS = "Concepts";
const HARD_WRAP = /\r?\n(?<=.{50}[^\s.!?:] ?\r?\n)(?=\S)/g; // ends a long line in mid-sentence
const switchedOff = new Set();

const labelOf = (concept) => concept.entity_type ?? CONCEPTS;

export function drawText(graph, redrawn) {
  const concepts = graph.units.flatMap((unit) => unit.concepts).filter((c) => c.start !== null);
  const entityTypes = new Set(concepts.map((concept) => concept.entity_type).filter(Boolean));
  const labels = [
    ...Object.entries(KINDS),
    ["concept", CONCEPTS],
    ...[...entityTypes].sort().map((type) => ["entity", type]),
  ];
  const characters = [...graph.text.replace(HARD_WRAP, (wrap) => " ".repeat(wrap.length))];
  const draw = () => {
    const units = graph.units.filter(
      (unit) => unit.start !== null && !switchedOff.has(KINDS[unit.kind]),
    );
    const spans = [
      ...units.flatMap((unit) =>
        (unit.fragments.length ? unit.fragments : [[unit.start, unit.end]]).map(([start, end]) => ({
          start,
          end,
          unit,
        })),
      ),
      ...concepts.filter((concept) => !switchedOff.has(labelOf(concept))),
    ];
    fill($("#text"), [...pieces(characters, spans)].map(drawPiece));
    redrawn();
  };
  const toggle = ([style, name]) => {
    const onchange = ({ target }) => {
      switchedOff[target.checked ? "delete" : "add"](name);
      draw();
    };
    const box = h("input", { type: "checkbox", checked: !switchedOff.has(name), onchange });
    return h("label", { class: `switch ${style}` }, box, name);
  };
  fill($("#labels"), labels.map(toggle));
  draw();
}

function drawPiece({ start, end, text, over }) {
  const units = over.map((span) => span.unit).filter(Boolean);
  const concepts = over.filter((span) => !span.unit);
  const entity = concepts.find((concept) => concept.entity_type);
  let piece = text;
  if (concepts.length) {
    const title = concepts.map((concept) => concept.name).join(", ");
    const type = entity?.end === end && entity.entity_type;
    piece = h("span", { class: entity ? "entity" : "concept", title, "data-type": type }, text);
  }
  const unit = units.at(-1);
  if (!unit) return piece;
  return [
    units.filter((opened) => opened.start === start).map(tag),
    h("span", { class: `span ${unit.kind} ${unit.role}`, "data-unit": unit.id }, piece),
  ];
}

/** Not a button element, which the line could break after. */
function tag(unit) {
  return h("span", {
    class: `tag ${unit.kind}`,
    role: "button",
    tabindex: 0,
    "data-unit": unit.id,
    "aria-label": unitName(unit),
  });
}

/** The span of the text that the user has selected, if any. */
export function selectedSpan() {
  const selection = getSelection();
  if (selection.isCollapsed) return null;
  const range = selection.getRangeAt(0);
  if (!$("#text").contains(range.commonAncestorContainer)) return null;
  const before = new Range();
  before.setStart($("#text"), 0);
  before.setEnd(range.startContainer, range.startOffset);
  const start = [...before.toString()].length;
  return { start, end: start + [...range.toString()].length };
}

/** Where `words` stand in `text`, however it is wrapped: of several places, the one nearest `near`. */
export function findWords(text, words, near) {
  const escaped = words
    .trim()
    .split(/\s+/)
    .map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  let [best, start, counted] = [null, 0, 0];
  for (const match of text.matchAll(new RegExp(escaped.join("\\s+"), "g"))) {
    start += [...text.slice(counted, match.index)].length;
    counted = match.index;
    if (!best || Math.abs(start - near) < Math.abs(best.start - near)) {
      best = { start, end: start + [...match[0]].length };
    }
  }
  if (!best) throw new Error("Those words are not in the text. Give them as they stand there.");
  return best;
}
