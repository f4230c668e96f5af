import { cp } from "node:fs/promises";
import { join } from "node:path";
import { planRecipe } from "../../src/agents/cpp-sdb/plan.ts";
import { folderOnDisk, loadRecipe, REPOSITORY_GUIDES } from "../../src/agents/cpp-sdb/recipe/load.ts";
import { readSpecification } from "../../src/agents/cpp-sdb/spec/read.ts";
import { GUIDES } from "../../src/cli/guides.ts";
import { readTicketFile } from "../../src/cli/ticket-file.ts";
import { withLocalRepository } from "../../src/workspace/git/local.ts";
import { type ModelRequest, startModel } from "../../test/standins/model.ts";
import { editedBytes, runTicket } from "./commands.ts";
import { gitIn, type Subject } from "./subjects.ts";

const RECIPE = "steel";

export interface Prompts {
  /** With a model configured. */
  readonly templateRequests: number;
  readonly guideRequests: number;
  /** Of the whole requests: instructions, excerpts and the answer's schema. */
  readonly guideBytes: number;
  readonly editedBytes: number;
}

/** Works the ticket with the shipped recipe, then with a copy that has only guides. Both must write the same code. */
export async function promptsFor(subject: Subject): Promise<Prompts> {
  const drafts = await draftsByGuide(subject);
  const model = await startModel((request) => ({ modifications: [insertionFor(request, drafts)] }));
  try {
    const byTemplate = await runTicket(subject, model.env);
    const templateRequests = model.requests.splice(0).length;
    const guided = await withGuidesOnly(subject);
    const byGuide = await runTicket(guided, model.env);
    const difference = await gitIn(guided.repo, "diff", "--name-only", byTemplate.tree, byGuide.tree, "--", "src");
    if (difference) throw new Error(`The guide path wrote other code than the templates in:\n${difference}`);
    return {
      templateRequests,
      guideRequests: model.requests.length,
      guideBytes: model.requests.reduce((sum, { body }) => sum + Buffer.byteLength(JSON.stringify(body)), 0),
      editedBytes: await editedBytes(subject, byTemplate.tree),
    };
  } finally {
    await model.close();
  }
}

async function withGuidesOnly(subject: Subject): Promise<Subject> {
  const repo = `${subject.repo}-guided`;
  await cp(subject.repo, repo, { recursive: true });
  const filter = (path: string): boolean => !path.endsWith(".liquid");
  await cp(join(GUIDES, RECIPE), join(repo, REPOSITORY_GUIDES, RECIPE), { recursive: true, filter });
  await gitIn(repo, "add", REPOSITORY_GUIDES);
  await gitIn(repo, "commit", "-m", "Add the recipe without its templates");
  return { ...subject, repo };
}

/** The stand-in is right at its first try: it answers each guide with what that site's template writes. */
async function draftsByGuide({ repo, ticket }: Subject): Promise<{ guide: string; text: string | undefined }[]> {
  const recipe = await loadRecipe(RECIPE, folderOnDisk(join(GUIDES, RECIPE)));
  const reading = await readSpecification(recipe.shape, { ...(await readTicketFile(ticket, [])), model: undefined });
  if (reading.status === "questions") throw new Error(reading.report);
  const { sites } = await withLocalRepository(repo, (repository) =>
    planRecipe(recipe, repository.snapshot("HEAD"), reading.specification),
  );
  return sites.map((each) => ({ guide: each.site.guide.trim(), text: each.found ? each.draft?.text : undefined }));
}

function insertionFor(
  { instructions, material }: ModelRequest,
  drafts: Awaited<ReturnType<typeof draftsByGuide>>,
): object {
  const after = Number(/^Task: .* line (\d+)/m.exec(material)?.[1]);
  const excerpt = [...material.matchAll(/^(\d+)\| (.*\S.*)$/gm)];
  const [, line, quoted] = excerpt.findLast(([, number]) => Number(number) <= after) ?? [];
  return {
    path: /^File: (.+)$/m.exec(material)?.[1],
    action: "insert",
    old_content: quoted,
    line_start: Number(line),
    new_content: drafts.find(({ guide }) => instructions.includes(guide))?.text,
  };
}
