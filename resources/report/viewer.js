// A mesh that the pointer and the arrow keys turn. It is drawn without WebGL, which may be off.

const CLAY_SIDE = 32;
const DEGREES_A_PIXEL = 0.6;
const DEGREES_A_KEY = 15;
const clay = bytesOf(data.clay);

// The layout is that of `packed_mesh`.
async function unpackMesh(packed) {
  const stream = new Blob([bytesOf(packed)]).stream().pipeThrough(new DecompressionStream("deflate"));
  const buffer = await new Response(stream).arrayBuffer();
  const count = new Uint32Array(buffer, 0, 1)[0];
  const bytes = new Uint8Array(buffer, 4);
  const step = (corner, face) => bytes[corner * count + face] + 256 * bytes[(corner + 3) * count + face];
  let first = 0;
  const faces = Array.from({ length: count }, (_, face) => {
    first += step(0, face);
    return [first, first + step(1, face), first + step(1, face) + step(2, face)];
  });
  const length = (bytes.length - 6 * count) / 3;
  let place = [0, 0, 0];
  const vertices = Array.from({ length }, (_, vertex) => {
    place = place.map((before, axis) => (before + bytes[6 * count + axis * length + vertex]) % 256);
    return place.map((byte) => byte / 127.5 - 1);
  });
  return { faces, vertices };
}

// Returns each vertex's column, row and height towards the camera.
function project(vertices, side, { azimuth, elevation, zoom }) {
  const turn = (azimuth * Math.PI) / 180;
  const tilt = (elevation * Math.PI) / 180;
  const scale = (zoom * side) / 2;
  return vertices.map(([x, y, z]) => {
    const right = x * Math.cos(turn) - z * Math.sin(turn);
    const ahead = x * Math.sin(turn) + z * Math.cos(turn);
    const up = y * Math.cos(tilt) - ahead * Math.sin(tilt);
    const near = y * Math.sin(tilt) + ahead * Math.cos(tilt);
    return [side / 2 + scale * right, side / 2 - scale * up, scale * near];
  });
}

function paintFace(pixels, heights, side, a, b, c) {
  const [bx, by, bz] = b.map((value, axis) => value - a[axis]);
  const [cx, cy, cz] = c.map((value, axis) => value - a[axis]);
  const area = bx * cy - cx * by;
  if (area === 0) return;
  const normal = [by * cz - bz * cy, bx * cz - bz * cx];
  const length = Math.sign(area) * Math.hypot(...normal, area);
  const [across, up] = normal.map((value) => Math.floor((value / length + 1) * 0.4999 * CLAY_SIDE));
  const entry = 3 * (up * CLAY_SIDE + across);
  const colour = (255 << 24) | (clay[entry + 2] << 16) | (clay[entry + 1] << 8) | clay[entry];
  const [left, top] = [0, 1].map((i) => Math.max(0, Math.ceil(Math.min(a[i], b[i], c[i]))));
  const [right, bottom] = [0, 1].map((i) => Math.min(side - 1, Math.max(a[i], b[i], c[i])));
  for (let row = top; row <= bottom; row++) {
    for (let column = left; column <= right; column++) {
      const u = ((column - a[0]) * cy - cx * (row - a[1])) / area;
      const v = (bx * (row - a[1]) - (column - a[0]) * by) / area;
      const height = a[2] + u * bz + v * cz;
      const pixel = row * side + column;
      if (u < 0 || v < 0 || u + v > 1 || height <= heights[pixel]) continue;
      heights[pixel] = height;
      pixels[pixel] = colour;
    }
  }
}

// Returns a line as two triangles, which reach so far to either side.
function ribbon(a, b, reach) {
  const angle = Math.atan2(b[1] - a[1], b[0] - a[0]);
  const beside = ([x, y, z], by) => [x - by * Math.sin(angle), y + by * Math.cos(angle), z + by * Math.cos(angle)];
  return [
    [beside(a, reach), beside(a, -reach), beside(b, reach)],
    [beside(b, -reach), beside(a, -reach), beside(b, reach)],
  ];
}

function drawMesh(canvas, { faces, vertices }, camera) {
  const side = canvas.width;
  const image = new ImageData(side, side);
  const pixels = new Int32Array(image.data.buffer);
  const heights = new Float32Array(side * side).fill(-Infinity);
  const seen = project(vertices, side, camera);
  for (const [a, b, c] of faces) {
    const triangles = b === c ? ribbon(seen[a], seen[b], side / 300) : [[seen[a], seen[b], seen[c]]];
    for (const corners of triangles) paintFace(pixels, heights, side, ...corners);
  }
  canvas.getContext("2d").putImageData(image, 0, 0);
}

// The mesh takes the place of the card's picture. A `side` of twice the card's smooths its edges.
async function showMesh(card, packed, side, [azimuth, elevation, zoom] = [30, 25, 1]) {
  const mesh = await unpackMesh(packed);
  const camera = { azimuth, elevation, zoom };
  const canvas = element("canvas", { width: side, height: side, tabIndex: 0, ariaLabel: "The arrow keys turn the mesh" });

  function turn(right, down) {
    camera.azimuth -= right;
    camera.elevation = Math.max(-90, Math.min(90, camera.elevation + down));
    drawMesh(canvas, mesh, camera);
  }

  let last = null;
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    last = event;
  };
  canvas.onpointermove = (event) => {
    if (!canvas.hasPointerCapture(event.pointerId)) return;
    turn(DEGREES_A_PIXEL * (event.clientX - last.clientX), DEGREES_A_PIXEL * (event.clientY - last.clientY));
    last = event;
  };
  canvas.onkeydown = (event) => {
    const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    if (!way) return;
    event.preventDefault();
    turn(DEGREES_A_KEY * way[0], DEGREES_A_KEY * way[1]);
  };
  // A drag must neither search by the item, nor take the arrow keys from the talk.
  canvas.onclick = (event) => event.stopPropagation();
  canvas.onmousedown = (event) => event.preventDefault();
  turn(0, 0);
  card.prepend(canvas);
}
