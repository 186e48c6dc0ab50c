// The page's data, which Python computed, and what the other files share.
// All files are joined into one module. Users' text only ever becomes textContent or a property.

const data = JSON.parse(document.getElementById("data").textContent);
const spaces = new Map(data.spaces.map((space) => [space.name, space]));
document.documentElement.classList.add("live");

function byId(id) {
  return document.getElementById(id);
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function bytesOf(base64) {
  return Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
}
