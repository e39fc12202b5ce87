// The unit decides what the screen shows. This asks it, shows it, and passes touches back.

import { Keyboard } from "./keyboard.js";

const LIVE_POLL_MS = 150;
const POLL_MS = 1000;
const PREVIEW_MS = 80;
const AWAKE_MS = 2000;
const SCAN_GAP_MS = 250; // a scanner types its whole code without such a pause
const TOAST_MS = 6000;

const toast = document.getElementById("toast");
const offline = document.getElementById("offline");
let screen = document.querySelector("main");
let liveHtml = [];
let keyboard = null;
let actions = 0; // odd while one is under way; a poll that an action overtook is void
let toastTimer;

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function ask(path, fields) {
  const headers = { "Kiosk-Session": sessionStorage.session ?? "" };
  const post = fields && { method: "POST", body: new URLSearchParams(fields) };
  return fetch(path, { headers, ...post });
}

function complain(text) {
  toast.textContent = text;
  toast.hidden = !text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (toast.hidden = true), TOAST_MS);
}

// On the same page only its live parts are replaced, so that no touch or typed text is lost.
function show(html) {
  const fresh = new DOMParser().parseFromString(html, "text/html").querySelector("main");
  const parts = [...fresh.querySelectorAll("[data-live]")];
  const changed = parts.filter((part) => !liveHtml.includes(part.outerHTML));
  liveHtml = parts.map((part) => part.outerHTML);
  offline.hidden = true;
  if (fresh.dataset.page === screen.dataset.page) {
    for (const part of changed) document.getElementById(part.id).replaceWith(part);
    return;
  }
  screen.replaceWith(fresh);
  screen = fresh;
  complain("");
  const board = screen.querySelector("[data-keys]");
  keyboard = board && new Keyboard(board, () => submit(board.closest("form")));
  const canvas = screen.querySelector("canvas");
  if (canvas) showPreviews(canvas);
}

// While the unit is silent the screen is emptied: nothing would lock it.
function showOffline() {
  show('<main data-page="offline"></main>');
  offline.hidden = false;
}

async function act(path, fields = {}) {
  if (actions % 2) return;
  actions++;
  document.body.ariaBusy = true;
  try {
    const answer = await ask(path, { ...fields, page: screen.dataset.page });
    const text = await answer.text();
    if (answer.headers.has("Kiosk-Session")) {
      sessionStorage.session = answer.headers.get("Kiosk-Session");
    }
    if (answer.ok) {
      show(text);
    } else {
      complain(text);
      keyboard?.forgetSecrets();
    }
  } catch {
    showOffline();
  } finally {
    actions++;
    document.body.ariaBusy = false;
  }
}

function submit(form) {
  act(form.dataset.post, Object.fromEntries(new FormData(form)));
}

// Each page has a canvas of its own, so a late picture cannot land on the next child's.
async function showPreviews(canvas) {
  while (canvas.isConnected) {
    const answer = await ask("/preview").catch(() => null);
    if (answer?.status === 200) {
      const picture = await createImageBitmap(await answer.blob());
      canvas.getContext("bitmaprenderer").transferFromImageBitmap(picture);
    }
    await sleep(PREVIEW_MS);
  }
}

async function poll() {
  for (let askedAt = -Infinity; ; await sleep(LIVE_POLL_MS)) {
    const due = screen.querySelector("canvas") || performance.now() - askedAt > POLL_MS;
    const before = actions;
    if (!due || before % 2) continue;
    askedAt = performance.now();
    try {
      const answer = await ask("/screen");
      const text = await answer.text();
      if (actions === before) (answer.ok ? show : complain)(text);
    } catch {
      showOffline();
    }
  }
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button[data-post]");
  if (button) act(button.dataset.post, { choice: button.value });
});
document.addEventListener("change", () => keyboard?.moveTo(keyboard.field));
document.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("contextmenu", (event) => event.preventDefault());

let touchedAt = 0;
for (const type of ["pointerdown", "keydown"]) {
  document.addEventListener(type, () => {
    toast.hidden = true;
    if (performance.now() - touchedAt < AWAKE_MS) return;
    touchedAt = performance.now();
    ask("/awake", {}).catch(() => null);
  });
}

// The scanner is a keyboard. Its code is gathered here, whatever has the focus, so that it is
// whole though the page changed under it, and its Enter never presses a button.
let scanned = "";
let keyAt = 0;
document.addEventListener("keydown", (event) => {
  if (event.timeStamp - keyAt > SCAN_GAP_MS) scanned = "";
  keyAt = event.timeStamp;
  const idField = keyboard?.field.name === "id" ? keyboard.field : null;
  if (event.ctrlKey || event.metaKey) return event.preventDefault(); // a code's control characters
  if (event.key.length === 1) {
    if (idField && keyboard.tapped) [idField.value, keyboard.tapped] = ["", false];
    if (keyboard) keyboard.field.focus();
    else event.preventDefault();
    scanned += event.key;
  } else if (event.key === "Backspace") {
    scanned = "";
  } else if (["Enter", "Tab"].includes(event.key) && (scanned || event.target.matches("input"))) {
    event.preventDefault();
    if (idField && scanned.endsWith(idField.value)) idField.value = scanned;
    if (keyboard) keyboard.enter();
    else if (screen.dataset.scan) act(screen.dataset.scan, { id: scanned });
    else complain("Finish or cancel this step before you scan a wristband.");
    idField?.select(); // if it is refused, the next scan replaces it
    scanned = "";
  }
});

poll();
