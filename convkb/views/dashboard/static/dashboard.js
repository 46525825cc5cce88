// Follows new conversations. Everything else on the dashboard is plain links and forms.
"use strict";

const PAUSE_MS = 2000;
const status = document.getElementById("status");
let revision = document.body.dataset.revision;
let shown = document.getElementById("page").innerHTML;

function isInUse() {
  return !getSelection().isCollapsed || document.querySelector("#page :active") !== null;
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
  try {
    if (document.hidden) return;
    const pulse = await (await fetch(document.body.dataset.pulse)).json();
    status.dataset.state = pulse.stale ? "stale" : "live";
    if (pulse.revision === revision || !("follows" in document.body.dataset) || isInUse()) return;
    const response = await fetch(location.href);
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    swap(fresh.getElementById("page"));
    revision = pulse.revision;
  } catch {
    status.dataset.state = "stopped";
  } finally {
    setTimeout(follow, PAUSE_MS);
  }
}
setTimeout(follow, PAUSE_MS);

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input") && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    document.getElementById("question").select();
  }
});
