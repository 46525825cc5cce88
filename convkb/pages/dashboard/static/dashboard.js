// Follows new conversations and keeps the reader's place. Everything else on the dashboard is plain links and forms.
"use strict";

const PAUSE_MS = 2000, LONGEST_PAUSE_MS = 6000;
const status = document.getElementById("status");
let revision = document.body.dataset.revision;
let shown = document.getElementById("page").innerHTML;

function isInUse() {
  const fields = [...document.querySelectorAll("#page input, #page textarea")];
  const isTyping = fields.some((field) => field === document.activeElement || field.value !== field.defaultValue);
  return isTyping || !getSelection().isCollapsed || document.querySelector("#page :active") !== null;
}

function swap(fresh) {
  const page = document.getElementById("page");
  if (fresh.innerHTML === shown) return;
  shown = fresh.innerHTML;
  const controls = (root) => [...root.querySelectorAll("a, button, summary")];
  const name = (control) => control.outerHTML + (control.form?.elements.id?.value ?? "");
  const focused = page.contains(document.activeElement) ? name(document.activeElement) : null;
  for (const details of fresh.querySelectorAll("details[id]")) {
    details.open = document.getElementById(details.id)?.open ?? details.open;
  }
  page.replaceWith(fresh);
  controls(fresh).find((control) => name(control) === focused)?.focus({ preventScroll: true });
}

async function follow() {
  const began = performance.now();
  try {
    if (document.hidden) return;
    const answer = await fetch(document.body.dataset.pulse);
    if (answer.status === 403) throw new Error("another run has this port now");
    const pulse = answer.ok ? await answer.json() : { stale: true, revision };
    status.dataset.state = pulse.stale ? "stale" : "live";
    if (pulse.revision === revision || !("follows" in document.body.dataset) || isInUse()) return;
    const response = await fetch(location.href);
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    if (isInUse()) return;
    swap(fresh.getElementById("page"));
    revision = pulse.revision;
  } catch {
    status.dataset.state = "stopped";
  } finally {
    // With years of transcripts each look takes longer; resting 25 times as long keeps the machine quiet.
    setTimeout(follow, Math.min(LONGEST_PAUSE_MS, Math.max(PAUSE_MS, 25 * (performance.now() - began))));
  }
}
setTimeout(follow, PAUSE_MS);

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input, textarea") && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    document.getElementById("question").select();
  }
});

document.addEventListener("click", async (event) => {
  const button = event.target.closest("button");
  // By the second click of two, the next entry's button may have moved under the pointer.
  if (button?.form && event.detail > 1) event.preventDefault();
  if (!button?.dataset.copies) return;
  const text = document.getElementById(button.dataset.copies);
  try {
    await navigator.clipboard.writeText(text.value);
    button.textContent = button.dataset.copied;
  } catch {
    text.select();
    button.textContent = button.dataset.refused;
  }
});

// An edited brief outlasts a reload. It is kept for this tab only, since it quotes the person's conversations.
const draftName = (field) => `${location.pathname} ${field.dataset.keptAs}`;
function noteEdit(field) {
  const isEdited = field.value !== field.defaultValue;
  if (isEdited) sessionStorage.setItem(draftName(field), field.value);
  else sessionStorage.removeItem(draftName(field));
  document.getElementById("revert").hidden = !isEdited;
  const copy = field.form.querySelector("[data-copies]");
  copy.textContent = copy.dataset.label;
}
document.addEventListener("input", (event) => event.target.dataset.keptAs && noteEdit(event.target));
document.addEventListener("reset", (event) => {
  const field = event.target.querySelector("[data-kept-as]");
  field.value = field.defaultValue;
  noteEdit(field);
});
for (const field of document.querySelectorAll("[data-kept-as]")) {
  field.value = sessionStorage.getItem(draftName(field)) ?? field.value;
  noteEdit(field);
}

// A button in a long list reloads the page; come back to the same place, for the eye and for the keyboard.
const entries = () => [...document.querySelectorAll("#page .entry")];
document.addEventListener("submit", (event) => {
  const entry = entries().indexOf(event.target.closest(".entry"));
  if (entry >= 0) sessionStorage.place = JSON.stringify({ path: location.pathname, y: scrollY, entry });
});
const place = JSON.parse(sessionStorage.place ?? "{}");
sessionStorage.removeItem("place");
if (place.path === location.pathname) {
  scrollTo(0, place.y);
  const entry = entries()[place.entry] ?? entries().at(-1);
  entry?.setAttribute("tabindex", "-1");
  entry?.focus({ preventScroll: true });
}
