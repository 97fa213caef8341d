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
  // A child with an id keeps its node, and so the focus, when others come or go before it.
  const wanted = new Set(fresh.map((node) => node.id));
  for (const child of [...parent.children]) if (child.id && !wanted.has(child.id)) child.remove();
  let old = parent.firstChild;
  for (const child of fresh) {
    if (!old || (old.id && old.id !== child.id)) parent.insertBefore(child, old);
    else {
      const next = old.nextSibling;
      morph(old, child);
      old = next;
    }
  }
  while (old) {
    const next = old.nextSibling;
    old.remove();
    old = next;
  }
}

async function catchUp(last) {
  const answer = await fetch(location.href, { signal: AbortSignal.timeout(10_000) });
  if (answer.status >= 500) throw new Error(answer.statusText);
  const text = await answer.text();
  if (answer.status !== 200 || text === last) return last;
  const page = new DOMParser().parseFromString(text, "text/html");
  // Such a page needs other scripts.
  if ("standsIn" in document.body.dataset || page.body.className !== document.body.className) return location.reload();
  const base = page.getElementById("live")?.dataset.base;
  if (base !== element("live")?.dataset.base) document.dispatchEvent(new CustomEvent("otherevent", { detail: base }));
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
