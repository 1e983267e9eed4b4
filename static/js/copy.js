/** Copies a link or token that is shown only once. */
for (const button of document.querySelectorAll("button[data-copies]")) {
  const field = /** @type {HTMLInputElement} */ (
    document.getElementById(button.getAttribute("data-copies") ?? "")
  );
  button.addEventListener("click", async () => {
    field.select();
    try {
      await navigator.clipboard.writeText(field.value);
      button.textContent = "Copied";
    } catch {
      // Browsers keep the clipboard from pages on plain HTTP.
      button.textContent = "Press Ctrl+C";
    }
  });
}
