// Search hits, grouped by their side, each in its context.

import { call } from "./api.js";
import { $, fill, h, pieces, submitted } from "./dom.js";
import { working } from "./status.js";
import { KINDS, documentAddress, fileName, shortened } from "./words.js";

const LIMIT = 30;
const GROUPS = [
  ["for", "+ For their thesis"],
  ["against", "− Against their thesis"],
  [null, "Taking no side"],
];

export function prepareSearch() {
  $("#query").onsubmit = submitted((values) => {
    const address = `#search?${new URLSearchParams(values)}`;
    if (location.hash === address) openSearch(values);
    else location.hash = address;
  });
}

export function openSearch(query) {
  for (const field of $("#query").querySelectorAll("[name]")) field.value = query[field.name] ?? "";
  fill($("#hits"));
  if (!query.q) return;
  const address = location.hash;
  working("Searching…", async () => {
    const hits = await call("GET", "search", { ...query, limit: LIMIT });
    if (location.hash !== address) return;
    const group = ([stance, title]) => {
      const items = hits.filter((hit) => hit.stance === stance).map(item);
      const heading = h("h2", {}, `${title} (${items.length})`);
      return (
        (stance || items.length > 0) &&
        h("section", { class: stance ?? "neither" }, heading, h("ol", {}, items))
      );
    };
    fill($("#hits"), hits.length ? GROUPS.map(group) : h("p", { class: "empty" }, "No hits."));
    return `Hits: ${hits.length}.`;
  });
}

function item(hit) {
  const own = { start: hit.span[0], end: hit.span[1] };
  const spans = [own, ...hit.highlights.map(([start, end]) => ({ start, end }))];
  const context = [...pieces([...hit.context], spans)].map(({ text, over }) => {
    const words = over.some((span) => span !== own) ? h("mark", {}, text) : text;
    return over.includes(own) ? h("strong", {}, words) : words;
  });
  const place = `${KINDS[hit.kind] ?? "Sentence"} in ${fileName(hit.source) ?? hit.document}`;
  const thesis =
    hit.thesis && hit.kind !== "major_claim" && `Thesis: ${shortened(hit.thesis, 120)}`;
  return h(
    "li",
    { class: "card" },
    h("p", { class: "context" }, context),
    h("p", { class: "quiet" }, thesis),
    h("a", { href: documentAddress(hit.document, hit.unit) }, place),
  );
}
