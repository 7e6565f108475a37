// Builds elements. Strings always become text nodes, never markup.

export const $ = (selector) => document.querySelector(selector);

export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element[name] = value;
    else if (value || value === 0) element.setAttribute(name, value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

export const options = (pairs, chosen) =>
  pairs.map(([value, text = value]) => h("option", { value, selected: value === chosen }, text));

/** A submit handler that is given the form's values, less the empty ones. */
export const submitted = (action) => (event) => {
  event.preventDefault();
  action(valuesOf(event.target));
};

export const valuesOf = (form) =>
  Object.fromEntries([...new FormData(form)].filter(([, value]) => value !== ""));

/** Cuts `characters` at every bound of `spans`, and gives each piece with the spans over it. */
export function* pieces(characters, spans) {
  const bounds = new Set([
    0,
    characters.length,
    ...spans.flatMap(({ start, end }) => [start, end]),
  ]);
  const waiting = spans.toSorted((a, b) => b.start - a.start || a.end - b.end);
  let [start, over] = [0, []];
  for (const end of [...bounds].sort((a, b) => a - b).slice(1)) {
    while (waiting.at(-1)?.start <= start) over.push(waiting.pop());
    over = over.filter((span) => span.end > start);
    yield { start, end, text: characters.slice(start, end).join(""), over: [...over] };
    start = end;
  }
}
