// The page's address says what is open and how it is filtered, so Back, a reload and a link all lead to the same place.
//
// A place is one of { overview }, { entity }, { entity, to }, { fact } and { corrections }, whose values are ids.
const PLACE_NAMES = ["overview", "entity", "to", "fact", "corrections"];
const OVERVIEW = { overview: "" };
// One of them scrolls the panel, depending on the size of the screen.
const scrollers = [document.querySelector("main"), document.querySelector("aside")];

const parametersNow = () => new URLSearchParams(location.hash.slice(1));
const placeNow = () => Object.fromEntries([...parametersNow()].filter(([name]) => PLACE_NAMES.includes(name)));
const placeOf = (item) => (item.relation ? { fact: item.id } : { entity: item.id });
const linkTo = (place, className, ...children) => make("a", { href: addressOf(place), className }, children);
const entityLink = (entity, className = "") => linkTo(placeOf(entity), className, entity.name);

function addressOf(place) {
  return `#${new URLSearchParams([...Object.entries(place), ...filterParameters()])}`.replace(/=(?=&|$)/g, "");
}

const stops = () => [...byId("panel").querySelectorAll("a, button, summary, input")];

// How the reader has left the panel: what is unfolded, what has the focus, and how far it is scrolled.
function posture() {
  return {
    unfolded: [...byId("panel").querySelectorAll("details")].map((details) => details.open),
    focus: stops().indexOf(document.activeElement),
    scrolled: scrollers.map((scroller) => scroller.scrollTop),
  };
}

function resume({ unfolded, focus, scrolled }) {
  byId("panel").querySelectorAll("details").forEach((details, index) => (details.open = unfolded[index]));
  stops()[focus]?.focus({ preventScroll: true });
  scrollers.forEach((scroller, index) => (scroller.scrollTop = scrolled[index]));
}

const recordPosture = () => history.replaceState({ ...posture(), camera: cameraNow() }, "");
const recordFilters = () => history.replaceState(history.state, "", addressOf(placeNow()));

function visit(address) {
  if (address === location.hash) return aimAt(subject);
  recordPosture();
  history.pushState(null, "", address);
  arrive();
}

const go = (place) => visit(addressOf(place));

// Show what the address says, as it was left if it has been seen before.
function arrive() {
  const left = history.state;
  setFilters(parametersNow());
  draw();
  byId("panel").querySelector("h2").focus({ preventScroll: true });
  resume(left ?? { unfolded: [], focus: -1, scrolled: [0, 0] });
  aimAt(left ? () => left.camera : subject);
}

// Show the same place again, after a filter or a correction has changed.
function refresh() {
  const before = posture();
  draw();
  resume(before);
  const hasLostFocus = document.activeElement === document.body || !document.activeElement.checkVisibility();
  if (hasLostFocus) byId("panel").querySelector("h2").focus({ preventScroll: true });
}

function connectAddress() {
  history.scrollRestoration = "manual";
  addEventListener("popstate", arrive);
  addEventListener("beforeunload", recordPosture);
  document.addEventListener("click", (event) => {
    const link = event.target.closest('a[href^="#"]');
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    visit(link.getAttribute("href"));
  });
}
