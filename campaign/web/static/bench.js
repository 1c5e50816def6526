// Conveniences only: every form works without this, and every number is worked out by the server.
"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

for (const button of all("[data-print]")) {
  button.hidden = false;
  button.addEventListener("click", () => window.print());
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
