// While a page holds a `data-moving` element, keeps its `data-live` parts as the server has them.

const INTERVAL_MS = 2000;

/**
 * A part's markup, without the CSRF token, which differs in every reply.
 * @param {Element} part
 * @returns {string}
 */
function markup(part) {
  return part.outerHTML.replaceAll(/name="csrfmiddlewaretoken" value="[^"]*"/g, "");
}

/**
 * @param {Element} part
 * @returns {HTMLElement[]}
 */
function controls(part) {
  return /** @type {HTMLElement[]} */ ([part, ...part.querySelectorAll("a, button, [tabindex]")]);
}

/**
 * Swaps a part that changed. The keyboard stays on the control of the same name, if there is one.
 * @param {Element} shown
 * @param {Element} fresh
 */
function replace(shown, fresh) {
  if (markup(shown) === markup(fresh)) return;
  const name = (/** @type {Element} */ control) => control.ariaLabel ?? control.textContent;
  const focused = controls(shown).find((control) => control === document.activeElement);
  shown.replaceWith(fresh);
  if (!focused) return;
  controls(fresh)
    .find((control) => name(control) === name(focused))
    ?.focus({ preventScroll: true });
}

/** @returns {Promise<boolean>} Whether the server gave this page. */
async function refresh() {
  const reply = await fetch(location.href, { redirect: "error" }).catch(() => null);
  const text = reply?.ok && (await reply.text().catch(() => ""));
  if (!text) return false;
  const page = new DOMParser().parseFromString(text, "text/html");
  for (const shown of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(shown.id);
    if (fresh) replace(shown, fresh);
  }
  return true;
}

async function follow() {
  const warning = document.getElementById("out-of-touch");
  while (document.querySelector("[data-moving]")) {
    await new Promise((resolve) => setTimeout(resolve, INTERVAL_MS));
    if (document.hidden) continue;
    const answered = await refresh();
    if (warning) warning.hidden = answered;
  }
}

follow();
