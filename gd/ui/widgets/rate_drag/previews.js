// Keeps the runs that were sent ahead where the dragged control finds them. It needs packing.js.
export default function ({ data }) {
  const ahead = unpack(data), all = (window.gdPreviews ??= {});
  all[ahead.name] = ahead;
  return () => all[ahead.name] === ahead && delete all[ahead.name];
}
