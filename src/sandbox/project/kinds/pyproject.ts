import { z } from "zod";

export interface Pyproject {
  /** False for a file that only configures tools. */
  readonly isPackage: boolean;
  /** The extras that tests need. */
  readonly extras: readonly string[];
  /** What the package itself needs, with those extras. */
  readonly requirements: readonly string[];
  /** What its developers need besides. */
  readonly tools: readonly string[];
  /** The dependency groups that tests need, in the standard table and in Poetry's. */
  readonly groups: readonly string[];
  readonly poetryGroups: readonly string[];
  /** The versions of Python that it runs on, such as `>=3.10`. */
  readonly python: string | undefined;
}

const FOR_TESTS = ["test", "tests", "testing"];
const FOR_DEVELOPMENT = ["dev", "develop", "development"];

const table = z.record(z.string(), z.unknown()).catch({});
const requirements = z.array(z.union([z.string(), z.object({ "include-group": z.string() })])).catch([]);
const groups = z.record(z.string(), requirements).catch({});
type Groups = z.infer<typeof groups>;

const schema = z.object({
  project: z
    .object({
      name: z.string(),
      "requires-python": z.string().optional(),
      dependencies: requirements,
      "optional-dependencies": groups,
    })
    .optional(),
  "dependency-groups": groups,
  tool: z
    .object({
      poetry: z
        .object({ "dev-dependencies": table, group: z.record(z.string(), z.object({ dependencies: table })).catch({}) })
        .optional(),
    })
    .catch({}),
});

export async function readPyproject(text: string): Promise<Pyproject> {
  const { project, tool, "dependency-groups": declared } = await parsePyproject(text);
  const optional = project?.["optional-dependencies"] ?? {};
  const extras = neededForTests(optional);
  const poetryGroups = tool.poetry?.group ?? {};
  const ofPoetry = [
    tool.poetry?.["dev-dependencies"],
    ...neededForTests(poetryGroups).map((name) => poetryGroups[name]?.dependencies),
  ];
  const needed = [...(project?.dependencies ?? []), ...expandGroups(extras, optional)];
  return {
    isPackage: project !== undefined || tool.poetry !== undefined,
    extras,
    groups: neededForTests(declared),
    poetryGroups: neededForTests(poetryGroups),
    python: project?.["requires-python"],
    // An extra may name the package itself, which must not come from the registry.
    requirements: needed
      .filter((entry) => typeof entry === "string")
      .filter((line) => !namesPackage(line, project?.name)),
    tools: [
      ...expandGroups(neededForTests(declared), declared),
      ...ofPoetry.flatMap((names) => Object.keys(names ?? {})),
    ],
  };
}

/** Parses pyproject.toml. A broken one counts as empty, since pip explains the fault better than we can. */
async function parsePyproject(text: string): Promise<z.infer<typeof schema>> {
  const { parse } = await import("smol-toml");
  try {
    return schema.parse(parse(text));
  } catch {
    return schema.parse({});
  }
}

function neededForTests(named: object): string[] {
  const forTests = FOR_TESTS.filter((name) => name in named);
  return forTests.length > 0 ? forTests : FOR_DEVELOPMENT.filter((name) => name in named);
}

function expandGroups(names: readonly string[], declared: Groups): string[] {
  const included = new Set(names);
  const lines: string[] = [];
  for (const name of included) {
    for (const entry of (Object.hasOwn(declared, name) && declared[name]) || []) {
      if (typeof entry === "string") lines.push(entry);
      else included.add(entry["include-group"]);
    }
  }
  return lines;
}

function namesPackage(requirement: string, name: string | undefined): boolean {
  const canonical = (text = ""): string => text.toLowerCase().replace(/[-_.]+/g, "-");
  return canonical(/^[\w.-]+/.exec(requirement)?.[0]) === canonical(name);
}
