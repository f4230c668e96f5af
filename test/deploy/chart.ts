import { join } from "node:path";
import { execa } from "execa";
import { parseAllDocuments } from "yaml";
import { ROOT } from "./programs.ts";

export const CHART = join(ROOT, "deploy/helm");
export const ROLES = ["bot", "classifier", "coder", "context", "cpp-sdb", "delivery", "reviewer"];

/** What `helm template` gives for a release named aea. */
export async function render(values: object = {}, file?: string) {
  const files = [...(file ? ["--values", join(CHART, file)] : []), "--values", "-"];
  const { stdout } = await execa("helm", ["template", "aea", CHART, ...files], { input: JSON.stringify(values) });
  const objects = parseAllDocuments(stdout).map((each) => each.toJS());
  const find = (kind: string, name: string) =>
    objects.find((each) => each.kind === kind && each.metadata.name === `aea-${name}`);
  const pod = (name: string) => (find("Deployment", name) ?? find("StatefulSet", name)).spec.template.spec;

  /** A container's variables as the kubelet makes them. */
  function variables(name: string, secret: Record<string, string> = find("Secret", "credentials").data) {
    const made: Record<string, string> = {};
    for (const { name: key, value, valueFrom } of pod(name).containers[0].env) {
      made[key] = valueFrom
        ? atob(secret[valueFrom.secretKeyRef.key])
        : value.replace(/\$\((\w+)\)/g, (whole: string, earlier: string) => made[earlier] ?? whole);
    }
    return made;
  }
  return { text: stdout, objects, find, pod, variables };
}
