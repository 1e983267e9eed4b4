// The draw button stands for the choices that were previewed, so it must not outlive them.
const draw = document.querySelector("#draw");
const plan = /** @type {HTMLFormElement} */ (document.querySelector("#plan"));

/** @param {HTMLInputElement | HTMLOptionElement} field */
function isChanged(field) {
  if (field instanceof HTMLOptionElement) return field.defaultSelected && !field.selected;
  return field.matches("[type=checkbox], [type=radio]")
    ? field.checked !== field.defaultChecked
    : field.value !== field.defaultValue;
}

function withdraw() {
  const status = /** @type {HTMLElement} */ (draw.querySelector("[data-when-changed]"));
  /** @type {HTMLButtonElement} */ (draw.querySelector("button")).disabled = true;
  status.textContent = status.dataset.whenChanged ?? "";
}

if (draw) {
  plan.addEventListener("input", withdraw);
  // Typed before this script came, or put back by the browser.
  addEventListener("pageshow", () => {
    if ([...plan.querySelectorAll("input, option")].some(isChanged)) withdraw();
  });
}
