// An entity's panel: its attributes, its facts by relation, and what is only denied or uncertain.
const [FIRST_ROWS, FIRST_PERIODS, MOST_ALIASES] = [6, 3, 12];
const today = new Date().toLocaleDateString("sv"); // Sweden writes dates as ISO 8601 does.

const isOver = (fact) => fact.periods.length > 0 && !fact.periods.some((each) => holds(each, controls.day.value || today));
const currentFirst = (list) => list.toSorted((first, second) => isOver(first) - isOver(second));

function badgesOf(statement) {
  return [
    statement.change && badge("new", statement.change === "new" ? "new" : "more evidence"),
    statement.status === "uncertain" && badge("uncertain", "uncertain"),
    statement.isDenied && badge("negated", statement.status === "negated" ? "denied" : "also denied"),
    isOver(statement) && badge("", "not current"),
    isMarkedWrong(statement) && badge("negated", "marked wrong"),
  ];
}

function periodLines(fact, most = Infinity) {
  const periods = periodsOf(fact);
  const earlier = periods.length > most && `${figure(periods.length - most)} earlier`;
  return [earlier, ...periods.slice(-most).map((period) => period.text)]
    .map((text) => text && make("small", { className: "period" }, text));
}

function evidenceLink(fact) {
  const link = linkTo(placeOf(fact), "evidence", count(fact.documents, "document"));
  return Object.assign(link, { ariaLabel: `${inWords(fact)}: ${link.textContent}` });
}

// The other end of a fact, which leads to that entity, and beside it the way to the fact's sentences.
function factRow(fact, entity) {
  const other = otherEnd(fact, entity);
  const words = make("span", {}, entityLink(other, "name"), badgesOf(fact), periodLines(fact, FIRST_PERIODS));
  return make("div", { className: "row" }, dot(other.type), words, evidenceLink(fact));
}

// Each value leads to its sentences.
function attributeTable(described) {
  const value = (fact) => make(
    "span", { className: "value" },
    linkTo(placeOf(fact), "", fact.tail.name), badgesOf(fact), periodLines(fact, FIRST_PERIODS),
  );
  const rows = grouped(described, (fact) => fact.relation).map(([relation, group]) => [
    make("dt", {}, relation.label),
    make("dd", {}, shortened(currentFirst(group), FIRST_ROWS, value)),
  ]);
  return rows.length > 0 && make("dl", {}, rows);
}

function relationGroups(list, entity, titleOf) {
  return grouped(list, (fact) => fact.relation).map(([relation, group]) => [
    make("h4", {}, titleOf(relation), group.length > 1 && small(figure(group.length))),
    shortened(currentFirst(group), FIRST_ROWS, (fact) => factRow(fact, entity)),
  ]);
}

function doubtRow(doubt) {
  return [linkTo(placeOf(doubt), "row", statementWords(doubt)), quoteBlock(doubt.quotes[0])];
}

// A button that asks for a second entity, in the element `slot`.
function asking(text, question, slot, entity, onPick) {
  return button(text, () => {
    slot.replaceChildren(picker(question, onPick, entity));
    slot.querySelector("input").focus();
  });
}

function actions(entity) {
  const slot = make("div", {});
  const connect = (other) => go({ entity: entity.id, to: other.id });
  const buttons = [
    asking("Connect to…", "Find a chain to…", slot, entity, connect),
    asking("Same as…", "It is the same as…", slot, entity, (other) => markSame(entity, other)),
  ];
  return [make("p", { className: "actions" }, buttons), slot, sameNotices(entity)];
}

function profilePanel(entity) {
  const shown = entity.facts.filter(isShown);
  const describes = (fact) => fact.head === entity && fact.tail.isAttribute;
  const isOwn = (fact) => fact.head === entity || fact.relation.isSymmetric;
  const [own, others] = [shown.filter((fact) => isOwn(fact) && !describes(fact)), shown.filter((fact) => !isOwn(fact))];
  const aliases = entity.aliases.filter((alias) => alias !== entity.name);
  const [hidden, absent] = [entity.facts.length - shown.length, entity.degree - entity.facts.length];
  const content = [
    heading(entity.name),
    note(dot(entity.type), `${entity.type}, ${count(shown.length, "fact")}`, entity.isNew && badge("new", "new")),
    aliases.length && note(`Also called ${aliases.slice(0, MOST_ALIASES).join("; ")}`, aliases.length > MOST_ALIASES && " …"),
    actions(entity),
    hidden && hiddenNote(`${shown.length ? figure(hidden) : "all"} of its facts`),
    attributeTable(shown.filter(describes)),
    relationGroups(own, entity, (relation) => relation.label),
    relationGroups(others, entity, (relation) => `… ${relation.label} → ${abridged(entity.name)}`),
    section("Denied or uncertain", shortened(entity.doubts.filter(isShown), FIRST_ROWS, doubtRow)),
    absent > 0 && note(`The whole graph has ${figure(absent)} more. `, make("code", {}, "factmill show"), " lists them."),
  ];
  return { title: entity.name, content, leading: [entity], facts: shown };
}
