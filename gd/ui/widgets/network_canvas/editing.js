// An edit gives the new widths of all hidden layers, or else the reason why it cannot be made.
function withUnit(widths, layer, by, { mostUnits }) {
  if (widths[layer] + by > mostUnits) return `A layer can have at most ${mostUnits} units.`;
  if (widths[layer] + by < 1) return "A layer needs at least one unit. Remove a layer instead.";
  return widths.with(layer, widths[layer] + by);
}

function withLayer(widths, by, { mostLayers }) {
  if (widths.length + by > mostLayers) return `A network can have at most ${mostLayers} hidden layers.`;
  if (widths.length + by < 0) return "There is no hidden layer left to remove.";
  return by > 0 ? [...widths, widths.at(-1) ?? 8] : widths.slice(0, -1);
}

// The buttons are kept from one run to the next, and so is the keyboard's place among them.
function placeButtons(root, layout, widths, limits, apply) {
  const [holder, depth] = [root.querySelector(".widths"), root.querySelector(".depth")];
  holder.hidden = depth.hidden = !widths;
  if (!widths) return;
  const offer = (button, edit) => {
    button.onclick = () => apply(edit);
    button.ariaDisabled = typeof edit === "string";
  };
  const columns = layout.columns.slice(1, -1).slice(0, widths.length);
  while (holder.children.length > 2 * columns.length) holder.lastChild.remove();
  while (holder.children.length < 2 * columns.length) holder.append(document.createElement("button"));
  [...holder.children].forEach((button, i) => {
    const [layer, by] = [i >> 1, i % 2 ? 1 : -1];
    const reach = layout.button / 2 + (layout.stacked ? 0.5 : layout.letters);
    button.textContent = by > 0 ? "+" : "−";
    button.title = button.ariaLabel = `${by > 0 ? "Add a unit to" : "Remove a unit from"} layer ${layer + 1}`;
    button.style.left = `${columns[layer].x + by * reach}px`;
    button.style.top = `${layout.top - 3 - layout.button / 2}px`;
    offer(button, withUnit(widths, layer, by, limits));
  });
  depth.querySelector("span").textContent = `${widths.length} layer${widths.length === 1 ? "" : "s"}`;
  for (const button of depth.querySelectorAll("button")) offer(button, withLayer(widths, +button.dataset.by, limits));
}
