/**
 * The mount points inside a sandbox. They are the same for every job, so that what one installed works for the next.
 */
export const SANDBOX_PATHS = { tree: "/aea/tree", home: "/aea/home", doors: "/aea/doors" };

/** `AEA_TOOLS` is where commands keep the programs and data that are no part of the project. */
export const SANDBOX_USER = {
  HOME: SANDBOX_PATHS.home,
  AEA_TOOLS: `${SANDBOX_PATHS.home}/tools`,
  TMPDIR: "/tmp",
  USER: "sandbox",
  LOGNAME: "sandbox",
};

/** The sandbox's `/etc/passwd`. Java and others take the home folder from there and not from `HOME`. */
export function passwdFor(user: number, group: number): string {
  return `sandbox:x:${user}:${group}::${SANDBOX_PATHS.home}:/bin/sh\n`;
}
