// The play bar owns the clock and announces it to every chart on the page. It holds no maths.
const PLAY = "M8 5v14l11-7z";
const PAUSE = "M7 5h4v14H7zm6 0h4v14h-4z";
const KEYS = { " ": "toggle", ArrowLeft: "back", ArrowRight: "forward", Home: "restart", End: "end" };
const OWN_KEYS = "input:not([type=range]), textarea, select, button, summary, a, [role], canvas";

export default function ({ parentElement: root, data, setStateValue }) {
  // New data runs this again with no cleanup, so the clock lives on the element.
  const clock = (root.clock ??= {});
  clock.stop?.();
  const last = data.readouts.length - 1;
  if (clock.run !== data.run) {
    Object.assign(clock, { run: data.run, at: data.start, playing: data.autoplay, told: null });
  }
  const bar = root.querySelector(".bar");
  const [slider, speed, readout, main] = ["input", "select", ".readout", ".main"].map((part) =>
    root.querySelector(part),
  );
  slider.max = last;
  bar.dataset.run = data.run;

  let shown, telling;
  function announce() {
    const at = Math.min(clock.at, last);
    window.dispatchEvent(new CustomEvent(data.event, { detail: at }));
    if (shown === `${Math.floor(at)} ${clock.playing}`) return;
    shown = `${Math.floor(at)} ${clock.playing}`;
    slider.value = Math.floor(at);
    readout.textContent = data.readouts[Math.floor(at)];
    main.ariaLabel = clock.playing ? "Pause" : "Play";
    main.querySelector("path").setAttribute("d", clock.playing ? PAUSE : PLAY);
  }

  function go(at, playing) {
    Object.assign(clock, { at: Math.max(0, Math.min(Math.floor(at), last)), playing });
    announce();
    // Python hears only of pauses, and only once the scrubbing has come to rest.
    const paused = playing ? null : clock.at;
    clearTimeout(telling);
    if (!data.report) return;
    telling = setTimeout(() => {
      if (paused !== clock.told) setStateValue("paused", { run: data.run, frame: (clock.told = paused) });
    }, 150);
  }

  const actions = {
    toggle: () => go(!clock.playing && clock.at >= last && !data.growing ? 0 : clock.at, !clock.playing),
    back: () => go(clock.at - 1, false),
    forward: () => go(clock.at + 1, false),
    restart: () => go(0, data.autoplay),
    end: () => go(last, false),
  };
  for (const button of root.querySelectorAll("button")) button.onclick = actions[button.dataset.do];
  slider.oninput = () => go(Number(slider.value), false);

  function onKey(event) {
    const target = event.composedPath()[0];
    const inBar = bar.contains(target);
    const isTheirs = inBar
      ? target === speed || (event.key === " " && target.matches("button"))
      : target.matches?.(OWN_KEYS) || target.matches?.("input");
    if (!KEYS[event.key] || isTheirs || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions[KEYS[event.key]]();
  }
  window.addEventListener("keydown", onKey);

  let before = performance.now();
  let request = requestAnimationFrame(function tick(now) {
    // A slow or hidden tab loses time, not frames.
    const seconds = Math.max(0, Math.min(now - before, 100)) / 1000;
    before = now;
    if (clock.playing) {
      // Near one frame a refresh, take exactly one: jitter would repeat some and skip others.
      const frames = seconds * data.rate * Number(speed.value);
      clock.at += Math.abs(frames - 1) < 0.25 ? 1 : frames;
      if (clock.at >= last && !data.loop) {
        clock.at = last;
        clock.playing = data.growing;
      } else if (clock.at > last + data.rate) {
        clock.at = 0;
      }
      announce();
    }
    request = requestAnimationFrame(tick);
  });
  // A chart that is built while the clock stands still must learn the frame too.
  const reminder = setInterval(announce, 120);
  announce();

  clock.stop = () => {
    cancelAnimationFrame(request);
    clearInterval(reminder);
    window.removeEventListener("keydown", onKey);
  };
  return () => clock.stop();
}
