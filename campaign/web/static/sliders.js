// A slider for each number of a formulation. The numbers are what is sent.
"use strict";

{
  const numberIn = (field) => parseFloat(field.value.replace(",", ".")) || 0;
  const sliderOf = (field) => field.previousElementSibling;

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
    const follow = () => (slider.value = numberIn(field));
    follow();
    field.addEventListener("input", follow);
    window.addEventListener("pageshow", follow);
    slider.addEventListener("input", () => {
      field.value = +Number(slider.value).toPrecision(5);
      if (field.closest("[data-share]")) rebalance(field);
    });
  }
}
