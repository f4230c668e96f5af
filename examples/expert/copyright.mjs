// An expert as a process of its own: it brings the year in copyright notices up to the one that a ticket names.
// Usage: NATS_URL=nats://USER:PASSWORD@HOST:PORT node examples/expert/copyright.mjs
import { connect } from "@nats-io/transport-node";

const NAME = "copyright";
const NOTICE = /(Copyright (?:\(c\) )?\d{4})(?:-\d{4})?/i;

const { host, username, password } = new URL(process.env.NATS_URL);
const login = { user: username, pass: password, inboxPrefix: `_INBOX.${username}` };
const nats = await connect({ servers: host, ...login, maxReconnectAttempts: -1 });

const self = { role: NAME, instance: String(process.pid), version: "1.0.0", startedAt: new Date().toISOString() };
for (const subject of ["aea.alive", `aea.alive.${NAME}`]) {
  nats.subscribe(subject, { callback: (_error, call) => call.respond(JSON.stringify(self)) });
}

nats.subscribe(`aea.expert.${NAME}`, { queue: NAME, callback: (_error, request) => void serve(request) });

async function serve(request) {
  const task = request.json();
  // AEA sends a task again if it hears nothing of it for a minute.
  const heartbeat = setInterval(() => nats.publish(task.ask), 20_000);
  const reply = await work(task).catch((error) => ({ status: "failed", report: error.message }));
  clearInterval(heartbeat);
  request.respond(JSON.stringify(reply));
}

async function work({ ticket, folder = "", ask }) {
  const said = [ticket.summary, ticket.description, ...ticket.comments.map(({ body }) => body)].join("\n");
  const year = said.match(/\b20\d\d\b/g)?.at(-1);
  if (!year) return { status: "needs-answer", report: "Which year should the notices end in?" };

  const modifications = [];
  for (const path of await allPages(ask, { list: folder })) {
    // A binary file cannot be read, and has no notice.
    const lines = await allPages(ask, { read: path }).catch(() => []);
    const index = lines.findIndex((line) => NOTICE.test(line));
    const [notice, start] = NOTICE.exec(lines[index] ?? "") ?? [];
    if (!notice || notice.endsWith(year)) continue;
    modifications.push({
      path,
      action: "replace",
      line_start: index + 1,
      old_content: notice,
      new_content: `${start}-${year}`,
    });
  }
  if (modifications.length === 0) return { status: "unchanged", report: `Every notice ends in ${year} already.` };
  const report = `Notices changed: ${modifications.length}.`;
  return { status: "changed", title: `Extend copyright notices to ${year}`, report, modifications };
}

async function allPages(ask, question, from = 1) {
  const answer = await nats.request(ask, JSON.stringify({ ...question, from }), { timeout: 60_000 });
  const { items, next, error } = answer.json();
  if (error) throw new Error(error);
  return next ? [...items, ...(await allPages(ask, question, next))] : items;
}
