// A box in which one types a name and picks an entity, with the pointer or with the arrow keys and Enter.
const MOST_OPTIONS = 30;
let pickers = 0;

function picker(label, onPick, except = null) {
  const list = make("div", { id: `options-${++pickers}`, className: "options", role: "listbox", tabIndex: -1 });
  const input = make("input", { type: "search", role: "combobox", placeholder: label, ariaLabel: label });
  Object.assign(input, { autocomplete: "off", spellcheck: false }).setAttribute("aria-controls", list.id);
  let [options, active] = [[], 0];

  function option({ entity, alias = entity.name }, index) {
    const name = make("span", {}, entity.name, alias !== entity.name && small(` (${alias})`));
    const facts = entity.shownFacts || !entity.facts.length ? count(entity.shownFacts, "fact") : "filtered out";
    const properties = { id: `${list.id}-${index}`, className: "row", role: "option", onclick: () => pick(entity) };
    return make("div", properties, dot(entity.type), name, small(`${entity.type}, ${facts}`));
  }

  function open() {
    if (!input.value.trim()) return close();
    const { found, areNear } = findEntities(input.value);
    options = found.filter(({ entity }) => entity !== except).slice(0, MOST_OPTIONS).map(option);
    const elsewhere = !data.isWhole && [" ", make("code", {}, "factmill show"), " searches the whole graph."];
    const none = !options.length && note("No entity on this page has that name.", elsewhere);
    list.replaceChildren(make("div", {}, none || (areNear && note("Did you mean")), options));
    [list.hidden, input.ariaExpanded] = [false, true];
    activate(0);
  }

  function close() {
    [options, list.hidden, input.ariaExpanded] = [[], true, false];
    activate(0);
  }

  function activate(index) {
    active = options.length && (index + options.length) % options.length;
    options.forEach((each, at) => (each.ariaSelected = at === active));
    options[active]?.scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", options[active]?.id ?? "");
  }

  function pick(entity) {
    input.value = "";
    close();
    onPick(entity);
  }

  input.onkeydown = (event) => {
    const actions = {
      ArrowDown: () => activate(active + 1),
      ArrowUp: () => activate(active - 1),
      Enter: () => options[active]?.click(),
      Escape: close,
    };
    if (list.hidden || event.isComposing || !actions[event.key]) return;
    event.preventDefault();
    actions[event.key]();
  };
  Object.assign(input, { oninput: open, onfocus: open, onblur: close });
  list.onmousedown = (event) => event.preventDefault(); // The box keeps the focus, or the list would close.
  close();
  return make("div", { className: "picker" }, input, list);
}
