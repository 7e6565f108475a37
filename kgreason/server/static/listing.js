// The stored documents, a page at a time.

import { download, request } from "./api.js";
import { $, fill, h, submitted } from "./dom.js";
import { working } from "./status.js";
import { documentAddress, fileName, shortened } from "./words.js";

const PAGE = 50;
const COLUMNS = ["Thesis", "Source", "Collection", "Units", "Links", "Corrected"];

export function prepareListing() {
  $("#training").onsubmit = submitted(({ format }) => download({ format, corrected: true }));
}

export const openListing = ({ offset = 0 }) =>
  working("Loading…", async () => {
    const response = await request("GET", "documents", { offset, limit: PAGE });
    const [rows, first] = [await response.json(), Number(offset)];
    const total = Number(response.headers.get("Kgreason-Total"));
    const turn = (text, to) => h("a", { href: `#documents?offset=${Math.max(to, 0)}` }, text);
    const head = h(
      "thead",
      {},
      h(
        "tr",
        {},
        COLUMNS.map((name) => h("th", {}, name)),
      ),
    );
    fill(
      $("#listing"),
      rows.length > 0 && h("table", {}, head, h("tbody", {}, rows.map(row))),
      h(
        "p",
        { class: "actions quiet" },
        rows.length
          ? `${first + 1} to ${first + rows.length} of ${total}`
          : "Nothing here yet. Analyse a text first.",
        first > 0 && turn("Newer", first - PAGE),
        first + PAGE < total && turn("Older", first + PAGE),
      ),
    );
  });

function row({ id, thesis, source, row_id, collection, units, inferences, versions }) {
  const cells = [
    h("a", { href: documentAddress(id) }, thesis ? shortened(thesis, 140) : id),
    [fileName(source), row_id].filter(Boolean).join(", "),
    collection,
    `${units}`,
    `${inferences}`,
    versions.corrections && "yes",
  ];
  return h(
    "tr",
    {},
    cells.map((cell) => h("td", {}, cell)),
  );
}
