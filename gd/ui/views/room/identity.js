// A browser's secret. All its tabs share it, it outlasts a reload, and only the server is told it.
const STORED = "gd-lab room secret";

export default function ({ setTriggerValue }) {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  window.gdRoomSecret ??= Array.from(bytes, (n) => n.toString(16).padStart(2, "0")).join("");
  try {
    window.gdRoomSecret = localStorage.getItem(STORED) ?? window.gdRoomSecret;
    localStorage.setItem(STORED, window.gdRoomSecret);
  } catch {
    // A browser that stores nothing is known for this visit only.
  }
  setTriggerValue("secret", window.gdRoomSecret);
}
