// The panel that says how two entities are connected.
const [MOST_CHAINS, FACTS_OF_A_STEP] = [3, 2];

function factsBetween(entity, next) {
  return entity.facts.filter((fact) => fact.shown && otherEnd(fact, entity) === next);
}

function stepBlock(between) {
  const fact = (each, index) => [
    linkTo(placeOf(each), "row", statementWords(each)),
    index === 0 && quoteBlock({ ...each.quotes[0], documents: each.quotes[0].documents.slice(0, 1) }),
  ];
  return make("div", { className: "step" }, between.slice(0, FACTS_OF_A_STEP).map(fact));
}

function chainBlock({ chain, steps }, index) {
  const stop = (entity, at) => make(
    "li", {}, make("strong", {}, dot(entity.type), entityLink(entity)), at < steps.length && stepBlock(steps[at]),
  );
  const through = chain.slice(1, -1).map((entity) => entity.name).join(", ");
  return [
    make("h4", {}, `${index + 1}. ${through ? `Through ${through}` : "Directly"}`, small(count(steps.length, "step"))),
    make("ol", { className: "chain" }, chain.map(stop)),
  ];
}

function connectionPanel(start, end) {
  const found = bestChains(start, end, MOST_CHAINS).map((chain) => (
    { chain, steps: chain.slice(1).map((next, at) => factsBetween(chain[at], next)) }
  ));
  const [slot, hidden] = [make("div", {}), facts.length - facts.filter(isShown).length];
  const another = asking("Connect to another…", "Find a chain to…", slot, start, (other) => go({ entity: start.id, to: other.id }));
  const content = [
    heading(entityLink(start), relationWords("and"), entityLink(end)),
    note(found.length ? `The best ${found.length > 1 ? `${found.length} chains` : "chain"}.` : "No chain of facts joins them.",
      " Chains pass no dates, numbers, titles or kinds, and avoid entities with many facts."),
    !data.isWhole && note("Only this page's facts were tried. ", make("code", {}, "factmill path"), " searches the whole graph."),
    make("p", { className: "actions" }, another), slot,
    hidden && hiddenNote(count(hidden, "fact")),
    found.map(chainBlock),
  ];
  const along = found.flatMap(({ steps }) => steps.flat());
  return { title: `${start.name} and ${end.name}`, content, leading: [start, end], facts: along };
}
