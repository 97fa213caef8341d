"use strict";
// Uploading, and what only the member may see. The token stays in this tab, and is sent only in a header.
const member = { overview: null, shown: "", evidenceDue: 0, isSending: false };

// As `fetch`, which cannot tell how much of a body has been sent.
function post(path, { headers, body }) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", path);
    request.setRequestHeader("Authorization", headers.Authorization);
    request.upload.onprogress = ({ loaded, total }) => showProgress(loaded / total);
    request.onload = () => resolve(new Response(request.response, { status: request.status, statusText: request.statusText }));
    request.onerror = reject;
    request.send(body);
  });
}

function showProgress(share) {
  element("sent").value = share;
  element("sent-words").textContent = `Sending: ${Math.floor(100 * share)}%`;
}

async function ask(path, body) {
  const { token } = sessionStorage;
  const headers = { Authorization: `Bearer ${encodeURIComponent(token)}` };
  const answer = await (body ? post : fetch)(path, { headers, body }).catch(() => Promise.reject(new Error("the site does not answer")));
  if (sessionStorage.token !== token) throw new Error(""); // the answer is for whoever has signed out
  if (answer.ok) return answer;
  if (answer.status === 401) signOut();
  throw new Error((await answer.json().catch(() => ({}))).error ?? `the site answered ${answer.status} ${answer.statusText}`);
}

function tell(problem) {
  Object.assign(element("problem"), { hidden: !problem, textContent: problem ? `${problem[0].toUpperCase()}${problem.slice(1)}.` : "" });
}

const telling = (work) => (event) => {
  event?.preventDefault();
  tell("");
  work(event).catch((error) => tell(error.message));
};

function signOut() {
  sessionStorage.removeItem("token");
  Object.assign(member, { overview: null, shown: "", evidenceDue: 0 });
  element("sign-in").hidden = false;
  element("signed-in").hidden = true;
  element("upload").reset();
  tell("");
  for (const id of ["member", "standing", "uploads", "evidence"]) element(id).replaceChildren();
  element("token").focus();
}

const agentLink = (name) => Object.assign(made("a", name), { href: `/events/${member.overview.event}/agent?${new URLSearchParams({ name })}` });

function drawnUpload(upload, isNewest) {
  const words = {
    waiting: [upload.ahead ? `waiting, with ${upload.ahead} before it` : "waiting for its check"],
    checking: ["being checked"],
    passed: ["passed, and about to enter"],
    entered: ["entered as ", agentLink(upload.entrant)],
    failed: ["needs fixing, and has not entered"],
  };
  const state = made("p", `${upload.file_name}: `, "headline");
  state.append(...words[upload.state]);
  const checks = Object.assign(made("details"), { open: isNewest });
  checks.append(made("summary", `Upload ${upload.id}, ${new Date(1000 * upload.received).toLocaleString()}`, "note"));
  for (const { passed, warns, trial, remark, details } of upload.checks) {
    const line = made("p", "", passed ? "check" : "check fault");
    line.append(made("strong", warns ? "WARN" : passed ? "ok" : "FAIL"), ` ${trial}: ${remark}`);
    checks.append(line, ...(details ? [made("pre", details)] : []));
  }
  if (upload.has_content) checks.append(Object.assign(made("button", "Download this file"), { value: upload.id, id: `download-${upload.id}` }));
  const card = Object.assign(made("section", "", `upload ${upload.state}`), { id: `upload-${upload.id}` });
  card.append(state, checks);
  return card;
}

function drawnTroubles({ forfeits, log }) {
  return [...forfeits, ...(log ? [{ heading: "What it printed", details: log }] : [])].map(({ heading, details }) => {
    const part = made("details");
    part.append(made("summary", heading), made("pre", details));
    return part;
  });
}

function drawEvidence(evidence) {
  const [standing, troubles] = [[], []];
  if (evidence) {
    const line = made("p", "", "headline");
    line.append(agentLink(evidence.name), `: ${evidence.headline}`);
    standing.push(line, ...evidence.notes.map((note) => made("p", note, "note")));
    troubles.push(...drawnTroubles(evidence));
    if (troubles.length) troubles.unshift(made("h2", `${evidence.name} in the ladder`));
    for (const version of evidence.earlier) troubles.push(made("h3", `Earlier version: ${version.name}`), ...drawnTroubles(version));
  }
  morphChildren(element("standing"), standing);
  morphChildren(element("evidence"), troubles);
}

async function refresh() {
  const text = await (await ask("/api/member")).text();
  if (!sessionStorage.token) return;
  if (text !== member.shown) {
    Object.assign(member, { overview: JSON.parse(text), shown: text, evidenceDue: 0 });
    element("member").textContent = member.overview.name;
    element("sign-in").hidden = true;
    element("signed-in").hidden = false;
    morphChildren(element("uploads"), member.overview.uploads.map((upload, at) => drawnUpload(upload, !at)));
  }
  if (performance.now() < member.evidenceDue) return;
  member.evidenceDue = performance.now() + 5000;
  const evidence = await (await ask("/api/member/evidence")).json();
  if (sessionStorage.token) drawEvidence(evidence);
}

element("sign-in").onsubmit = telling(async () => {
  sessionStorage.token = element("token").value.trim().split(/\s+/).at(-1);
  element("token").value = "";
  await refresh();
  element("file").focus();
});
element("sign-out").onclick = signOut;
async function send(file) {
  const { token } = sessionStorage;
  await refresh();
  const { must_wait, most_bytes } = member.overview;
  if (file.size > most_bytes) throw new Error(`an upload may have at most ${most_bytes >> 20} MB`);
  if (must_wait) throw new Error(must_wait);
  const body = await file.arrayBuffer().catch(() => Promise.reject(new Error("the file cannot be read, or has changed; choose it again")));
  if (sessionStorage.token !== token) return;
  await ask(`/api/uploads?${new URLSearchParams({ name: file.name })}`, body);
  element("upload").reset();
  await refresh();
}

element("upload").onsubmit = telling(async () => {
  const [file] = element("file").files;
  if (member.isSending || !file) return;
  member.isSending = true;
  showProgress(0);
  element("sending").hidden = false;
  try {
    await send(file);
  } finally {
    member.isSending = false;
    element("sending").hidden = true;
  }
});
element("uploads").onclick = (event) => {
  if (event.target.matches("button")) telling(download)(event);
};

async function download({ target }) {
  const upload = member.overview.uploads.find(({ id }) => id === Number(target.value));
  const href = URL.createObjectURL(await (await ask(`/api/uploads/${upload.id}/source`)).blob());
  Object.assign(made("a"), { href, download: upload.file_name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function keepRefreshing() {
  if (sessionStorage.token && !document.hidden) {
    try {
      await refresh();
      element("offline").hidden = true;
    } catch (error) {
      if (sessionStorage.token) element("offline").hidden = false;
      else if (error.message) tell(error.message);
    }
  }
  setTimeout(keepRefreshing, 1000);
}
keepRefreshing();
