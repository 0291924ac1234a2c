// Starts the page, and shows the view that the address names.
import { askAgain, setUpActivity } from "./activity.js";
import { byId, call, showError } from "./common.js";
import { setUpEditor } from "./editor.js";
import { showHooks } from "./hooks.js";

function showView() {
  const view = location.hash === "#activity" ? "activity" : "hooks";
  for (const link of document.querySelectorAll("a")) {
    link.ariaCurrent = link.hash === `#${view}` ? "page" : null;
    byId(`${link.hash.slice(1)}-view`).hidden = !link.ariaCurrent;
  }
  if (view === "activity") askAgain();
  else call("hooks").then(showHooks, showError);
}

try {
  const listing = await call("hooks");
  byId("project").textContent = listing.project;
  setUpEditor(listing.events);
  setUpActivity(listing);
  addEventListener("hashchange", showView);
  showView();
} catch (error) {
  showError(error);
}
