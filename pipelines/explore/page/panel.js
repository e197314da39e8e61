// The search, the filters and the side panel. Text from documents only ever becomes text nodes.
const byId = (id) => document.getElementById(id);
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const hidden = { relations: new Set(), types: new Set() };
const MOST_ROWS = 40;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter(Boolean));
  return element;
}

const dot = (type) => make("span", { className: "dot", style: `background: ${colourOf(type)}` });
const relation = (text) => make("span", { className: "relation" }, text);
const row = (item, ...children) => make("button", { className: "row", onclick: () => select(item, true) }, ...children);
const nodeRow = (node) => row(node, dot(node.type), node.name, make("small", {}, count(node.degree, "fact")));

function showPanel(...children) {
  byId("panel").replaceChildren(make("div", {}, ...children));
  byId("panel").scrollTop = 0;
}

function showStart() {
  showPanel(
    make("p", {}, "Click an edge to read the sentences behind it, or an entity to list its facts. Scroll to zoom, and drag to move."),
    make("h3", {}, "Most important entities"),
    nodes.filter((node) => node.shown).slice(0, MOST_ROWS).map(nodeRow),
  );
}

function showNode(node) {
  const aliases = node.aliases.filter((alias) => alias !== node.name);
  const facts = node.links.filter((link) => link.shown).sort((a, b) => b.weight - a.weight || b.confidence - a.confidence);
  const factRow = (link, ...words) => row(
    link, make("span", {}, ...words),
    make("small", { className: link.denied ? "warning" : "" }, `${link.denied ? "denied, " : ""}weight ${link.weight}`),
  );
  const own = facts.filter((link) => link.source === node).map((link) => factRow(link, relation(link.label), " ", link.target.name));
  const others = facts.filter((link) => link.source !== node).map((link) => factRow(link, link.source.name, " ", relation(`${link.label} →`)));
  showPanel(
    make("h2", {}, node.name),
    make("p", {}, dot(node.type), `${node.type}, ${count(node.degree, "fact")}`, facts.length < node.degree && ` (${facts.length} shown)`),
    aliases.length && make("p", {}, `Also called ${aliases.slice(0, MOST_ROWS).join("; ")}`),
    own.length && make("h3", {}, "Facts"), own,
    others.length && make("h3", {}, "Facts that point to it"), others,
  );
}

function showLink(link) {
  const end = (node, className) => make("button", { className, onclick: () => select(node, true) }, node.name);
  const quote = ({ status, confidence, parts, documents, more }) => make(
    "blockquote", { className: status },
    parts.length ? parts.map(([text, role]) => (role ? make("mark", { className: role }, text) : text)) : "(no sentence)",
    make("small", {}, documents.map(({ id, title, date }) => (title ? `${title} (${id})` : id) + (date ? `, ${date}` : "")).join("; "), more && " and more", ` · ${confidence.toFixed(2)}`),
  );
  const section = (status, heading) => {
    const quotes = link.quotes.filter((each) => each.status === status);
    const part = status === "asserted" && quotes.length < link.weight ? ` (the best ${quotes.length})` : "";
    return quotes.length ? [make("h3", {}, heading + part), ...quotes.map(quote)] : [];
  };
  showPanel(
    make("h2", {}, end(link.source, "head"), relation(`↓ ${link.label}`), end(link.target, "tail")),
    make("p", {}, `Weight ${link.weight}, ${count(link.documents, "document")}, confidence ${link.confidence.toFixed(2)}`),
    link.periods.map((period) => make("p", {}, period)),
    section("asserted", "Stated in"), section("negated", "Denied in"), section("uncertain", "Uncertain in"),
  );
}

// Select a node, a link or nothing, and if asked move the view to it.
function select(item, move = false) {
  const near = !item ? [] : item.quotes ? [item] : item.links.filter((link) => link.shown);
  const ends = [...new Set(near.flatMap((link) => [link.source, link.target]))];
  Object.assign(scene, { selected: item, focus: item && new Set([item, ...near, ...ends]) });
  (!item ? showStart : item.quotes ? showLink : showNode)(item);
  if (move) {
    scene.following = false;
    fit(ends, 400);
  }
  redraw();
}

function search() {
  const query = folded(byId("search").value.trim());
  if (!query) return select(scene.selected);
  const keysOf = (node) => (node.keys ??= node.aliases.map(folded));
  const found = nodes.filter((node) => keysOf(node).some((key) => query.split(/\s+/).every((word) => key.includes(word))));
  found.sort((a, b) => b.keys.includes(query) - a.keys.includes(query));
  showPanel(
    make("h3", {}, `${found.length.toLocaleString("en")} found`),
    found.slice(0, MOST_ROWS).map(nodeRow),
    !found.length && make("p", {}, "No entity on this page has that name. `factmill show NAME` searches the whole graph."),
  );
}

function filter() {
  const threshold = Number(byId("confidence").value);
  for (const link of links) {
    const typesShown = !hidden.types.has(link.source.type) && !hidden.types.has(link.target.type);
    link.shown = typesShown && link.confidence >= threshold && !hidden.relations.has(link.label);
  }
  for (const node of nodes) node.shown = node.links.some((link) => link.shown);
  const [shown, total] = [links.filter((link) => link.shown).length, byId("relation-list").children.length];
  byId("threshold").value = `≥ ${threshold.toFixed(2)}`;
  byId("relations").firstElementChild.textContent = `Relations: ${hidden.relations.size ? `${total - hidden.relations.size} of ${total}` : "all"}`;
  byId("filtered").textContent = shown < links.length ? `The filters leave ${count(shown, "fact")}.` : "";
  select(scene.selected?.shown ? scene.selected : null);
}

function tally(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}

function addFilters() {
  const boxes = tally(links.map((link) => link.label)).map(([label, number]) => {
    const box = make("input", { type: "checkbox", checked: true, value: label, onchange: () => tick() });
    byId("relation-list").append(make("label", {}, box, label, make("small", {}, number.toLocaleString("en"))));
    return box;
  });
  function tick(all) {
    for (const box of boxes) box.checked = all ?? box.checked;
    hidden.relations = new Set(boxes.filter((box) => !box.checked).map((box) => box.value));
    filter();
  }
  byId("all").onclick = () => tick(true);
  byId("none").onclick = () => tick(false);
  for (const [type] of tally(nodes.map((node) => node.type))) {
    const button = make("button", { title: "Hide or show this type" }, dot(type), type);
    button.setAttribute("aria-pressed", true);
    button.onclick = () => {
      button.setAttribute("aria-pressed", hidden.types.delete(type) || !hidden.types.add(type));
      filter();
    };
    byId("types").append(button);
  }
  const least = Math.floor(100 * Math.min(...links.map((link) => link.confidence))) / 100;
  Object.assign(byId("confidence"), { min: least, value: least, disabled: least === 1, oninput: filter });
}

function addControls() {
  let pressed = null;
  const listen = (type, listener) => canvas.addEventListener(type, listener, { capture: true, passive: true });
  listen("wheel", () => (scene.following = false));
  listen("pointerdown", (event) => {
    [pressed, scene.following, byId("relations").open] = [event, false, false];
  });
  listen("pointerup", (event) => {
    if (pressed && Math.hypot(event.x - pressed.x, event.y - pressed.y) < 5) select(itemAt(event));
  });
  listen("pointermove", (event) => {
    const item = event.buttons ? null : itemAt(event);
    canvas.style.cursor = item ? "pointer" : "";
    canvas.title = !item ? "" : item.name ?? [item.source.name, item.label, item.target.name].join(" → ");
  });
  byId("fit").onclick = () => fitAll(400);
  byId("search").oninput = search;
  document.onkeydown = ({ key, target }) => {
    if (key === "Enter" && target === byId("search")) byId("panel").querySelector(".row")?.click();
    if (key === "Escape") select(null);
    if (key === "/" && target !== byId("search")) {
      byId("search").select();
      return false;
    }
  };
}

document.title = `${data.title} · factmill`;
byId("title").textContent = data.title;
byId("note").textContent = data.note;
scene.selected = nodes[data.centre[0]] ?? null;
addFilters();
addControls();
filter();
