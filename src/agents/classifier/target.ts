import { code, type Markdown } from "../../domain/markdown.ts";
import type { Ticket } from "../../domain/ticket.ts";
import { findServed, type Served } from "../../jobs/site.ts";
import { isBranchName } from "../../workspace/git/branch-name.ts";

export interface Target {
  readonly served: Served;
  /** From a `branch:` label. */
  readonly base: string | undefined;
  /** The labels that decided it, as they are spelt on the ticket. */
  readonly labels: readonly string[];
}

/** The repository and base that a ticket's labels name, or what to ask its author. */
export function targetOf(
  ticket: Pick<Ticket, "project" | "labels">,
  repositories: readonly Served[],
): Target | { readonly ask: Markdown } {
  const allowed = repositories.filter(({ projects }) => projects.includes(ticket.project));
  const choices = allowed.map(({ name }) => code(`repo:${name}`)).join(", ");
  const repoLabels = ticket.labels.filter((label) => /^repo:/i.test(label));
  const branchLabels = ticket.labels.filter((label) => /^branch:/i.test(label));
  for (const labels of [repoLabels, branchLabels]) {
    if (labels.length > 1) return { ask: `These labels disagree: ${labels.map(code).join(", ")}. Keep one of them.` };
  }

  const [name, base] = [repoLabels, branchLabels].map(([label]) => label?.slice(label.indexOf(":") + 1));
  const served =
    name === undefined
      ? allowed.find(({ defaultFor }) => defaultFor.includes(ticket.project))
      : findServed(allowed, name);
  if (!served && name === undefined)
    return { ask: `Which repository is this for? Add one of these labels: ${choices}.` };
  if (!served)
    return { ask: `${code(name ?? "")} is not set up for this project. Use one of these labels: ${choices}.` };
  if (base !== undefined && !isBranchName(base)) {
    return { ask: `${code(base)} cannot be the name of a branch. Correct the ${code("branch:")} label.` };
  }
  return { served, base, labels: [...repoLabels, ...branchLabels] };
}
