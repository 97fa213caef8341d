"use strict";
// Keeping a page up to date. It is changed in place, so that the focus, the scrolling and open sections stay.
const FOLLOW_MILLISECONDS = 2000;
const READERS_OWN_ATTRIBUTES = ["open", "tabindex"];

function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeName !== fresh.nodeName || old.id !== fresh.id) return old.replaceWith(fresh);
  if (old.nodeType !== Node.ELEMENT_NODE) return void (old.nodeValue = fresh.nodeValue);
  // A list of names that changed its order would change what the reader has chosen.
  if (old.matches("[data-drawn-by-script], select")) return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (READERS_OWN_ATTRIBUTES.includes(name) || old.getAttribute(name) === fresh.getAttribute(name)) continue;
    if (name === "style") old.style.cssText = fresh.style.cssText; // the site's policy forbids the attribute
    else if (fresh.hasAttribute(name)) old.setAttribute(name, fresh.getAttribute(name));
    else old.removeAttribute(name);
  }
  morphChildren(old, [...fresh.childNodes]);
}

function morphChildren(parent, fresh) {
  const old = [...parent.childNodes];
  fresh.forEach((child, at) => (old[at] ? morph(old[at], child) : parent.append(child)));
  for (const child of old.slice(fresh.length)) child.remove();
}

async function catchUp(last) {
  const answer = await fetch(location.href, { signal: AbortSignal.timeout(10_000) });
  if (answer.status >= 500) throw new Error(answer.statusText);
  const text = await answer.text();
  if (answer.status !== 200 || text === last) return last;
  const page = new DOMParser().parseFromString(text, "text/html");
  const source = (of) => [of.body.className, of.getElementById("live")?.dataset.base].join();
  // Such a page needs other scripts, or another event's boards.
  if ("standsIn" in document.body.dataset || source(page) !== source(document)) return location.reload();
  document.title = page.title;
  morph(document.querySelector("main"), page.querySelector("main"));
  return text;
}

async function follow() {
  for (let last = ""; ; ) {
    await new Promise((resolve) => setTimeout(resolve, FOLLOW_MILLISECONDS));
    if (document.hidden) continue;
    try {
      last = await catchUp(last);
      element("offline").hidden = true;
    } catch {
      element("offline").hidden = false;
    }
  }
}

if ("follows" in document.body.dataset) follow();
