// The picture: its dots and lines, and what lies under the pointer.
const [INK, PAPER, NEW] = ["#1d2530", "#fafbfc", "#c98a00"];
const canvas = byId("graph");
// `bright` holds what stands out, and is null while everything does. The `leading` entities are named first.
const scene = { selected: null, leading: [], bright: null, labels: [], zoom: 1 };

const isBright = (item) => !scene.bright || scene.bright.has(item);
const lengthOf = ({ head, tail }) => Math.hypot(tail.x - head.x, tail.y - head.y);
const widthOf = (link) => Math.min(1 + Math.round(Math.log2(link.weight)) * 0.6, 4);

// A dot grows with its facts. Zooming in moves dots apart more than it enlarges them.
function radiusOf(node, zoom) {
  return Math.min(2.2 + 2.1 * Math.sqrt(node.shownFacts), 22) / Math.sqrt(zoom);
}

// A point along a link, from 0 at its head to 1 at its tail, on the curve that the library draws.
function along({ head, tail, bend }, share) {
  if (head === tail) return { x: head.x + bend * 26, y: head.y - bend * 26 };
  const [dx, dy, out] = [tail.x - head.x, tail.y - head.y, 2 * share * (1 - share) * bend];
  return { x: head.x + dx * share + dy * out, y: head.y + dy * share - dx * out };
}

function linkColour(link) {
  if (link === scene.selected) return INK;
  if (!isBright(link)) return isSmall ? "#7d899948" : "#7d89992c";
  if (link.isDenied) return "#e06666";
  if (link.change === "new") return NEW;
  return scene.bright ? "#7d8999" : "#aab3c0";
}

function drawNode(node, context, zoom) {
  context.beginPath();
  context.arc(node.x, node.y, radiusOf(node, zoom), 0, 2 * Math.PI);
  Object.assign(context, { fillStyle: PAPER }).fill();
  Object.assign(context, { fillStyle: colourOf(node.type), globalAlpha: isBright(node) ? 1 : isSmall ? 0.45 : 0.22 }).fill();
  const ring = scene.leading.includes(node) ? INK : node.isNew && NEW;
  if (ring) {
    context.beginPath();
    context.arc(node.x, node.y, radiusOf(node, zoom) + 2 / zoom, 0, 2 * Math.PI);
    Object.assign(context, { strokeStyle: ring, lineWidth: 1.5 / zoom }).stroke();
  }
  context.globalAlpha = 1;
}

function drawArrow(link, context, zoom) {
  const share = 1 - (radiusOf(link.tail, zoom) + 2 / zoom) / (lengthOf(link) * Math.hypot(1, 2 * link.bend));
  const [tip, back, size] = [along(link, share), along(link, share - 0.05), (6 + widthOf(link) * 1.5) / zoom];
  const angle = Math.atan2(back.y - tip.y, back.x - tip.x);
  context.beginPath();
  context.moveTo(tip.x, tip.y);
  for (const turn of [-0.42, 0.42]) {
    context.lineTo(tip.x + size * Math.cos(angle + turn), tip.y + size * Math.sin(angle + turn));
  }
  Object.assign(context, { fillStyle: linkColour(link) }).fill();
}

// Arrows and the names of relations are added once few enough lines are in view.
function drawDetails(context, zoom) {
  const isSeen = (link) => link.shown && isBright(link) && [link.head, link.tail].map(onScreen).some(inView);
  const seen = links.filter(isSeen);
  const detailed = seen.length <= MOST_LINK_LABELS ? seen : [];
  for (const link of detailed) {
    if (lengthOf(link) * zoom > 40 && !link.relation.isSymmetric) drawArrow(link, context, zoom);
  }
  drawLabels(context, zoom, detailed);
}

// The nearest of some items, if `distanceOf` it is below `reach`.
function nearestOf(items, reach, distanceOf) {
  let best = null;
  for (const item of items) {
    const distance = distanceOf(item);
    if (distance < reach) [best, reach] = [item, distance];
  }
  return best;
}

// What is at a point of the canvas. Labels are drawn on top, so they come first. A finger may miss by more.
function itemAt({ offsetX, offsetY, pointerType }) {
  const [point, zoom] = [graph.screen2GraphCoords(offsetX, offsetY), graph.zoom()];
  const reach = pointerType === "touch" ? 12 : 5;
  const pixelsTo = ({ x, y }) => Math.hypot(x - point.x, y - point.y) * zoom;
  const handicap = (item) => (isBright(item) ? 0 : 3);

  function pixelsToLink(link) {
    const [dx, dy] = [link.tail.x - link.head.x, link.tail.y - link.head.y];
    const share = ((point.x - link.head.x) * dx + (point.y - link.head.y) * dy) / (dx * dx + dy * dy || 1);
    return pixelsTo(along(link, Math.min(Math.max(share, 0), 1))) + handicap(link);
  }

  return scene.labels.find((label) => overlap(label, { x: offsetX, y: offsetY, w: 0, h: 0 }))?.item
    ?? nearestOf(ranking, reach, (node) => pixelsTo(node) - radiusOf(node, zoom) * zoom + handicap(node))
    ?? nearestOf(links.filter(isShown), reach + 2, pixelsToLink);
}

// Have these entities and facts stand out, with the facts' ends.
function highlight({ selected = null, leading = [], facts = [] }) {
  const bright = [...leading, ...facts.flatMap((fact) => [fact, fact.head, fact.tail])];
  Object.assign(scene, { selected, leading, bright: bright.length ? new Set(bright) : null });
  graph.nodeVisibility((node) => node.shown); // Any new setting has the library draw again.
}

const graph = new ForceGraph(canvas)
  .width(canvas.clientWidth).height(canvas.clientHeight)
  .enablePointerInteraction(false).minZoom(0.02).maxZoom(12)
  .nodeCanvasObject(drawNode)
  .linkVisibility(isShown).linkColor(linkColour).linkCurvature("bend")
  .linkLineDash((link) => (isMarkedWrong(link) ? [3 / scene.zoom, 3 / scene.zoom] : null))
  .linkWidth((link) => widthOf(link) * Math.min(Math.sqrt(scene.zoom), 1) + (scene.bright?.has(link) ? 0.7 : 0))
  .onRenderFramePre((_, zoom) => (scene.zoom = zoom))
  .onRenderFramePost(drawDetails);
