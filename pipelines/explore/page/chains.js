// The best chains between two entities among the facts that the filters leave, by the rules of `explore/chains.py`.
const [USUAL_ROUNDS, MOST_ROUNDS] = [3, 10];

const tollOf = (entity) => 10 + Math.floor(Math.sqrt(100 * entity.degree));

// The cheapest ways from one entity. Each is a list of entities, with the `cost` of those between its ends.
class Search {
  constructor(origin, goal) {
    this.ways = new Map([[origin, { cost: 0, chain: [origin] }]]);
    this.mayPass = (entity) => !entity.isAttribute && entity !== origin && entity !== goal;
    this.fresh = new Set([origin]);
  }

  // Go on from the entities whose ways have just improved, and return whether any others then have.
  step() {
    const from = [...this.fresh].map((entity) => [entity, this.ways.get(entity)]);
    this.fresh.clear();
    for (const [entity, way] of from) {
      const cost = way.cost + (this.mayPass(entity) ? tollOf(entity) : 0);
      for (const next of entity.facts.filter(isShown).map((fact) => otherEnd(fact, entity))) {
        if (cost >= (this.ways.get(next)?.cost ?? Infinity)) continue;
        this.ways.set(next, { cost, chain: [...way.chain, next] });
        if (this.mayPass(next)) this.fresh.add(next);
      }
    }
    return this.fresh.size > 0;
  }
}

function bestChains(start, end, most) {
  const [forward, backward] = [new Search(start, end), new Search(end, start)];
  let met = [];
  for (let round = 1; round <= MOST_ROUNDS; round++) {
    const bothGoOn = forward.step() & backward.step();
    met = [...forward.ways.keys()].filter((each) => backward.ways.has(each) && (each === end || forward.mayPass(each)));
    if (met.length ? round >= USUAL_ROUNDS : !bothGoOn) break;
  }
  const candidates = met.map((middle) => {
    const [first, second] = [forward.ways.get(middle), backward.ways.get(middle)];
    const cost = first.cost + (middle === end ? 0 : tollOf(middle)) + second.cost;
    return { cost, chain: [...first.chain, ...second.chain.toReversed().slice(1)] };
  });
  const found = [];
  for (const { chain } of candidates.sort((first, second) => first.cost - second.cost)) {
    const isDetour = found.some((earlier) => earlier.length > 2 && earlier.every((each) => chain.includes(each)));
    if (found.length < most && new Set(chain).size === chain.length && !isDetour) found.push(chain);
  }
  return found;
}
