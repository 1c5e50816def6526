// A run's page. The server reads every weight and works out every dose.
"use strict";

// Only a page that Back brings back whole remembers what it has sent, and so may correct that.
{
  const form = document.getElementById("record");
  let sent = "";
  let sentBefore = "";
  form.addEventListener("submit", () => {
    const texts = [...new FormData(form)].filter(([name]) => !["attach", "sent-before"].includes(name));
    [sentBefore, sent] = [sent, `${new URLSearchParams(texts)}`];
  });
  form.addEventListener("formdata", (event) => event.formData.set("sent-before", sentBefore));
}

for (const card of document.querySelectorAll("[data-weighing]")) {
  const PAUSE_MS = 350; // so that the 1 of 16.72 is not marked
  const boxes = () => [...card.querySelectorAll(".dose:not([hidden]) input")];
  const twinOf = (element, name) =>
    card.querySelector(`[data-${name}="${CSS.escape(element.dataset[name])}"]`);
  const query = () => {
    const fields = [...new FormData(card.closest("form"))];
    return `${new URLSearchParams(fields.filter(([name]) => /^(grams\.|batch_g$|rest$)/.test(name)))}`;
  };
  let timer;
  let justLeft;

  // The boxes stay in place, as a balance may be typing into one.
  function take(page) {
    for (const part of page.querySelectorAll("[data-part]")) {
      const old = twinOf(part, "part");
      if (!old) continue;
      old.className = part.className;
      if (old.innerHTML !== part.innerHTML) old.replaceChildren(...part.childNodes);
    }
    for (const row of page.querySelectorAll("[data-row]")) {
      const old = twinOf(row, "row");
      if (!old) continue;
      [old.className, old.hidden] = [row.className, row.hidden];
      const box = old.querySelector("input");
      box.ariaInvalid = row.matches(".refused") ? "true" : null;
      if (row.dataset.grams && box !== document.activeElement) box.value = row.dataset.grams;
    }
    if (justLeft?.ariaInvalid && !document.activeElement.value) justLeft.focus();
    justLeft = null;
  }

  async function ask() {
    clearTimeout(timer);
    const asked = query();
    try {
      const answer = await fetch(`${card.dataset.weighing}?${asked}`);
      if (!answer.ok) throw new Error(answer.statusText);
      const page = new DOMParser().parseFromString(await answer.text(), "text/html");
      if (asked === query()) take(page);
    } catch {
      card.querySelector("[data-part=summary]").textContent =
        "The doses cannot be checked. Is campaign serve still running?";
    }
  }

  card.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(ask, PAUSE_MS);
  });
  card.addEventListener("change", (event) => {
    justLeft = event.target.matches(".dose input") ? event.target : null;
    ask();
  });
  // A new reading replaces the one in the box.
  card.addEventListener("focusin", (event) => event.target.matches(".dose input") && event.target.select());
  card.querySelector(".dose input:focus")?.select();
  card.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !event.target.matches(".dose input")) return;
    event.preventDefault();
    if (!event.target.value.trim()) return; // the second half of a balance's line end
    const next = boxes()[boxes().indexOf(event.target) + 1];
    (next ?? document.getElementById("save")).focus();
  });
  // After Back, the browser may have filled the boxes in.
  window.addEventListener("pageshow", () => boxes().some((box) => box.value !== box.defaultValue) && ask());
}
