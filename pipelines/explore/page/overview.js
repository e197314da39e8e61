// The first panel. Like the others, it returns its `title`, its `content`, and what `highlight` takes.
const MOST_RANKED = 40;

const heading = (...children) => make("h2", { tabIndex: -1 }, children);
const section = (title, content) => content.length > 0 && [make("h3", {}, title), content];

function rankRow(entity) {
  const name = make("span", {}, entity.name, entity.isNew && badge("new", "new"));
  return linkTo(placeOf(entity), "row", dot(entity.type), name, small(count(entity.shownFacts, "fact")));
}

function news() {
  const found = facts.filter((fact) => fact.shown && fact.change === "new");
  const only = found.length > 0 && !controls.onlyNew.checked && button("Show only these", showOnlyNew);
  return [
    make("h3", {}, `New since version ${data.since}`),
    note(`${count(found.length, "new fact")}. `, only),
    shortened(found.slice(0, 500), 5, (fact) => linkTo(placeOf(fact), "row", statementWords(fact))),
  ];
}

function overviewPanel(warning = "") {
  const content = [
    warning && make("p", { className: "notice" }, warning),
    heading(data.title),
    note(data.note),
    note("Choose an entity for its profile, or a line for the sentences behind it. Drag to move, and scroll or pinch to zoom."),
    data.since !== null && news(),
    section("Entities with most facts", ranking.slice(0, MOST_RANKED).map(rankRow)),
    !facts.some(isShown) && hiddenNote("every fact"),
  ];
  return { title: "", content };
}
