// The inspector: a list of items, one of them in the viewer, and its results in each space.

const MOST_LISTED = 60;
const LEAST_STRIP_PIXELS = 80;
const GRADES = { h: "hit", m: "miss", "-": "" };
const inspector = byId("inspector");
const queries = new Set(data.queries);
let following = null;

function card(number, grade = "") {
  const { name, caption = "", picture, text = "" } = data.items[number];
  const made = element("div", { className: `card ${grade}`, title: `${name} ${caption}\n${text}`.trim() });
  if (picture) made.append(element("img", { alt: name, loading: "lazy", src: picture }));
  if (text) made.append(element("p", {}, text));
  made.append(element("small", {}, element("b", {}, name), ` ${caption}`));
  return made;
}

function asButton(made) {
  return Object.assign(made, { tabIndex: 0, role: "button" });
}

function clickable(number, grade) {
  const made = asButton(card(number, grade));
  made.dataset.item = number;
  return made;
}

function resultStrip(name) {
  const [grading, ...numbers] = spaces.get(name).results[marked.ringed];
  const [grades, tally] = data.gradings[grading];
  const cards = numbers.map((number, place) => clickable(number, GRADES[grades[place]]));
  const form = numbers.some((number) => data.items[number].text) ? "cards texts" : "cards";
  const heading = element("h4", {}, element("span", {}, `Nearest in ${name}`), element("small", {}, tally));
  const strip = element("div", { className: "strip" }, heading, element("div", { className: form }, ...cards));
  strip.dataset.space = name;
  return strip;
}

function showResults() {
  if (marked.ringed === null) return;
  const names = [...new Set([...chosen, ...spaces.keys()])].filter((name) => marked.ringed in spaces.get(name).results);
  const { scrollTop, clientHeight } = byId("results");
  const strips = names.splice(0, 1 + (scrollTop + clientHeight) / LEAST_STRIP_PIXELS).map(resultStrip);
  // Those below the fold follow, so that the click need not wait for them.
  clearTimeout(following);
  following = setTimeout(() => byId("results").append(...names.map(resultStrip)), 100);
  const none = "This item is outside the page's sample, which holds it only as a result of others.";
  byId("results").replaceChildren(...(strips.length ? strips : [element("p", { className: "muted" }, none)]));
}

function showItem(number, { plays = false } = {}) {
  const { mesh, sound } = data.items[number];
  const shown = card(number);
  if (mesh) showMesh(shown, mesh, 440);
  if (sound) shown.append(element("audio", { controls: true, autoplay: plays, src: sound }));
  byId("viewer").querySelector("audio")?.pause();
  byId("viewer").replaceChildren(shown);
  marked.ringed = number;
  for (const each of byId("listed").children) {
    each.classList.toggle("current", Number(each.dataset.item) === number);
  }
  showResults();
  light(board);
}

// Returns those that it lists. Items with results come first, and of many it takes some from all over.
function list(numbers, title) {
  const step = Math.max(1, Math.floor(numbers.length / MOST_LISTED));
  const order = (a, b) => queries.has(b) - queries.has(a) || (a % step) - (b % step);
  const listed = [...numbers].sort(order).slice(0, MOST_LISTED);
  const some = listed.length < numbers.length ? `${listed.length} of ` : "";
  const count = `${some}${numbers.length.toLocaleString("en")} ${numbers.length === 1 ? "item" : "items"}`;
  byId("listed-title").textContent = `${count} ${title}`;
  byId("listed").replaceChildren(...listed.map((number) => clickable(number)));
  byId("listed").scrollLeft = 0;
  return listed;
}

function listCell(points, spaceName) {
  if (!inspector) return;
  const held = points.filter((point) => point < data.items.length);
  const sampled = held.length < points.length ? " that this page holds" : "";
  const listed = list(held, `in this cell of ${spaceName}${sampled}`);
  if (listed.length) showItem(listed[0]);
}

function listMatches() {
  const words = byId("find").value.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = data.items.flatMap(({ name, caption = "", text = "" }, number) => {
    const known = `${name} ${caption} ${text}`.toLowerCase();
    return words.every((word) => known.includes(word)) ? [number] : [];
  });
  list(matches, words.length ? "found" : "in this page");
  marked.lit = words.length ? matches : [];
  light(board);
}

function searchBy(event) {
  const clicked = event.target.closest("[data-item]");
  if (!clicked || event.target.closest("audio") || document.fullscreenElement) return;
  const isElsewhere = !inspector.contains(clicked);
  showItem(Number(clicked.dataset.item), { plays: true });
  if (isElsewhere) inspector.scrollIntoView({ block: "nearest" });
}

if (inspector) {
  document.querySelectorAll("[data-item]").forEach(asButton);
  document.addEventListener("click", searchBy);
  document.addEventListener("keydown", (event) => event.key === "Enter" && searchBy(event));
  byId("find").oninput = listMatches;
  listMatches();
  if (data.first !== null) showItem(data.first);
}
