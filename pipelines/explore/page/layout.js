// Where the dots lie. The same page in a window of the same shape always has the same layout.
const isSmall = nodes.length <= 200;
// A part of fewer entities than this is an island, if the graph is large and has a mainland.
const ISLAND = 6;

// Facts between the same two entities bend apart.
function bendLinks() {
  for (const [, bundle] of grouped(links, ({ head, tail }) => String([head.id, tail.id].sort()))) {
    bundle.forEach((link, index) => {
      const offset = (index - (bundle.length - 1) / 2) * Math.min(0.4, 2 / bundle.length);
      const bend = link.head === link.tail ? 0.6 + index / 4 : link.head.id < link.tail.id ? offset : -offset;
      Object.assign(link, { source: link.head, target: link.tail, bend, bundle: bundle.length });
    });
  }
}

// Real graphs have hundreds of islands. They keep to a narrow ring, and leave the middle to what is joined.
function findIslands() {
  for (const node of nodes) {
    if (node.partSize) continue;
    const part = new Set([node]);
    for (const member of part) {
      for (const fact of member.facts) if (!otherEnd(fact, member).isAttribute) part.add(otherEnd(fact, member));
    }
    for (const member of part) member.partSize = part.size;
  }
  nodes.sort((first, second) => second.partSize - first.partSize || second.degree - first.degree);
  const hasMainland = !isSmall && nodes[0].partSize >= 8 * ISLAND;
  for (const node of nodes) node.isIsland = hasMainland && node.partSize < ISLAND;
}

// Without a pull to the middle, parts that nothing joins would drift out of sight.
function pullToMiddle(alpha) {
  const shape = Math.sqrt(graph.width() / graph.height());
  for (const node of nodes) {
    const pull = alpha * (node.isIsland ? 0.045 : 0.06);
    node.vx -= (node.x * pull) / shape;
    node.vy -= node.y * pull * shape;
  }
}

// Up to a few thousand dots are laid out before they are drawn, so that nothing moves under the pointer.
function layOut() {
  bendLinks();
  findIslands();
  graph.d3Force("charge").strength((node) => (isSmall ? -260 : node.isIsland ? -25 : -170)).theta(isSmall ? 0.7 : 1.3);
  graph.d3Force("link").distance((link) => (isSmall ? 62 : 50) + 12 * Math.min(link.bundle, 4));
  graph.d3Force("middle", pullToMiddle)
    .d3AlphaDecay(isSmall ? 0.008 : 0.03).d3AlphaMin(0.01).cooldownTime(Infinity)
    .warmupTicks(nodes.length <= 2500 ? 600 : 15)
    .graphData({ nodes, links });
}
