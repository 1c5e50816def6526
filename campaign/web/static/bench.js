// Conveniences only: every form works without this, and every number is worked out by the server.
"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const numberIn = (field) => parseFloat(field.value.replace(",", ".")) || 0;
const sliderOf = (field) => field.previousElementSibling;

for (const button of all("[data-print]")) {
  button.hidden = false;
  button.addEventListener("click", () => window.print());
}

// As one share of a blend slides, the others make room in proportion, within their own bounds.
function rebalance(moved) {
  const shares = all("[data-share] input[name]", moved.closest("fieldset"));
  const others = shares.filter((field) => field !== moved);
  const values = new Map(shares.map((field) => [field, numberIn(field)]));
  const excess = () => [...values.values()].reduce((sum, value) => sum + value, -100);
  const bound = (field) => Number(sliderOf(field)[excess() > 0 ? "min" : "max"]);
  for (let turn = 0; turn < shares.length; turn++) {
    const free = others.filter((field) => Math.abs(values.get(field) - bound(field)) > 1e-9);
    const total = free.reduce((sum, field) => sum + values.get(field), 0);
    const over = excess();
    for (const field of free) {
      const wanted = values.get(field) - over * (total ? values.get(field) / total : 1 / free.length);
      const { min, max } = sliderOf(field);
      values.set(field, Math.min(Math.max(wanted, Number(min)), Number(max)));
    }
  }
  values.set(moved, values.get(moved) - excess());
  for (const [field, value] of values) sliderOf(field).value = field.value = +value.toFixed(2);
}

for (const slider of all("input[type=range]")) {
  const field = slider.nextElementSibling;
  slider.hidden = false;
  slider.value = numberIn(field);
  field.addEventListener("input", () => (slider.value = numberIn(field)));
  slider.addEventListener("input", () => {
    field.value = +Number(slider.value).toPrecision(5);
    if (field.closest("[data-share]")) rebalance(field);
  });
}

// One question at a time, and always a last one for what the form holds by then.
for (const region of all("[data-live]")) {
  const target = document.getElementById(region.dataset.into);
  let isAsking = false;
  let isOutdated = false;

  async function ask(form) {
    isOutdated = true;
    if (isAsking) return;
    isAsking = true;
    target.setAttribute("aria-busy", "true");
    try {
      while (isOutdated) {
        isOutdated = false;
        const sent = [...new FormData(form)].filter(([name]) => /^(input\.|grams\.|batch_g)/.test(name));
        const address = `${region.dataset.live}?${new URLSearchParams(sent)}`;
        const answer = await fetch(address, { headers: { "X-Fragment": "1" } });
        if (answer.status === 202) isOutdated = true; // the models are being fitted
        else if (answer.ok) target.innerHTML = await answer.text();
        else throw new Error(answer.statusText);
      }
    } catch {
      target.textContent = "The page cannot be reached. Is campaign serve still running?";
    }
    target.removeAttribute("aria-busy");
    isAsking = false;
  }
  region.addEventListener("input", (event) => ask(event.target.form));
}

for (const form of all("form[data-most-mb]")) {
  form.addEventListener("change", () => {
    const fields = all("input[type=file]", form);
    const bytes = fields.flatMap((field) => [...field.files]).reduce((sum, f) => sum + f.size, 0);
    const most = form.dataset.mostMb;
    const refusal = bytes > most * 1e6 ? `Uploads are limited to ${most} MB at a time.` : "";
    for (const field of fields) field.setCustomValidity(field.files.length ? refusal : "");
  });
}

// What is typed into any form is not left behind without a word. A form that comes back from a
// refusal or a check holds typing that is not saved either.
const typingIn = (form) =>
  JSON.stringify(
    all("input, select, textarea", form)
      .filter((field) => field.name && field.name !== "who" && field.type !== "hidden")
      .map((field) => (/checkbox|radio/.test(field.type) ? field.checked : field.value)),
  );
const saved = new Map();
for (const form of all("form[data-guard]")) {
  saved.set(form, form.dataset.guard === "unsaved" ? "[]" : typingIn(form));
  form.addEventListener("submit", () => saved.set(form, typingIn(form)));
}
window.addEventListener("beforeunload", (event) => {
  if ([...saved].some(([form, typing]) => typing !== typingIn(form))) event.preventDefault();
});
