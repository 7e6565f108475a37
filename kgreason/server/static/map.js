// The server's argument map, made operable.

import { $, fill, h } from "./dom.js";
import { linkName, unitName } from "./words.js";

const SMALLEST_FIT = 0.6; // a map that would be smaller is scrolled instead
const SCROLLBAR = 18;
let scale = null; // none: fit the pane

export function prepareMap() {
  const zoom = (factor) => () => {
    scale = factor && Math.min(Math.max(currentScale() * factor, 0.05), 4);
    resize();
  };
  $("#zoom-in").onclick = zoom(1.25);
  $("#zoom-out").onclick = zoom(0.8);
  $("#zoom-fit").onclick = zoom(null);
  new ResizeObserver(resize).observe($("#map-pane"));
}

export function drawMap(graph, isNew) {
  if (!graph.units.length) {
    fill(
      $("#map"),
      h("p", { class: "empty" }, "No argument found. Select words in the text to mark one."),
    );
    return;
  }
  const svg = new DOMParser().parseFromString(graph.map, "image/svg+xml").documentElement;
  const names = new Map([
    ...graph.units.map((unit) => [unit.id, `${unitName(unit)}: ${unit.text}`]),
    ...graph.inferences.map((link) => [link.id, `Link ${link.id}: ${linkName(link)}`]),
  ]);
  svg.setAttribute("role", "group");
  for (const group of svg.querySelectorAll("[data-unit], [data-inference]")) {
    group.setAttribute("tabindex", 0);
    group.setAttribute("role", "button");
    group.setAttribute(
      "aria-label",
      names.get(group.getAttribute("data-unit") ?? group.getAttribute("data-inference")),
    );
  }
  const { scrollLeft, scrollTop } = $("#map");
  fill($("#map"), svg);
  if (isNew) scale = null;
  resize();
  $("#map").scrollTo(isNew ? 0 : scrollLeft, isNew ? 0 : scrollTop);
}

function currentScale() {
  const [pane, box] = [$("#map"), $("#map svg")?.viewBox.baseVal];
  if (scale || !box) return scale ?? 1;
  return Math.min(Math.max((pane.offsetWidth - SCROLLBAR) / box.width, SMALLEST_FIT), 1);
}

function resize() {
  const svg = $("#map svg");
  for (const side of svg ? ["width", "height"] : []) {
    svg.setAttribute(side, svg.viewBox.baseVal[side] * currentScale());
  }
}
