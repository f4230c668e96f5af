import { z } from "zod";
import type { Bus } from "../../bus/bus.ts";
import { messageOf, Refusal } from "../../domain/errors.ts";
import type { Expert, Outcome, Task } from "../../domain/expert.ts";
import { modificationSchema } from "../../domain/workspace.ts";
import { splitLines } from "../../workspace/text/lines.ts";

const PAGE = 2000;

/** An entry under `experts:` in `aea.yaml`. Only the operator can add an expert: none registers itself. */
export const remoteExpertSchema = z.strictObject({
  name: z.string().regex(/^[a-z][a-z0-9-]{0,39}$/, "Expected lower-case letters, digits and hyphens"),
  description: z.string().min(1),
  /** A ticket with this label is the expert's, with no model. */
  label: z.string().min(1).optional(),
});

const questionSchema = z.union([
  z.object({ list: z.string(), from: z.int().min(1).default(1) }),
  z.object({ read: z.string(), from: z.int().min(1).default(1) }),
]);

const replySchema = z.discriminatedUnion("status", [
  z.object({
    status: z.literal("changed"),
    title: z.string(),
    report: z.string(),
    alerts: z.array(z.string()).default([]),
    modifications: z.array(modificationSchema).min(1),
  }),
  z.object({ status: z.enum(["unchanged", "needs-answer", "answered", "declined", "failed"]), report: z.string() }),
]);

/**
 * Stands in for an expert that is another program on the bus. That program gets the ticket and may read the files; it
 * has no database, no checkout and no credential but the bus's, and what it sends is edited in and judged like any change.
 */
export function remoteExpert({ name, description, label }: z.infer<typeof remoteExpertSchema>, bus: () => Bus): Expert {
  return {
    name,
    description,
    async claim({ labels }) {
      return labels.some((each) => each.toLowerCase() === label?.toLowerCase())
        ? `It is labelled ${label}.`
        : undefined;
    },
    async work({ ticket, workspace, folder }): Promise<Outcome> {
      const { key, summary, description, labels, comments } = ticket;
      const message = { ticket: { key, summary, description, labels, comments }, folder };
      const reply = parse(
        name,
        await bus().converse(`aea.expert.${name}`, message, (asked) => answer(workspace, asked)),
      );
      if (reply.status !== "changed") return reply;
      const { modifications, ...rest } = reply;
      await workspace.apply(modifications);
      return { ...rest, change: await workspace.change() };
    },
  };
}

/** In pages, since a message holds a megabyte at most. */
async function answer(files: Task["workspace"], asked: unknown): Promise<object> {
  const question = questionSchema.parse(asked);
  const all =
    "list" in question
      ? (await files.list()).filter((path) => path.startsWith(question.list))
      : await linesOf(files, question.read);
  const next = question.from + PAGE;
  return { items: all.slice(question.from - 1, next - 1), next: next <= all.length ? next : undefined };
}

async function linesOf(files: Task["workspace"], path: string): Promise<string[]> {
  const source = await files.read(path);
  if (!source) throw new Refusal(`There is no file ${path}.`);
  return splitLines(source.text);
}

function parse(name: string, text: string): z.infer<typeof replySchema> {
  try {
    return replySchema.parse(JSON.parse(text));
  } catch (error) {
    const why = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new Refusal(`The expert ${name} sent a reply that cannot be read: ${why}`);
  }
}
