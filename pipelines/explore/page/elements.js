// Small parts of the page. Text from documents only ever becomes text nodes.
const byId = (id) => document.getElementById(id);
const figure = (number) => number.toLocaleString("en");
const count = (number, noun) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;
const decimal = (percent) => (percent / 100).toFixed(2);

// Children may be nested in lists, and those that are false, 0 or empty are left out.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

const small = (...children) => make("small", {}, children);
const note = (...children) => make("p", { className: "note" }, children);
const badge = (className, text) => make("span", { className: `badge ${className}` }, text);
const button = (text, onclick) => make("button", { type: "button", onclick }, text);
const dot = (type) => make("span", { className: "dot", style: `background: ${colourOf(type)}` });

// The first `most` items, and the others behind a line that unfolds them.
function shortened(items, most, draw) {
  if (items.length <= most + 1) return items.map(draw);
  const summary = make("summary", {}, `${figure(items.length - most)} more`);
  return [items.slice(0, most).map(draw), make("details", {}, summary, items.slice(most).map(draw))];
}

// The items by their key, as pairs, the largest group first.
function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(keyOf(item))) groups.set(keyOf(item), []);
    groups.get(keyOf(item)).push(item);
  }
  return [...groups].sort(([, first], [, second]) => second.length - first.length);
}

const COLOURS = new Map(Object.entries({
  Person: "#e4702e", Organization: "#2f72d6", Place: "#2e9e68", Building: "#9a6b43", Event: "#d6456f",
  Product: "#19a3b8", Work: "#8b5cd0", Award: "#b8338f", Other: "#d9ad26",
  Date: "#a7b0bc", Number: "#a7b0bc", Quantity: "#a7b0bc", Money: "#a7b0bc", Title: "#a7b0bc", Kind: "#a7b0bc",
}));

function colourOf(type) {
  if (!COLOURS.has(type)) COLOURS.set(type, `hsl(${(COLOURS.size * 137) % 360} 55% 48%)`);
  return COLOURS.get(type);
}
