// Calls to the desk's server, and the settings that go with them.

const page = document.documentElement.dataset;

export const settings = {
  named: false,
  grouped: true,
  ownShare: true,
  isInvited: Boolean(page.ta),
  get marker() {
    return page.ta || localStorage.getItem("marker") || page.marker;
  },
  set marker(name) {
    localStorage.setItem("marker", name.trim());
  },
};

// The server answered, and said no. Any other error means that it could not be reached.
export class Refusal extends Error {}

const tab = String(Math.random());

async function call(address, options) {
  const headers = {
    "X-XSRFToken": page.xsrf,
    "X-Tab": tab,
    "X-Names": settings.named,
    "Content-Type": "application/json",
  };
  const response = await fetch(`review/api/${address}`, { headers, ...options });
  if (response.status === 403) throw new Error("Your link no longer works. Open a current one.");
  const reply = await response.json();
  if (response.ok) return reply;
  throw response.status === 503 ? new Error(reply.message) : new Refusal(reply.message);
}

export const get = (name, query = {}) => call(`${name}?${new URLSearchParams(query)}`);

export const post = (action) =>
  call("action", {
    method: "POST",
    body: JSON.stringify(action, (_, value) => value?.toWellFormed?.() ?? value),
  });

export const explain = (error) =>
  error instanceof TypeError
    ? "The desk does not answer. Is bayes-ex review running?"
    : error.message;
