import type { ForgeHost, ForgeKind } from "../../src/domain/forge.ts";
import type { Hook, Standin } from "./server.ts";

/** Who acts on the forge: two people with write access, one without, and another automated account that may write. */
export type Actor = "reviewer" | "maintainer" | "stranger" | "other-bot";

export interface SeenComment {
  id: string;
  author: Actor | "aea";
  /** As the forge stores it. */
  text: string;
  /** The first comment of its thread, where the forge has threads. */
  replyTo?: string;
}

export interface SeenPull {
  number: number;
  title: string;
  body: string;
  branch: string;
  base: string;
  state: "open" | "merged" | "closed";
  draft: boolean;
  /** Account ids. */
  reviewers: string[];
  /** Review bodies included. */
  comments: SeenComment[];
}

export interface InlineComment {
  path: string;
  line: number;
  startLine?: number;
  text: string;
}

/** What people and CI do on a forge, alike for each stand-in and for a real Gitea. Every act sends its webhooks. */
export interface ForgeDriver {
  kind: ForgeKind;
  /** This forge's entry under `forges:` in `aea.yaml`, with the secrets themselves. */
  settings: { kind: ForgeKind; url: string; token?: string; webhookSecret: string; [more: string]: unknown };
  /** The product's connector, given those settings. */
  connect(): ForgeHost;
  /** Absent for a real server. */
  standin?: Standin;
  accountId(actor: Actor): string;

  /** Hosts a copy of the local repository as `OWNER/NAME`, with `main` as its default branch. */
  createRepository(name: string, from: string): Promise<void>;
  /** Where the repository's webhooks go, signed with `settings.webhookSecret`. */
  sendWebhooksTo(repo: string, url: Hook["url"]): Promise<void>;
  /** The bare repository on disk, for reading. */
  gitDir(repo: string): string;
  /** The maintainer pushes a commit that writes these files. Returns its id. */
  push(repo: string, branch: string, files: Record<string, string | Uint8Array>): Promise<string>;

  /** The maintainer works on the branch in a clone, with any git commands, and force-pushes. Returns the new head. */
  rewrite(repo: string, branch: string, change: (clone: string) => Promise<unknown>): Promise<string>;
  /** Pull requests into it follow, and so does the default branch. */
  renameBranch(repo: string, from: string, to: string): Promise<void>;
  /** A stand-in then knows it only by the new name. */
  renameRepository(from: string, to: string): Promise<void>;
  retarget(repo: string, number: number, base: string): Promise<void>;

  pulls(repo: string): Promise<SeenPull[]>;
  /** For a real server, where reading all of them takes several requests for each. */
  pull?(repo: string, number: number): Promise<SeenPull>;
  /** Returns the ids of the inline comments. Where a forge has no review body, the body is an ordinary comment. */
  review(
    repo: string,
    number: number,
    review: {
      by: Actor;
      verdict: "changes-requested" | "approved" | "commented";
      body?: string;
      inline?: InlineComment[];
    },
  ): Promise<string[]>;
  comment(repo: string, number: number, comment: { by: Actor; text: string; replyTo?: string }): Promise<string>;
  /** Reports a CI job on a commit. With `url` the job ran elsewhere; with `log`, on the forge's own CI if it has one. */
  reportCi(
    repo: string,
    commit: string,
    run: { name: string; state: "pending" | "passed" | "failed"; log?: string; url?: string },
  ): Promise<void>;
  /** A real merge commit, or else a squash. Throws on a conflict or a draft. */
  merge(repo: string, number: number, how?: "merge" | "squash"): Promise<void>;
  decline(repo: string, number: number): Promise<void>;
  close(): Promise<void>;
}
