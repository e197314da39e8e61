// The filters. Their controls hold the state, which `applyFilters` turns into `shown` on every statement and entity.
const controls = {
  confidence: byId("confidence"),
  day: byId("day"),
  onlyNew: byId("only-new"),
  relations: addBoxes("relations", grouped(statements, (each) => each.relation).map(([{ id }]) => id), relationCaption),
  types: addBoxes("types", grouped(nodes, (node) => node.type).map(([type]) => type), (type) => [dot(type), type]),
};
const leastConfidence = statements.reduce((least, each) => Math.min(least, each.confidence), 100);
// The entities that have a fact left, those with most first.
let ranking = [];

function relationCaption(id) {
  return [relationById.get(id).label, small()];
}

function addBoxes(container, values, captionOf) {
  return values.map((value) => {
    const box = make("input", { type: "checkbox", checked: true, value });
    box.setAttribute("form", "filters");
    byId(container).append(make("label", {}, box, captionOf(value)));
    return box;
  });
}

const unticked = (boxes) => boxes.filter((box) => !box.checked).map((box) => box.value);

// The filters that are set, as pairs for the page's address.
function filterParameters() {
  const { confidence, day, onlyNew, relations, types } = controls;
  return [
    confidence.valueAsNumber > leastConfidence && ["confidence", decimal(confidence.value)],
    day.value && ["as-of", day.value],
    onlyNew.checked && ["only", "new"],
    ...unticked(relations).map((id) => ["without", id]),
    ...unticked(types).map((type) => ["without-type", type]),
  ].filter(Boolean);
}

function setFilters(parameters) {
  controls.confidence.value = Math.round(100 * parameters.get("confidence")) || 0;
  controls.day.valueAsNumber = Date.parse(parameters.get("as-of"));
  controls.onlyNew.checked = parameters.get("only") === "new" && data.since !== null;
  for (const box of controls.relations) box.checked = !parameters.getAll("without").includes(box.value);
  for (const box of controls.types) box.checked = !parameters.getAll("without-type").includes(box.value);
}

// A fact's periods and deeds, or those that hold on the chosen day.
function periodsOf(fact) {
  const day = controls.day.value;
  return day ? fact.periods.filter((period) => holds(period, day)) : fact.periods;
}

function applyFilters() {
  const [hiddenRelations, hiddenTypes] = [controls.relations, controls.types].map((boxes) => new Set(unticked(boxes)));
  const [threshold, onlyNew] = [controls.confidence.valueAsNumber, controls.onlyNew.checked];
  // What the other filters leave of each relation is counted beside its box, ticked or not.
  const left = new Map(data.relations.map(({ id }) => [id, 0]));
  for (const statement of statements) {
    const { head, relation, tail, confidence, periods, change, status } = statement;
    const hasTypes = !hiddenTypes.has(head.type) && !hiddenTypes.has(tail.type);
    const held = !periods.length || periodsOf(statement).length > 0;
    const passes = hasTypes && held && confidence >= threshold && (!onlyNew || change === "new");
    statement.shown = passes && !hiddenRelations.has(relation.id);
    if (passes && status === "asserted") left.set(relation.id, left.get(relation.id) + 1);
  }
  for (const entity of entities) entity.shownFacts = entity.facts.filter(isShown).length;
  for (const node of nodes) node.shown = node.shownFacts > 0;
  ranking = nodes.filter(isShown).sort(mostShownFirst);
  for (const box of controls.relations) box.parentNode.lastChild.textContent = figure(left.get(box.value));
  byId("threshold").value = `≥ ${decimal(threshold)}`;
  byId("filtered").hidden = !filterParameters().length;
  byId("filtered").firstChild.textContent = `${figure(facts.filter(isShown).length)} of ${count(facts.length, "fact")}`;
}

// A line that says what the filters keep from a panel.
function hiddenNote(text) {
  return make("p", { className: "notice" }, `The filters hide ${text}. `, button("Reset filters", resetFilters));
}

function resetFilters() {
  setFilters(new URLSearchParams());
  filtersChanged();
}

function showOnlyNew() {
  controls.onlyNew.checked = true;
  filtersChanged();
}

function filtersChanged() {
  recordFilters();
  refresh();
  follow(GLIDE);
}

function connectFilters() {
  const tickAll = (checked) => () => {
    for (const box of controls.relations) box.checked = checked;
    filtersChanged();
  };
  Object.assign(controls.confidence, { min: leastConfidence, disabled: leastConfidence === 100, oninput: refresh });
  byId("time").hidden = !facts.some(({ periods }) => periods.some((each) => each.begins || each.ends || each.former));
  byId("novelty").hidden = data.since === null;
  byId("novelty").lastChild.textContent = `Only what is new since version ${data.since}`;
  byId("all").onclick = tickAll(true);
  byId("none").onclick = tickAll(false);
  byId("reset").onclick = resetFilters;
  byId("filters").onsubmit = (event) => event.preventDefault();
  document.addEventListener("change", ({ target }) => target.form === byId("filters") && filtersChanged());
}
