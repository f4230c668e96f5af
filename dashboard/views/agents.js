import { get } from "../api.js";
import { h } from "../dom.js";
import { ago, badge, heading, listing } from "../parts.js";

/** @type {View} */
export async function agents() {
  /** @type {Agents} */
  const { agents, down, busy } = await get("agents");
  /** @type {(Partial<Agents["agents"][number]> & {role: string, health: Content})[]} */
  const rows = [
    ...down.map((role) => ({ role, health: badge("Down", "bad"), description: "Its work waits until it runs." })),
    ...busy.map((role) => ({ role, health: badge("Slow", "waiting"), description: "It did not answer in time." })),
    ...agents.map((agent) => ({ ...agent, health: badge("Live", "good") })),
  ];
  const table = listing("agents", rows, ({ role, instance }) => `${role} ${instance}`, {
    Role: ({ role }) => h("span", { class: "key" }, role),
    Health: ({ health }) => health,
    About: ({ description }) => description,
    "In hand": ({ inHand }) => inHand,
    Instance: ({ instance }) => instance && h("code", {}, instance),
    Version: ({ version }) => version,
    Started: ({ startedAt }) => startedAt && ago(startedAt),
  });
  return { title: "Agents", content: [heading("Agents"), table] };
}
