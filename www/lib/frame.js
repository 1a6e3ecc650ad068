// The page for an iframe: its fragment holds the element's attributes.

import { OffloadPlan } from "./element.js";

const element = /** @type {OffloadPlan} */ (document.querySelector("offload-plan"));

function readAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  for (const name of [...OffloadPlan.observedAttributes, "theme"]) {
    const value = fields.get(name);
    if (value === null) element.removeAttribute(name);
    else element.setAttribute(name, value);
  }
}

document.body.style.margin = element.style.margin = "0";
readAddress();
addEventListener("hashchange", readAddress);
// The height is all that is sent, so any page may have it.
new ResizeObserver(() => {
  parent.postMessage({ type: "offplan-height", height: element.offsetHeight }, "*");
}).observe(element);
