/** What the detected commands leave in a tree, as lines of a `.gitignore`. Few repositories ignore all of them. */
export const BUILD_OUTPUTS: readonly string[] = [
  ...["node_modules", ".venv", "__pycache__", "*.egg-info", ".pytest_cache", ".ruff_cache", ".mypy_cache"],
  ...[".aea-build", ".aea.gradle", ".gradle"],
];

/** Whether a path is, or lies in, something that the detected commands leave behind. */
export function isBuildOutput(path: string): boolean {
  const matches = (name: string, output: string): boolean =>
    output.startsWith("*") ? name.endsWith(output.slice(1)) : name === output;
  return path.split("/").some((name) => BUILD_OUTPUTS.some((output) => matches(name, output)));
}
