// Which part of the picture is in view. The camera keeps to its aim until someone moves it by hand.
const GLIDE = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 450;
// It returns `x`, `y` and `zoom`, or nothing if there is nothing to look at.
let aim = null;

const cameraNow = () => ({ ...graph.centerAt(), zoom: graph.zoom() });

// The camera that shows these dots, once they have a place.
function framing(chosen) {
  if (chosen[0]?.x === undefined) return null;
  const span = (axis) => [Math.min, Math.max].map((pick) => pick(...chosen.map((node) => node[axis])));
  const [[left, right], [top, bottom]] = [span("x"), span("y")];
  const width = graph.width() - Math.min(170, graph.width() / 4);
  const height = graph.height() - Math.min(130, graph.height() / 4);
  const zoom = Math.min(width / (right - left), height / (bottom - top), 1.8);
  return { x: (left + right) / 2, y: (top + bottom) / 2 + 10 / zoom, zoom };
}

// What stands out; or else all that the filters leave; or without filters, all but the islands.
function subject() {
  if (scene.bright && ranking.some(isBright)) return framing(ranking.filter(isBright));
  return framing(filterParameters().length ? ranking : ranking.filter((node) => !node.isIsland));
}

function follow(milliseconds = 0) {
  const camera = aim?.();
  if (camera) graph.centerAt(camera.x, camera.y, milliseconds).zoom(camera.zoom, milliseconds);
}

function aimAt(target) {
  aim = target;
  follow(document.body.dataset.settled ? GLIDE : 0);
}

// `onClick` gets the entity or fact that was clicked, or null.
function connectPicture(onClick) {
  let pressed = null;
  const listen = (type, listener) => canvas.addEventListener(type, listener, { capture: true, passive: true });
  listen("wheel", () => (aim = null));
  listen("pointerdown", (event) => {
    [pressed, aim] = [event.isPrimary && event.button === 0 ? event : null, null];
  });
  listen("pointerup", (event) => {
    if (pressed && Math.hypot(event.x - pressed.x, event.y - pressed.y) < 6) onClick(itemAt(event));
    pressed = null;
  });
  listen("pointermove", (event) => {
    const item = event.buttons ? null : itemAt(event);
    canvas.style.cursor = item ? "pointer" : "";
    canvas.title = !item ? "" : item.name ?? inWords(item);
  });
  byId("fit").onclick = () => aimAt(() => framing(ranking));
  new ResizeObserver(() => {
    graph.width(canvas.clientWidth).height(canvas.clientHeight);
    follow();
  }).observe(canvas);
  graph.onEngineTick(follow).onEngineStop(() => {
    follow();
    document.body.dataset.settled = "true";
  });
}
