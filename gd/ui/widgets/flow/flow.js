// Draws whichever of the diagram's layouts fits best, and follows the play bar's clock.
const SMALLEST = 0.87, LARGEST = 1.7; // below the first, text is too small, and the diagram scrolls
const HEAD_AND_LEGEND = 72;

function add(parent, tag, attributes) {
  const element = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const name in attributes) element.setAttribute(name, attributes[name]);
  return element;
}

function build(svg, [view, wires, boxes, spots]) {
  svg.replaceChildren();
  svg.setAttribute("viewBox", view.join(" "));
  const shapes = [
    ...wires.map(([key, d]) => [key, add(svg, "path", { d })]),
    ...boxes.map(([key, x, y, width, height, look]) => [key, add(svg, "rect", { x: x - width / 2, y: y - height / 2, width, height, rx: look === "leaf" ? 11 : 5, class: look })]),
  ];
  const texts = spots.map(([key, x, y, look]) => [key, add(svg, "text", { x, y, dy: "0.35em", class: look, "data-key": key })]);
  // A label clears the wire behind it, but only while it has something to say.
  const labels = boxes.flatMap(([, x, y, width, height, look], i) => {
    const inside = ([, textX, textY]) => Math.abs(textX - x) < width / 2 && Math.abs(textY - y) < height / 2;
    return look === "label" ? [[shapes[wires.length + i][1], texts.filter((_, j) => inside(spots[j]))]] : [];
  });
  return { shapes, texts, labels };
}

export default function ({ parentElement, data, setTriggerValue }) {
  // New data runs this again with no cleanup, so what must last lives on the element.
  const root = parentElement.querySelector(".flow"), [view, sheet, svg, whole] = [".window", ".sheet", "svg", ".whole"].map((part) => root.querySelector(part));
  root.stop?.();
  const stage = parentElement.host.closest(".st-key-theatre"), isMain = parentElement.host.closest(".st-key-main_place");
  const pages = document.head.appendChild((root.pages ??= document.createElement("style")));
  const turnTo = (page) => (pages.textContent = `.st-key-workings blockquote:nth-of-type(${page + 1}) { display: block !important; }`);
  let drawing, parts, shown;

  const [exercise, labels, typed, marks, blankSize] = data.blanks ?? [];
  if (!exercise) root.querySelector(".blanks").replaceChildren();
  if (root.blanks?.name !== exercise) root.blanks = exercise && new Blanks(root, exercise, labels, typed, turnTo);
  root.blanks?.hear(typed, marks, setTriggerValue);
  svg.ariaLabel = data.description;

  function show(clock) {
    const frame = Math.min(Math.floor(clock), data.moments.length - 1);
    if (frame === shown || !parts) return;
    shown = frame;
    const texts = new Map(data.moments.slice(0, frame + 1).flatMap(([changes]) => Object.entries(changes)));
    const [, lit, backward] = data.moments[frame];
    for (const [key, text] of parts.texts) text.textContent = texts.get(key) ?? "";
    for (const [key, shape] of parts.shapes) shape.classList.toggle("lit", lit.includes(key));
    for (const [shape, inside] of parts.labels) shape.classList.toggle("empty", !inside.some(([key]) => texts.get(key)));
    svg.style.setProperty("--at-work", `var(--${backward ? "gradient" : "value"})`);
    if (exercise) return;
    turnTo(frame);
    const atWork = !whole.hidden && parts.shapes.find(([key, shape]) => key === lit[0] && shape.matches("rect"))?.[1];
    if (!atWork) return;
    const [it, room] = [atWork, view].map((part) => part.getBoundingClientRect());
    view.scrollBy({ left: it.x + it.width / 2 - room.x - room.width / 2, top: it.y + it.height / 2 - room.y - room.height / 2, behavior: "smooth" });
  }

  function layOut() {
    if (root.clientWidth < 30) return;
    // On a phone the stage takes its height from the diagram, up to what the screen has left.
    const setsHeight = isMain && matchMedia("(max-width: 768px)").matches;
    const onScreen = () => innerHeight - (parseFloat(stage.style.getPropertyValue("--above")) || 175) - HEAD_AND_LEGEND - 4;
    const [width, height] = [root.clientWidth - 1, setsHeight ? Math.max(onScreen(), 300) : root.clientHeight - 1];
    const fitOf = ([[, , w, h]]) => Math.min(width / w, height / h, LARGEST * data.zoom);
    // Large enough to read counts most; failing that, no scrolling sideways; then the usual way round.
    const score = (each, fit = fitOf(each)) => (fit >= SMALLEST ? 2 : +(each[0][2] * SMALLEST <= width)) + Math.min(fit, data.zoom) * 0.92 ** data.drawings.indexOf(each);
    const best = data.drawings.reduce((a, b) => (score(b) > score(a) ? b : a));
    const scale = root.isWhole || !isMain ? fitOf(best) : Math.max(fitOf(best), SMALLEST), [[left, top, w, h], , , spots] = best;
    if (best !== drawing) [drawing, parts] = [best, build(svg, best)];
    Object.assign(sheet.style, { width: `${w * scale}px`, height: `${h * scale}px` });
    sheet.style.setProperty("--scale", scale);
    if (setsHeight) stage.style.setProperty("--flow-height", `${Math.ceil(Math.min(h * scale, height)) + HEAD_AND_LEGEND}px`);
    Object.assign(whole, { hidden: fitOf(best) >= SMALLEST || !isMain, textContent: root.isWhole ? "Larger" : "Show all" });
    for (const [key, x, y] of spots) {
      const box = root.blanks?.boxes.get(key), [boxWidth, boxHeight] = (blankSize ?? []).map((size) => `${size * scale}px`);
      if (box) Object.assign(box.style, { left: `${(x - left) * scale}px`, top: `${(y - top) * scale}px`, width: boxWidth, height: boxHeight });
    }
    shown = null;
    show(window.gdClock ?? 0);
  }
  whole.onclick = () => { root.isWhole = !root.isWhole; layOut(); };

  const sizes = new ResizeObserver(layOut), onFrame = ({ detail }) => show(detail);
  sizes.observe(root);
  window.addEventListener("gdframe", onFrame);
  layOut();
  return (root.stop = () => {
    sizes.disconnect();
    pages.remove();
    clearTimeout(root.blanks?.reminder);
    window.removeEventListener("gdframe", onFrame);
  });
}
