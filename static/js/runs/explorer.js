// A dot of the plot leads to its row, and a row that is led to shows its reasons.

function openTarget() {
  document.querySelector("tr:target details")?.setAttribute("open", "");
}

for (const dot of document.querySelectorAll("circle[data-row]")) {
  dot.addEventListener("click", () => {
    location.hash = dot.getAttribute("data-row") ?? "";
  });
}
addEventListener("hashchange", openTarget);
openTarget();
