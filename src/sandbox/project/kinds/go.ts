import type { DetectedProject, ProjectFiles } from "./detector.ts";

export async function detectGo({ has }: ProjectFiles): Promise<DetectedProject | undefined> {
  if (!has("go.mod")) return undefined;
  const install = has("vendor/modules.txt") ? undefined : "go mod download";
  return {
    kind: "Go",
    commands: { install, build: "go build ./...", lint: "go vet ./...", test: "go test ./..." },
    versions: "go version",
    fixers: [{ command: "gofmt -w", files: /\.go$/ }],
    dependencies: {
      // Go compiles its own library on first use, which takes longer than most projects do. Every test links these.
      fetch: "go mod download && go build testing testing/internal/testdeps",
      manifests: /(?:^|\/)go\.(?:mod|sum|work|work\.sum)$/,
      outputs: [],
      complete: true,
    },
  };
}
