// Runs before the build that npm starts by itself. When it installs from git with --global, npm passes that flag on to
// the installation of the build's tools, and so leaves them out.
try {
  import.meta.resolve("esbuild");
} catch {
  console.error(`AEA cannot be built without its development dependencies. In a checkout, run \`npm ci\`.
To install it globally from git, take two steps:

  npm pack git+URL
  npm install --global ./aea-${process.env.npm_package_version}.tgz`);
  process.exit(1);
}
