// What only the browser can do for the lessons: remember the ticks, and hear a clicker.
const STORED = "gd-lab lessons done";
const WAYS = { PageDown: 1, PageUp: -1 };

export default function ({ parentElement: root, data, setTriggerValue }) {
  try {
    const stored = data.afresh ? [] : JSON.parse(localStorage.getItem(STORED) ?? "[]");
    const done = [...new Set([...stored, ...data.done])];
    localStorage.setItem(STORED, JSON.stringify(done));
    if (data.lists && done.length > data.done.length && root.told !== done.length) {
      root.told = done.length;
      setTriggerValue("done", done);
    }
  } catch {
    // A browser that stores nothing keeps the ticks for this visit only.
  }

  function onKey(event) {
    if (!data.turns || !WAYS[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.repeat) return;
    // A busy server hears only the last message, so each one repeats the presses before it.
    root.presses = [...(root.presses ?? []), [Date.now(), WAYS[event.key]]].slice(-20);
    setTriggerValue("turn", root.presses);
  }
  // New data runs this again with no cleanup.
  root.stop?.();
  addEventListener("keydown", onKey, true);
  root.stop = () => removeEventListener("keydown", onKey, true);
  return () => root.stop();
}
