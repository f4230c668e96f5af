const LOCK_FILE = /(?:\.lock|\.lockfile|[-.]lock\.(?:json|ya?ml)|(?:^|\/)(?:npm-shrinkwrap\.json|go\.sum))$/;

/** Whether a package manager writes this file, so that nobody reviews it line by line. */
export function isLockFile(path: string): boolean {
  return LOCK_FILE.test(path);
}
