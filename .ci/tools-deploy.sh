# shellcheck shell=sh
# Installs the programs that test/deploy needs into $AEA_CI_TOOLS. Source it; a second run finds them there.
: "${AEA_CI_TOOLS:?Name a folder for the programs}"
mkdir -p "$AEA_CI_TOOLS/bin"

# conda_folder FOLDER PACKAGE...
conda_folder() (
  folder="$AEA_CI_TOOLS/$1"
  shift
  [ "$(cat "$folder/.installed" 2>/dev/null)" = "$*" ] && exit
  rm -rf "$folder"
  micromamba create --yes --quiet --prefix "$folder" --channel conda-forge "$@" && echo "$*" >"$folder/.installed"
)

# debian_folder FOLDER PACKAGE... Unpacked, because installing would also start their services.
debian_folder() (
  folder="$AEA_CI_TOOLS/$1"
  shift
  [ "$(cat "$folder/.installed" 2>/dev/null)" = "$*" ] && exit
  rm -rf "$folder" && mkdir -p "$folder/lists/partial" && cd "$folder" || exit
  apt() { apt-get -qq -o Dir::State::Lists="$folder/lists" -o Dir::Cache="$folder" -o APT::Sandbox::User=root "$@"; }
  # It fails if any one source is unreachable, which may not be the one that matters.
  apt update || true
  apt download "$@" || exit
  for archive in *.deb; do dpkg -x "$archive" . || exit; done
  rm -rf lists ./*.deb ./*.bin && echo "$*" >.installed
)

conda_folder deploy kubernetes-helm=4.2 kubernetes-server=1.34 kubernetes-client=1.34 etcd docker-compose=5.5 jaeger=1.31
conda_folder node24 nodejs=24
debian_folder debian prometheus tini

for program in helm kube-apiserver kubectl etcd docker-compose jaeger-all-in-one; do
  ln -sf "$AEA_CI_TOOLS/deploy/bin/$program" "$AEA_CI_TOOLS/bin/"
done
for program in prometheus promtool tini; do
  ln -sf "$AEA_CI_TOOLS/debian/usr/bin/$program" "$AEA_CI_TOOLS/bin/"
done
