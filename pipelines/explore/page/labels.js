// The names in the picture. They are placed in pixels of the screen, never overlap, and are kept to be clicked.
const FONT = "Inter, system-ui, sans-serif";
// The main entities are named even where that hides smaller dots. One more name fits into each `PIXELS_A_NAME`.
const [MAIN_NAMES, PIXELS_A_NAME, MOST_LINK_LABELS, FEW_DOTS] = [10, 12_000, 120, 150];
// Where a name may stand, as steps across and down from its dot.
const SIDES = [[0, 1], [0, -1], [1, 0], [-1, 0], [0.8, 0.8], [-0.8, 0.8], [0.8, -0.8], [-0.8, -0.8]];
const textWidths = new Map();

// A box has its middle at `x` and `y`, and reaches `w` across and `h` down from there.
const overlap = (one, other) => Math.abs(one.x - other.x) < one.w + other.w && Math.abs(one.y - other.y) < one.h + other.h;
const onScreen = ({ x, y }) => graph.graph2ScreenCoords(x, y);

function inView({ x, y, w = 0, h = 0 }) {
  return x - w > 0 && x + w < graph.width() && y - h > 0 && y + h < graph.height();
}

// The boxes of the controls that lie over the picture.
function controlBoxes() {
  const origin = canvas.getBoundingClientRect();
  return ["filtered", "fit", "types"].map((id) => byId(id).getBoundingClientRect()).map(({ x, y, width, height }) => (
    { x: x - origin.x + width / 2, y: y - origin.y + height / 2, w: width / 2, h: height / 2 }
  ));
}

// 1 if there is more room below a dot than above it, where its lines would cross its name, and else -1.
function freeSide(node) {
  const drawn = node.facts.filter((fact) => fact.shown && isBright(fact) && !otherEnd(fact, node).isAttribute);
  return drawn.filter((fact) => otherEnd(fact, node).y > node.y).length > drawn.length / 2 ? -1 : 1;
}

function abridged(text) {
  const letters = [...text];
  return letters.length > 30 ? `${letters.slice(0, 28).join("")}…` : text;
}

class Labels {
  constructor(context, zoom) {
    Object.assign(this, { context, zoom, placed: [], taken: controlBoxes(), discs: new Map() });
    for (const node of ranking) {
      const [point, radius] = [onScreen(node), radiusOf(node, zoom) * zoom];
      if (inView(point)) this.discs.set(node, { ...point, w: radius, h: radius });
    }
    this.room = MAIN_NAMES + (graph.width() * graph.height()) / PIXELS_A_NAME;
  }

  // Put a label at the first of some points where it covers nothing, and return whether there was one.
  place(label, points, avoided) {
    const isFree = (box) => inView(box) && ![this.taken, avoided].some((boxes) => boxes.some((each) => overlap(box, each)));
    const box = points.map((point) => ({ ...label, ...point })).find(isFree);
    if (box) for (const list of [this.placed, this.taken]) list.push(box);
    return Boolean(box);
  }

  measured(item, words, size, weight, colour) {
    const [text, font] = [abridged(words), `${weight} ${size}px ${FONT}`];
    if (!textWidths.has(font + text)) {
      textWidths.set(font + text, Object.assign(this.context, { font }).measureText(text).width);
    }
    return { item, text, font, colour, w: textWidths.get(font + text) / 2 + 3, h: size / 2 + 2.5 };
  }

  nameNodes(chosen, areBright) {
    const important = [...this.discs].filter(([node]) => isBright(node) || !areBright).map(([, disc]) => disc);
    const avoided = important.slice(0, important.length > FEW_DOTS ? 40 : undefined);
    chosen.forEach((node, rank) => {
      const [disc, isMain] = [this.discs.get(node), areBright && rank < MAIN_NAMES];
      const isHidden = () => this.placed.some((label) => overlap(label, { ...disc, w: 0, h: 0 }));
      if (!isMain && (this.room <= 0 || isHidden())) return;
      const label = this.measured(node, node.name, isMain ? 13 : 12, isMain ? 600 : 400, areBright ? INK : "#737e8c");
      const [across, down] = [disc.w + label.w + 2, freeSide(node) * (disc.h + label.h + 2)];
      const points = SIDES.map(([x, y]) => ({ x: disc.x + x * across, y: disc.y + y * down }));
      const choices = isMain ? [avoided, avoided.slice(0, MAIN_NAMES), []] : [avoided];
      if (!choices.some((discs) => this.place(label, points, discs))) return;
      this.taken.push({ ...disc, w: disc.w / 2, h: disc.h / 2 });
      this.room -= 1;
    });
  }

  nameLinks(chosen) {
    const discs = [...this.discs].filter(([node]) => isBright(node)).map(([, disc]) => disc);
    for (const link of chosen.filter((each) => lengthOf(each) * this.zoom > 70 || each.head === each.tail)) {
      const label = this.measured(link, link.relation.label, 11, 400, link === scene.selected ? INK : "#5f6b7a");
      this.place(label, [0.5, 0.4, 0.6, 0.3, 0.7].map((share) => onScreen(along(link, share))), discs);
    }
  }

  draw() {
    const { context } = this;
    context.save();
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    Object.assign(context, { textAlign: "center", textBaseline: "middle" });
    for (const { text, x, y, w, h, font, colour } of this.placed) {
      context.beginPath();
      context.roundRect(x - w, y - h, 2 * w, 2 * h, 4);
      Object.assign(context, { fillStyle: `${PAPER}d0` }).fill();
      Object.assign(context, { font, fillStyle: colour }).fillText(text, x, y + 0.5);
    }
    context.restore();
  }
}

// Write as many labels as fit, the selected and the most important first. `seenLinks` may be named too.
function drawLabels(context, zoom, seenLinks) {
  const labels = new Labels(context, zoom);
  const leadingFirst = (first, second) => scene.leading.includes(second) - scene.leading.includes(first);
  const seen = [...labels.discs.keys()].sort(leadingFirst);
  labels.nameNodes(seen.filter(isBright), true);
  labels.nameLinks(seenLinks);
  if (seen.length <= FEW_DOTS / 2) labels.nameNodes(seen.filter((node) => !isBright(node)), false);
  labels.draw();
  scene.labels = labels.placed;
}
