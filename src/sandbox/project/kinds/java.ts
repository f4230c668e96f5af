import { type DetectedProject, foldersWith, type ProjectFiles } from "./detector.ts";

/**
 * Surefire downloads its part for JUnit or TestNG only once it has found a test class, and `dependency:go-offline`
 * misses that part. So the tests are started, with a filter that none passes. What does not compile is the build's to tell.
 */
const START_NO_TEST = [
  '"-Dtest=*Test*#aeaRunsNone"',
  "-DfailIfNoTests=false",
  "-Dsurefire.failIfNoSpecifiedTests=false",
  "-Dmaven.test.failure.ignore",
  "-Dmaven.compiler.failOnError=false",
].join(" ");

export async function detectMaven(projectFiles: ProjectFiles): Promise<DetectedProject | undefined> {
  if (!projectFiles.has("pom.xml")) return undefined;
  const wrapped = projectFiles.has("mvnw") && projectFiles.has(".mvn/wrapper/maven-wrapper.properties");
  const maven = `${wrapped ? wrapper("mvnw", projectFiles) : "mvn"} -B`;
  const install = `${maven} -q -U test ${START_NO_TEST}`;
  const stubs = foldersWith("pom.xml", projectFiles).flatMap((folder) => [
    [`${folder}src/main/java/Stub.java`, "class Stub {}\n"],
    [`${folder}src/test/java/StubTest.java`, "public class StubTest {}\n"],
  ]);
  return {
    kind: "Java (Maven)",
    commands: { install, build: `${maven} -o test-compile`, test: `${maven} -o --fail-at-end test` },
    hasMembers: /<(?:module|subproject)>/.test(await projectFiles.text("pom.xml")),
    versions: wrapped ? "javac -version" : "javac -version && mvn -B --version",
    dependencies: {
      // Plugins that miss their own settings files fail here, after most has been downloaded.
      fetch: `${install} --fail-never`,
      manifests: /(?:^|\/)pom\.xml$|^mvnw$|^\.mvn\//,
      stubs: Object.fromEntries(stubs),
      outputs: [],
      complete: false,
    },
  };
}

/** A Gradle task that downloads every dependency, since Gradle has none of its own. */
const DOWNLOAD_TASK =
  'allprojects { p -> p.task("aeaDownload") { doLast { p.configurations.matching { it.canBeResolved }.toList().each { it.incoming.artifactView { lenient(true) }.files.files } } } }';

export async function detectGradle(projectFiles: ProjectFiles): Promise<DetectedProject | undefined> {
  if (!projectFiles.paths.some((path) => /^(?:build|settings)\.gradle(?:\.kts)?$/.test(path))) return undefined;
  const wrapped = projectFiles.has("gradlew") && projectFiles.has("gradle/wrapper/gradle-wrapper.jar");
  const gradle = `${wrapped ? wrapper("gradlew", projectFiles) : "gradle"} --no-daemon --console=plain`;
  const download = `${gradle} -Dorg.gradle.configuration-cache=false -q -I .aea.gradle aeaDownload`;
  // Windows has no sandbox, so there the build can download for itself.
  const install = projectFiles.windows ? undefined : `echo '${DOWNLOAD_TASK}' >.aea.gradle && ${download}`;
  const offline = install ? `${gradle} --offline` : gradle;
  return {
    kind: "Java (Gradle)",
    commands: { install, build: `${offline} testClasses`, test: `${offline} --continue test` },
    hasMembers: true,
    standalone: projectFiles.has("settings.gradle") || projectFiles.has("settings.gradle.kts"),
    versions: wrapped ? "javac -version" : "javac -version && gradle --version",
    dependencies: install
      ? {
          fetch: install,
          manifests:
            /\.gradle(?:\.kts)?$|(?:^|\/)gradle\.(?:properties|lockfile)$|^gradlew$|^(?:gradle|buildSrc|build-logic)\//,
          outputs: [],
          complete: false,
        }
      : undefined,
  };
}

/**
 * The command that runs a wrapper script. It goes through bash, since wrappers committed from Windows lack the
 * executable bit.
 */
function wrapper(name: string, { windows }: ProjectFiles): string {
  return windows ? name : `bash ./${name}`;
}
