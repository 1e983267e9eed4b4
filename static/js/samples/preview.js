// The draw button stands for the choices that were previewed, so it must not outlive them.
const draw = document.querySelector("#draw");

if (draw) {
  document.querySelector("#plan")?.addEventListener("input", () => {
    const status = /** @type {HTMLElement} */ (draw.querySelector("[data-when-changed]"));
    /** @type {HTMLButtonElement} */ (draw.querySelector("button")).disabled = true;
    status.textContent = status.dataset.whenChanged ?? "";
  });
}
