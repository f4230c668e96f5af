/** Where the published specification is at odds with the service, and how that is known. */
export const SPEC_FAULTS: [violation: RegExp, reason: string][] = [
  [/\/users: query permission\.(projectKey|repositorySlug) is unknown/, "The operation's description has them."],
  [/\/users: query (start|limit) is unknown/, "The operation's description says that it gives a page."],
];
