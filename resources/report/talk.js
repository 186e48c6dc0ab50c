// The talk: one slide at a time, by the buttons or the arrow keys.

const talk = byId("talk");
const slides = [...document.querySelectorAll(".slide")];
let current = 0;

function showSlide(number) {
  slides[current].querySelector("audio")?.pause();
  current = Math.max(0, Math.min(slides.length - 1, number));
  slides.forEach((slide, place) => slide.classList.toggle("current", place === current));
  byId("step").textContent = `Step ${current + 1} of ${slides.length}`;
  byId("back").disabled = current === 0;
  byId("next").disabled = current === slides.length - 1;
}

function isTalkInView() {
  const { top, bottom } = talk.getBoundingClientRect();
  return top < 0.75 * innerHeight && bottom > 0.25 * innerHeight;
}

if (talk) {
  for (const query of talk.querySelectorAll("[data-mesh]")) {
    const camera = query.closest(".slide").dataset.camera;
    showMesh(query, query.dataset.mesh, 768, camera?.split(" ").map(Number));
  }
  byId("back").onclick = () => showSlide(current - 1);
  byId("next").onclick = () => showSlide(current + 1);
  byId("whole").onclick = () => (document.fullscreenElement ? document.exitFullscreen() : talk.requestFullscreen());
  document.addEventListener("keydown", (event) => {
    const way = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const isTaken = event.altKey || event.metaKey || event.target.closest("input, select, canvas, audio");
    if (way && !isTaken && isTalkInView()) showSlide(current + way);
  });
  showSlide(0);
}
