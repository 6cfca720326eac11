// Reads what gd/charts/packing.py writes.
const ARRAYS = {
  int8: Int8Array, int16: Int16Array, uint8: Uint8Array, uint16: Uint16Array, uint32: Uint32Array,
  float32: Float32Array, float64: Float64Array,
};

function unpack(bytes) {
  const end = 4 + new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  return JSON.parse(new TextDecoder().decode(bytes.subarray(4, end)), (_, part) => {
    if (!part?.array) return part;
    const copy = new Uint8Array(bytes.subarray(end + part.from, end + part.to));
    return Object.assign(new ARRAYS[part.array](copy.buffer), { shape: part.shape });
  });
}

// For each frame of a track, and each group in it: whole numbers, and what one of them is worth.
function readTrack({ changes, scales, levels: [levels] }) {
  const [frames, groups, ...shape] = changes.shape;
  const size = shape.reduce((a, b) => a * b, 1);
  for (let i = groups * size; i < changes.length; i++) changes[i] += changes[i - groups * size];
  return Array.from({ length: frames }, (_, frame) =>
    Array.from({ length: groups }, (_, group) => {
      const i = frame * groups + group;
      const whole = changes.subarray(i * size, (i + 1) * size);
      return { whole, shape, levels, scale: scales[i] };
    }),
  );
}
