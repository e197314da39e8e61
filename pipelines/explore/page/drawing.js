// The graph on its canvas. Nodes come most important first, which is the order in which labels claim their room.
const data = JSON.parse(document.getElementById("data").textContent);
const { nodes, links } = data;

const COLOURS = new Map(Object.entries({
  Person: "#e4702e", Organization: "#2f72d6", Place: "#2e9e68", Building: "#9a6b43", Event: "#d6456f",
  Product: "#19a3b8", Work: "#8b5cd0", Date: "#a7b0bc", Number: "#b9b48a", Quantity: "#b9b48a", Other: "#d9ad26",
  Title: "#c9a3c4", Kind: "#93bfb6", Award: "#b8338f", Money: "#7f9a1f",
}));
const FONT = "Inter, system-ui, sans-serif";
const isSmall = links.length <= 400;
const BACKGROUND = "#fafbfc";
const MOST_LABELS = { nodes: 110, links: 200, discs: 120 };

// What is selected: `focus` holds the nodes and links that stay bright, and is null while nothing is.
const scene = { selected: null, focus: null, following: true, zoom: 1, labels: [] };
const widths = new Map();
const isBright = (item) => !scene.focus || scene.focus.has(item);

function colourOf(type) {
  if (!COLOURS.has(type)) COLOURS.set(type, `hsl(${(COLOURS.size * 137) % 360} 55% 48%)`);
  return COLOURS.get(type);
}

function prepare() {
  const least = Math.sqrt(nodes.at(-1).importance);
  nodes.forEach((node, id) => {
    const radius = 3.5 + (13 * (Math.sqrt(node.importance) - least)) / Math.max(1 - least, 0.5);
    Object.assign(node, { id, radius, links: [], colour: colourOf(node.type), shown: true });
  });
  const bundles = new Map();
  for (const link of links) {
    const pair = String([link.source, link.target].sort());
    bundles.set(pair, [...(bundles.get(pair) ?? []), link]);
    Object.assign(link, { source: nodes[link.source], target: nodes[link.target], shown: true });
    link.denied = link.quotes.some((quote) => quote.status === "negated");
    link.width = Math.min(1 + Math.round(Math.log2(link.weight) * 2) * 0.6, 7);
    for (const node of new Set([link.source, link.target])) node.links.push(link);
  }
  // Facts between the same two entities bend apart.
  for (const bundle of bundles.values()) {
    bundle.forEach((link, index) => {
      const side = Math.sign(link.target.id - link.source.id);
      link.bend = side ? side * (index - (bundle.length - 1) / 2) * Math.min(0.5, 2 / bundle.length) : 0.6 + index / 4;
      link.bundle = bundle.length;
    });
  }
}

// A point along a link, from 0 at its head to 1 at its tail, on the curve that the library draws.
function along({ source, target, bend }, t) {
  if (source === target) return { x: source.x + bend * 26, y: source.y - bend * 26 };
  const [dx, dy, out] = [target.x - source.x, target.y - source.y, 2 * t * (1 - t) * bend];
  return { x: source.x + dx * t + dy * out, y: source.y + dy * t - dx * out };
}

// Zooming in moves nodes apart more than it enlarges them.
const radiusOf = (node, zoom) => node.radius / Math.sqrt(zoom);

function linkColour(link) {
  if (link === scene.selected) return "#1d2530";
  if (!isBright(link)) return scene.selected?.quotes && isSmall ? "#c9cfd8" : "#e6e9ee";
  return link.denied ? "#e06666" : scene.focus ? "#7d8999" : isSmall ? "#b4bcc8" : "#c3cad4";
}

function drawNode(node, context, zoom) {
  context.beginPath();
  context.arc(node.x, node.y, radiusOf(node, zoom), 0, 2 * Math.PI);
  if (!isBright(node)) {
    Object.assign(context, { fillStyle: BACKGROUND }).fill();
    context.globalAlpha = scene.selected.quotes ? 0.7 : 0.3;
  }
  context.fillStyle = node.colour;
  context.fill();
  context.globalAlpha = 1;
  if (node === scene.selected) {
    Object.assign(context, { strokeStyle: "#1d2530", lineWidth: 2 / zoom }).stroke();
  }
}

function drawArrow(link, context, zoom, length) {
  const t = 1 - (radiusOf(link.target, zoom) + 1 / zoom) / (length * Math.hypot(1, 2 * link.bend));
  const [tip, back, size] = [along(link, t), along(link, t - 0.05), (6 + link.width * 1.5) / zoom];
  const angle = Math.atan2(back.y - tip.y, back.x - tip.x);
  context.beginPath();
  context.moveTo(tip.x, tip.y);
  for (const turn of [-0.42, 0.42]) {
    context.lineTo(tip.x + size * Math.cos(angle + turn), tip.y + size * Math.sin(angle + turn));
  }
  context.fillStyle = linkColour(link);
  context.fill();
}

// Write as many labels as fit without overlap, and remember where, so that they can be clicked.
function drawLabels(context, zoom) {
  const [corner, far] = [graph.screen2GraphCoords(0, 0), graph.screen2GraphCoords(graph.width(), graph.height())];
  const inView = ({ x, y }) => x > corner.x && x < far.x && y > corner.y && y < far.y;
  const labels = (scene.labels = []);
  const seenNodes = nodes.filter((node) => node.shown && inView(node));
  const discs = seenNodes.slice(0, seenNodes.length > MOST_LABELS.discs ? 30 : undefined)
    .map((node) => ({ x: node.x, y: node.y, w: 0.8 * radiusOf(node, zoom), h: 0.8 * radiusOf(node, zoom) }));

  function claim(item, text, { x, y }, size, weight, colour) {
    const font = `${weight} ${size}px ${FONT}`;
    if (!widths.has(font + text)) widths.set(font + text, Object.assign(context, { font }).measureText(text).width);
    const [w, h] = [(widths.get(font + text) + 4) / 2 / zoom, (size + 2) / 2 / zoom];
    const covers = (other) => Math.abs(other.x - x) < other.w + w && Math.abs(other.y - y) < other.h + h;
    if (labels.some(covers) || (!scene.focus?.has(item) && discs.some(covers))) return 0;
    return labels.push({ item, text, x, y, w, h, font, colour }) && 1;
  }

  function nameNodes(chosen) {
    let room = MOST_LABELS.nodes;
    for (const node of chosen) {
      if (!room) break;
      const [size, gap] = [node.radius > 9 ? 13 : 12, radiusOf(node, zoom) + 9 / zoom];
      const colour = isBright(node) ? "#1d2530" : scene.selected.quotes ? "#525d6b" : "#a3acb8";
      const at = (y) => claim(node, short(node.name), { x: node.x, y }, size, node.radius > 9 ? 600 : 500, colour);
      room -= at(node.y + gap) || at(node.y - gap);
    }
  }

  function nameLinks(chosen) {
    for (const link of chosen) {
      const length = Math.hypot(link.target.x - link.source.x, link.target.y - link.source.y);
      if (length * zoom > 45) drawArrow(link, context, zoom, length);
      if (length * zoom > 60 || link.source === link.target) {
        const colour = link === scene.selected ? "#1d2530" : isBright(link) ? "#5f6b7a" : "#87919f";
        [0.5, 0.4, 0.6, 0.3, 0.7].some((t) => claim(link, short(link.label), along(link, t), 10.5, 400, colour));
      }
    }
  }

  const isSeen = (link) => scene.focus?.has(link) || (inView(link.source) && inView(link.target));
  const seenLinks = links.filter((link) => link.shown && isSeen(link));
  const brightLinks = seenLinks.filter(isBright);
  nameNodes(seenNodes.filter(isBright));
  if (brightLinks.length <= MOST_LABELS.links) nameLinks(brightLinks);
  nameNodes(seenNodes.filter((node) => !isBright(node)));
  if (scene.selected?.quotes && isSmall) nameLinks(seenLinks.filter((link) => !isBright(link)));
  Object.assign(context, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
  for (const { text, x, y, font, colour } of labels) {
    context.save();
    context.transform(1 / zoom, 0, 0, 1 / zoom, x, y);
    Object.assign(context, { font, fillStyle: colour, strokeStyle: BACKGROUND, lineWidth: 3 });
    context.strokeText(text, 0, 0);
    context.fillText(text, 0, 0);
    context.restore();
  }
}

function short(text) {
  const letters = [...text];
  return letters.length > 30 ? `${letters.slice(0, 28).join("")}…` : text;
}

// The node, label or link at a point of the canvas.
function itemAt(event) {
  const [{ x, y }, zoom] = [graph.screen2GraphCoords(event.offsetX, event.offsetY), graph.zoom()];
  const node = nodes.findLast((each) => each.shown && Math.hypot(each.x - x, each.y - y) < radiusOf(each, zoom) + 2 / zoom);
  const label = scene.labels.find((each) => Math.abs(each.x - x) < each.w && Math.abs(each.y - y) < each.h);
  if (node || label) return node ?? label.item;
  let [best, least] = [null, 7 / zoom];
  for (const link of links.filter((each) => each.shown)) {
    const [dx, dy] = [link.target.x - link.source.x, link.target.y - link.source.y];
    const t = ((x - link.source.x) * dx + (y - link.source.y) * dy) / (dx * dx + dy * dy || 1);
    const point = along(link, Math.min(Math.max(t, 0), 1));
    const distance = Math.hypot(point.x - x, point.y - y) + (isBright(link) ? 0 : 3 / zoom);
    if (distance < least) [best, least] = [link, distance];
  }
  return best;
}

function fit(chosen, milliseconds) {
  if (!chosen.length) return;
  const span = (axis) => [Math.min, Math.max].map((pick) => pick(...chosen.map((node) => node[axis])));
  const [[left, right], [top, bottom]] = [span("x"), span("y")];
  const zoom = Math.min((graph.width() - 160) / (right - left), (graph.height() - 110) / (bottom - top), 3);
  graph.centerAt((left + right) / 2, (top + bottom) / 2 + 12 / zoom, milliseconds).zoom(zoom, milliseconds);
}

const fitAll = (milliseconds = 0) => fit(nodes.filter((node) => node.shown), milliseconds);
const redraw = () => graph.nodeVisibility((node) => node.shown);

prepare();
const canvas = document.getElementById("graph");
const graph = new ForceGraph(canvas)
  .width(canvas.clientWidth).height(canvas.clientHeight)
  .enablePointerInteraction(false)
  .nodeCanvasObject(drawNode)
  .linkVisibility("shown").linkColor(linkColour).linkCurvature("bend")
  .linkWidth((link) => link.width * Math.min(Math.sqrt(scene.zoom), 1) + (link === scene.selected))
  .onRenderFramePre((_, zoom) => (scene.zoom = zoom))
  .onRenderFramePost(drawLabels)
  .d3AlphaDecay(isSmall ? 0.008 : 0.03).d3AlphaMin(0.01).cooldownTime(Infinity)
  .warmupTicks(isSmall ? 600 : 15)
  .onEngineTick(() => scene.following && fitAll())
  .onEngineStop(() => {
    if (scene.following) fitAll();
    document.body.dataset.settled = "true";
  });
graph.d3Force("charge").strength(isSmall ? -260 : -110).theta(isSmall ? 0.7 : 1.3);
graph.d3Force("link").distance((link) => (isSmall ? 62 : 45) + 12 * Math.min(link.bundle, 4));
// Without a pull to the middle, parts that nothing joins would drift out of sight.
graph.d3Force("middle", (alpha) => {
  const shape = Math.sqrt(canvas.clientWidth / canvas.clientHeight);
  for (const node of nodes) {
    node.vx -= (node.x * alpha * 0.06) / shape;
    node.vy -= node.y * alpha * 0.06 * shape;
  }
});
graph.graphData({ nodes, links });
new ResizeObserver(() => graph.width(canvas.clientWidth).height(canvas.clientHeight)).observe(canvas);
