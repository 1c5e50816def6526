// What needs the models arrives after the page. Without this, a link or a button asks for it.
"use strict";

{
  async function fill(target, address) {
    try {
      let answer;
      do answer = await fetch(address());
      while (answer.status === 202); // the server waits a while each time, as the models are fitted
      if (!answer.ok) throw new Error(answer.statusText);
      target.innerHTML = await answer.text();
    } catch {
      target.textContent = "The page cannot be reached. Is campaign serve still running?";
    }
  }

  for (const target of all("[data-follows]")) {
    for (const each of all("[data-until-then]", target)) each.hidden = !each.hidden;
    fill(target, () => target.dataset.follows);
  }

  // The address keeps up with the controls, so that Back and Reload draw both them and the
  // prediction from it. One question is asked at a time, and always a last one.
  for (const form of all("#what-if")) {
    const target = document.getElementById("prediction");
    const query = () => `${new URLSearchParams(new FormData(form))}`;
    let shown = query();

    async function predict() {
      if (target.hasAttribute("aria-busy")) return;
      target.setAttribute("aria-busy", "true");
      while (shown !== query()) {
        await fill(target, () => `${target.dataset.from}?${(shown = query())}`);
      }
      target.removeAttribute("aria-busy");
    }
    const remember = () => history.replaceState(null, "", `?${query()}`);
    let pause;
    form.addEventListener("input", () => {
      predict();
      clearTimeout(pause);
      pause = setTimeout(remember, 200); // browsers limit how often the address may change
    });
    form.addEventListener("change", remember);
    window.addEventListener("pageshow", (event) => {
      if (event.persisted) shown = null; // a question may have been cut off, or results added
      predict();
    });
  }

  // A size that was typed counts for "Queue this run", even if Resize was not pressed.
  for (const field of all("#size [name=batch_g]")) {
    field.addEventListener("input", () => {
      for (const each of all("[data-sized] [name=batch_g]")) each.value = field.value;
    });
  }
}
