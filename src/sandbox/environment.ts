export type CommandEnvironment = Readonly<Record<string, string | undefined>>;

/** Variables that say where a toolchain is installed. */
export const TOOLCHAIN_HOMES = [
  "JAVA_HOME",
  "MAVEN_HOME",
  "GRADLE_HOME",
  "GOROOT",
  "RUSTUP_HOME",
  "PYENV_ROOT",
  "DOTNET_ROOT",
];

/** Variables that name files of certificate authorities. */
export const CA_FILE_VARIABLES = [
  "SSL_CERT_FILE",
  "NODE_EXTRA_CA_CERTS",
  "PIP_CERT",
  "REQUESTS_CA_BUNDLE",
  "CURL_CA_BUNDLE",
  "GIT_SSL_CAINFO",
  "CARGO_HTTP_CAINFO",
];

const ALLOWED_VARIABLES = new Set([
  ...TOOLCHAIN_HOMES,
  ...["PATH", "HOME", "USER", "LOGNAME", "TMPDIR", "LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "TZ"],
  ...["CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "CPATH", "LIBRARY_PATH", "LD_LIBRARY_PATH"],
  ...["PKG_CONFIG_PATH", "CMAKE_PREFIX_PATH", "VCPKG_ROOT", "SDKROOT", "DEVELOPER_DIR"],
  ...["GOPATH", "CARGO_HOME", "VIRTUAL_ENV", "CONDA_PREFIX"],
  // Windows, and Visual Studio's developer prompt.
  ...["SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "TEMP", "TMP", "OS", "NUMBER_OF_PROCESSORS"],
  ...["USERPROFILE", "APPDATA", "LOCALAPPDATA", "PROGRAMDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"],
  ...["PROCESSOR_ARCHITECTURE", "INCLUDE", "LIB", "LIBPATH", "VSINSTALLDIR", "VCINSTALLDIR", "VCTOOLSINSTALLDIR"],
  ...["VISUALSTUDIOVERSION", "WINDOWSSDKDIR", "WINDOWSSDKVERSION"],
]);

/** How a command that installs packages finds their registry. */
export const REGISTRY_VARIABLES = ["NPM_CONFIG_REGISTRY", "PIP_INDEX_URL", "GOPROXY"];
export const PROXY_VARIABLE_NAMES = ["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"];
const NETWORK_VARIABLES = new Set([...PROXY_VARIABLE_NAMES, ...REGISTRY_VARIABLES, ...CA_FILE_VARIABLES]);

/** Set for every command, so that test runners neither watch nor prompt. `NO_COLOR` would break tests of colours. */
const UNATTENDED = { CI: "true" };

/**
 * Filters the environment for a command. It uses an allow-list, since a secret can have any name, and drops any URL
 * with a user or a token in it.
 */
export function allowListedVariables(env: CommandEnvironment, network: boolean): Record<string, string> {
  const passed: Record<string, string> = { ...UNATTENDED };
  for (const [name, value] of Object.entries(env)) {
    if (value === undefined) continue;
    const key = name.toUpperCase();
    if (ALLOWED_VARIABLES.has(key) || (network && NETWORK_VARIABLES.has(key) && !/[@?]/.test(value)))
      passed[name] = value;
  }
  return passed;
}

/** Removes variables, comparing their names in upper case. */
export function omitVariables(names: readonly string[], env: CommandEnvironment): CommandEnvironment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !names.includes(name.toUpperCase())));
}

export function pickVariables(names: readonly string[], env: CommandEnvironment): CommandEnvironment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => names.includes(name.toUpperCase())));
}
