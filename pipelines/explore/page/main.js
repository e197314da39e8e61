// Joins the parts, and starts the page.
function panelAt(place) {
  const [entity, other, statement] = [entityById.get(place.entity), entityById.get(place.to), statementById.get(place.fact)];
  if ("corrections" in place) return correctionsPanel();
  if (statement) return evidencePanel(statement);
  if (entity && other && entity !== other) return connectionPanel(entity, other);
  if (entity && !place.to) return profilePanel(entity);
  return overviewPanel((place.entity || place.fact) && "What this address names is not on this page.");
}

function draw() {
  applyFilters();
  const panel = panelAt(placeNow());
  byId("panel").replaceChildren(make("div", {}, panel.content));
  Object.assign(byId("overview"), { href: addressOf(OVERVIEW), hidden: !panel.title });
  byId("corrections").href = addressOf({ corrections: "" });
  byId("corrections").replaceChildren(make("span", {}, "Corrections", corrections.size && badge("negated", figure(corrections.size))));
  document.title = [panel.title, data.title, "factmill"].filter(Boolean).join(" · ");
  highlight(panel);
}

function leavePlace() {
  if (!byId("overview").hidden) go(OVERVIEW);
}

// The arrow keys go from one link or button of the panel to the next.
function moveFocus(step) {
  const visible = stops().filter((stop) => stop.checkVisibility());
  visible[visible.indexOf(document.activeElement) + step]?.focus();
}

function onKey(event) {
  const { key, target } = event;
  const isTyping = target.matches("input[type=search], input[type=date]");
  const isTaken = event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || isTyping;
  if (isTaken || byId("filters").matches(":popover-open")) return;
  const arrows = { ArrowDown: () => moveFocus(1), ArrowUp: () => moveFocus(-1) };
  const keys = { "/": () => byId("search").querySelector("input").select(), Escape: leavePlace };
  const action = keys[key] ?? (byId("panel").contains(target) && arrows[key]);
  if (!action) return;
  event.preventDefault();
  action();
}

byId("title").textContent = data.title;
byId("search").append(picker("Search entities", (entity) => go(placeOf(entity))));
document.addEventListener("keydown", onKey);
connectFilters();
connectCorrections();
connectAddress();
connectPicture((item) => (item ? go(placeOf(item)) : leavePlace()));
layOut();
const centre = data.centre.find((id) => entityById.has(id));
if (centre && !location.hash) history.replaceState(null, "", `#entity=${centre}`);
arrive();
