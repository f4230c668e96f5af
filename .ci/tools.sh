# Sourced by .ci/run. Puts the programs that tests would otherwise skip on PATH, and does nothing twice.
mkdir -p "$AEA_CI_TOOLS/bin"
export PATH="$AEA_CI_TOOLS/bin:$PATH"

debian=(bubblewrap chromium cmake curl g++ gnupg make openssh-client openssl postgresql procps python3-venv)
if ! dpkg -s "${debian[@]}" >/dev/null 2>&1; then
  apt-get update -qq || true
  DEBIAN_FRONTEND=noninteractive apt-get install -qqy --no-install-recommends "${debian[@]}" >/dev/null
fi
command -v initdb >/dev/null || PATH="$PATH:$(echo /usr/lib/postgresql/*/bin)"

# from_conda PROGRAM PACKAGE
from_conda() {
  command -v "$1" >/dev/null && return
  micromamba create -qy -p "$AEA_CI_TOOLS/$1" -c conda-forge "$2" >/dev/null
  ln -sf "$AEA_CI_TOOLS/$1/bin/$1" "$AEA_CI_TOOLS/bin/"
}
from_conda gitea gitea=1.25.5
from_conda llama-server 'llama.cpp=*=cpu*'

if ! command -v markdown_py >/dev/null; then
  python3 -m venv "$AEA_CI_TOOLS/markdown"
  "$AEA_CI_TOOLS/markdown/bin/pip" install -q markdown==3.11.5
  ln -sf "$AEA_CI_TOOLS/markdown/bin/markdown_py" "$AEA_CI_TOOLS/bin/"
fi

export AEA_TEST_GGUF="$AEA_CI_TOOLS/small-model.gguf"
if [ ! -f "$AEA_TEST_GGUF" ]; then
  python3 -m venv "$AEA_CI_TOOLS/python"
  "$AEA_CI_TOOLS/python/bin/pip" install -q gguf huggingface_hub
  "$AEA_CI_TOOLS/python/bin/python" test/model/to-gguf.py "$AEA_TEST_GGUF.part"
  mv "$AEA_TEST_GGUF.part" "$AEA_TEST_GGUF"
fi

export AEA_TEST_MAVEN_REPOSITORY="$AEA_CI_TOOLS/maven"
