// The maps: lighting a cell's items on all of them, and choosing which stand side by side.

const board = document.querySelector("#atlas .maps");
// `lit` are the points that a click chose, and `ringed` is the item in the viewer.
const marked = { lit: [], ringed: null };

function spaceOf(part) {
  return spaces.get(part.closest("[data-space]").dataset.space);
}

function cellAt(map, event) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(map.getScreenCTM().inverse());
  const distances = data.positions.map(([across, down]) => Math.hypot(across - x, down - y));
  return distances.indexOf(Math.min(...distances));
}

function pointsIn(space, cell) {
  return space.cells.flatMap((own, point) => (own === cell ? [point] : []));
}

function circle(cell, radius, kind) {
  const made = document.createElementNS(document.querySelector("svg").namespaceURI, "circle");
  const [cx, cy] = data.positions[cell];
  for (const [name, value] of Object.entries({ cx, cy, r: radius, class: kind })) {
    made.setAttribute(name, value);
  }
  return made;
}

// A dot's area grows with its count, as in the window.
function dots(space, points) {
  const counts = new Map();
  for (const cell of points.map((point) => space.cells[point])) {
    if (cell >= 0) counts.set(cell, (counts.get(cell) ?? 0) + 1);
  }
  const most = Math.max(4, ...counts.values());
  return [...counts].map(([cell, count]) => circle(cell, 0.28 * Math.sqrt(Math.max(count / most, 0.2)), "dot"));
}

function light(maps, points = maps === board ? marked.lit : []) {
  for (const map of maps?.querySelectorAll(".map") ?? []) {
    if (map.closest("[hidden], .side article:not(.chosen)")) continue;
    const space = spaceOf(map);
    const cell = maps === board ? space.cells[marked.ringed] : -1;
    const rings = cell >= 0 ? [circle(cell, 0.42, "halo"), circle(cell, 0.42, "ring")] : [];
    map.querySelector(".marks").replaceChildren(...dots(space, points), ...rings);
  }
}

for (const map of document.querySelectorAll(".map")) {
  const maps = map.closest(".maps");
  const space = spaceOf(map);
  let pointed = null;
  map.onpointermove = (event) => {
    const cell = cellAt(map, event);
    if (cell === pointed) return;
    pointed = cell;
    light(maps, pointsIn(space, cell));
    map.querySelector(".marks").append(circle(cell, 0.48, "ring pointer"));
    map.parentElement.title = space.words[cell];
  };
  map.onpointerleave = () => {
    pointed = null;
    light(maps);
  };
  map.onclick = (event) => {
    if (maps !== board) return;
    marked.lit = pointsIn(space, cellAt(map, event));
    listCell(marked.lit, space.name);
    light(board);
  };
}

const articles = [...(board?.querySelectorAll("article") ?? [])];
const chosen = articles
  .filter((article) => article.classList.contains("chosen"))
  .sort((a, b) => a.style.getPropertyValue("--column") - b.style.getPropertyValue("--column"))
  .map((article) => article.dataset.space);

function arrange(layout) {
  board.className = `maps ${layout}`;
  byId("kind").hidden = layout === "side";
  for (const tab of document.querySelectorAll("[data-layout]")) {
    tab.setAttribute("aria-pressed", tab.dataset.layout === layout);
  }
  for (const part of board.querySelectorAll("[data-kind]")) {
    part.hidden = layout === "wall" && part.dataset.kind !== byId("kind").value;
  }
  for (const article of articles) {
    article.classList.toggle("chosen", chosen.includes(article.dataset.space));
    article.style.setProperty("--column", chosen.indexOf(article.dataset.space) + 1);
  }
  light(board);
}

// A space that is already in view changes places with the other.
function choose(name, column) {
  if (chosen.includes(name)) chosen[chosen.indexOf(name)] = chosen[column];
  chosen[column] = name;
  arrange("side");
  showResults();
}

for (const article of articles) {
  const name = article.dataset.space;
  const options = [...spaces.keys()].map((each) => new Option(each, each, false, each === name));
  const choice = element("select", { ariaLabel: `Show another space than ${name}` }, ...options);
  choice.onchange = () => {
    choose(choice.value, chosen.indexOf(name));
    choice.value = name;
  };
  const heading = article.querySelector("h4");
  heading.append(choice);
  heading.onclick = () => {
    if (!board.classList.contains("wall")) return;
    choose(name, chosen.includes(name) ? chosen.indexOf(name) : chosen.length - 1);
  };
}

if (board) {
  for (const tab of document.querySelectorAll("[data-layout]")) {
    tab.onclick = () => arrange(tab.dataset.layout);
  }
  byId("kind").onchange = () => arrange("wall");
}
