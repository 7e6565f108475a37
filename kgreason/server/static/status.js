// What the page is doing, and what went wrong.

import { $, fill, h } from "./dom.js";

let running = 0;

export function say(message) {
  $("#status").textContent = message;
}

export function complain(message) {
  const dismiss = h("button", { class: "small", onclick: () => fill($("#problems")) }, "Dismiss");
  $("#problems").append(h("p", {}, h("span", {}, message), !$("#problems button") && dismiss));
}

/** Runs `action` with `message` on show. What it returns is shown next. */
export async function working(message, action) {
  if (running++ === 0) fill($("#problems"));
  document.body.classList.add("busy");
  say(message);
  try {
    say((await action()) ?? "");
  } catch (error) {
    say("");
    complain(error.message);
  } finally {
    document.body.classList.toggle("busy", --running > 0);
  }
}
