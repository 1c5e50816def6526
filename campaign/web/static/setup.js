// Conveniences of the setup's forms. Without them, "More rows" and Save do the same.
"use strict";

(() => {
  const within = (element, selector) => [...element.querySelectorAll(selector)];
  let copies = 0;

  // A blank copy of a list's last row, with the next number in its fields' names.
  function blankAfter(row) {
    const copy = row.cloneNode(true);
    const prefix = row.dataset.prefix;
    const next = prefix.replace(/\d+(?=\.$)/, (number) => Number(number) + 1);
    const suffix = `-${++copies}`;
    for (const each of [copy, ...within(copy, "*")]) {
      for (const name of ["name", "data-prefix"]) {
        if (each.hasAttribute(name)) each.setAttribute(name, each.getAttribute(name).replace(prefix, next));
      }
      for (const name of ["id", "for", "aria-describedby"]) {
        if (each.hasAttribute(name)) each.setAttribute(name, each.getAttribute(name) + suffix);
      }
      if (each.matches("input:not([type=checkbox])")) each.value = each.defaultValue;
      if (each.matches("[type=checkbox]")) each.checked = each.defaultChecked;
      if (each.matches("option")) each.selected = each.defaultSelected;
      each.removeAttribute("open");
      each.removeAttribute("aria-invalid");
    }
    return copy;
  }

  // There is always an empty row or line at the end, so nobody has to ask for one.
  function grow(field) {
    const rows = [];
    for (let row = field.closest("[data-prefix]"); row; row = row.parentElement.closest("[data-prefix]")) {
      if (row.parentElement.matches("[data-grows]") && !row.nextElementSibling) rows.unshift(row);
    }
    for (const row of rows) row.after(blankAfter(row));
  }

  // A name that was typed into a new row is offered by the lists of the same form.
  function offerNewNames(form) {
    for (const list of within(form, "select[data-named-in]")) {
      const added = within(form, `.${list.dataset.namedIn} .entry`)
        .filter((row) => !row.querySelector("[name$='#key']").value)
        .map((row) => row.querySelector("[name$='#name']").value.trim());
      const offered = new Set([...list.options].map((option) => option.value));
      for (const name of added.filter((each) => !offered.has(each))) list.add(new Option(name, name));
    }
  }

  // A property that is picked from the suggestions brings its usual unit.
  function fillInUnit(field) {
    const unit = field.closest(".entry")?.querySelector("[name$='.unit']");
    const picked = [...(field.list?.options ?? [])].find((option) => option.value === field.value.toLowerCase());
    if (unit && picked && !unit.value && field.name.endsWith("#name")) unit.value = picked.text;
  }

  const form = document.getElementById("setup");
  if (!form) return;
  for (const button of within(form, "button.more")) button.hidden = true;
  form.addEventListener("input", (event) => {
    grow(event.target);
    if (!event.inputType || event.inputType === "insertReplacementText") fillInUnit(event.target);
  });
  form.addEventListener("change", (event) => event.target.name.endsWith("#name") && offerNewNames(form));
})();
