// The diagram follows the play bar's clock, the pointer and the keys. It holds no maths.
function readNetwork(bytes) {
  const network = unpack(bytes);
  return Object.assign(network, {
    weights: network.weights.map(readTrack),
    grids: network.grids.map((grids) => new Grids(grids)),
    ramps: network.colours.map((colour) => ramp(colour, OPACITIES)),
    scraps: {},
  });
}

export default function ({ parentElement, data, setStateValue }) {
  // New data runs this again with no cleanup, so what must last lives on the element.
  const root = parentElement.querySelector(".diagram");
  const kept = (root.kept ??= { frame: 0 });
  kept.stop?.();
  const about = unpack(data);
  const network = readNetwork(about.diagram);
  const [canvas, tip, reason] = [".network", ".tip", ".reason"].map((part) => root.querySelector(part));
  const pen = canvas.getContext("2d");
  canvas.ariaLabel = `${about.description} The arrow keys go from unit to unit.`;
  if (kept.edit?.stamp === about.heard) kept.edit = null;
  const widths = () => about.hidden && (kept.edit?.hidden ?? about.hidden);
  let layout, look, pointed, painted = 0, refreshes = 0;

  function paint() {
    if (!layout) return;
    paintNetwork(pen, network, layout, kept.frame, { ...look, pointed, widths: widths() });
    if (pointed) fillTip(tip, network, pointed, kept.frame);
    painted = performance.now();
  }

  function arrange() {
    const { clientWidth: width, clientHeight: height } = root;
    if (!width || !height) return;
    layout = layOut(network, width, height, Boolean(about.hidden));
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    pen.scale(canvas.width / width, canvas.height / height);
    root.style.setProperty("--letters", `${layout.letters}px`);
    root.style.setProperty("--button", `${layout.letters * 1.85}px`);
    root.querySelector(".widths").style.setProperty("--button", `${layout.button}px`);
    const { color: ink, fontFamily: font } = getComputedStyle(root);
    look = { ink, font };
    placeButtons(root, layout, widths(), about, edit);
    point(null);
  }

  function edit(hidden) {
    reason.textContent = typeof hidden === "string" ? hidden : "";
    if (reason.textContent) return;
    // Each edit holds all the widths, so the last to arrive has every click in it.
    kept.edit = { hidden, stamp: Math.random() };
    setStateValue("edit", kept.edit);
    arrange();
  }

  function point(thing, x = thing?.x, y = thing?.y) {
    pointed = thing;
    paint();
    tip.togglePopover(Boolean(thing));
    const { left, top } = canvas.getBoundingClientRect();
    if (thing?.name) placeTip(tip, left + thing.x, top + thing.y, thing.side / 2 + 10);
    else if (thing) placeTip(tip, left + x, top + y, 14);
  }

  const dropReason = () => void (reason.textContent = "");
  root.onpointerleave = (event) => void (event.pointerType === "mouse" && dropReason());
  root.addEventListener("focusout", (kept.dropReason ??= dropReason));
  canvas.onpointermove = canvas.onpointerdown = ({ offsetX: x, offsetY: y }) => point(under(network, layout, x, y), x, y);
  canvas.onpointerleave = (event) => event.pointerType === "mouse" && point(null);
  canvas.onpointercancel = canvas.onblur = () => point(null);
  canvas.onmousedown = (event) => matchMedia("(hover: hover)").matches && event.preventDefault(); // the keys stay the play bar's
  canvas.onkeydown = (event) => {
    const next = event.key === "Escape" ? null : neighbour(layout, pointed, event.key);
    if (next === undefined) return;
    event.preventDefault();
    point(next);
  };

  function onFrame({ detail: frame }) {
    // A small diagram sits out two refreshes in three, for the main picture's sake. The clock repeats itself at rest.
    if (layout?.height < 400 && ++refreshes % 3 && performance.now() - painted < 100) return;
    if (frame !== kept.frame) (kept.frame = frame), paint();
    else if (look && getComputedStyle(root).color !== look.ink) arrange(); // the theme has changed
  }
  window.addEventListener("gdframe", onFrame);
  const watcher = new ResizeObserver(arrange);
  watcher.observe(root);

  kept.stop = () => {
    window.removeEventListener("gdframe", onFrame);
    watcher.disconnect();
  };
  return () => kept.stop();
}
