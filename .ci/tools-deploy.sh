# shellcheck shell=sh
# Installs the programs that test/deploy needs into $AEA_CI_TOOLS. Source it in the checkout; a second run finds them there.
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

# debian_folder FOLDER RELEASE PACKAGE... Unpacked, because installing would also start their services.
debian_folder() (
  folder="$AEA_CI_TOOLS/$1"
  shift
  [ "$(cat "$folder/.installed" 2>/dev/null)" = "$*" ] && exit
  wanted="$*"
  rm -rf "$folder" && mkdir -p "$folder/lists/partial" && cd "$folder" || exit
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian $1 main" >sources.list
  shift
  # The tests use it too, to ask what that release has.
  cat >apt.conf <<END
Dir { State::Lists "$folder/lists"; State::Status "/dev/null"; Cache "$folder"; };
Dir::Etc { SourceList "$folder/sources.list"; SourceParts "/dev/null"; };
APT::Sandbox::User "root";
END
  apt-get -qq -c apt.conf update && apt-get -qq -c apt.conf download "$@" || exit
  for archive in *.deb; do dpkg -x "$archive" . || exit; done
  rm ./*.deb && echo "$wanted" >.installed
)

# The version that the Dockerfile, Compose and the chart name. It stays off PATH: the other tests run on Debian's.
nats_folder() (
  folder="$AEA_CI_TOOLS/nats"
  version=$(sed -n 's/^ARG NATS_IMAGE=nats:\([0-9.]*\).*/\1/p' Dockerfile)
  [ "$("$folder/nats-server" --version 2>/dev/null)" = "nats-server: v$version" ] && exit
  # Unoptimised, it compiles sooner, and the tests send it few messages.
  CGO_ENABLED=0 GOGC=400 GOBIN="$folder" go install -gcflags='all=-N -l -dwarf=false' -ldflags=-w "github.com/nats-io/nats-server/v2@v$version"
)

nats_folder &
nats_build=$!
conda_folder deploy kubernetes-helm=4.2 kubernetes-server=1.34 kubernetes-client=1.34 etcd docker-compose=5.5 jaeger=1.31
conda_folder node24 nodejs=24
conda_folder jvm openjdk=21 maven=3.9 gradle=9
debian_folder debian bookworm prometheus tini
# The image's release. Its AppArmor, unlike Debian 12's, knows user namespaces.
debian_folder trixie trixie apparmor libc6 libgcc-s1 libstdc++6
wait "$nats_build"

for program in helm kube-apiserver kubectl etcd docker-compose jaeger-all-in-one; do
  ln -sf "$AEA_CI_TOOLS/deploy/bin/$program" "$AEA_CI_TOOLS/bin/"
done
for program in prometheus promtool tini; do
  ln -sf "$AEA_CI_TOOLS/debian/usr/bin/$program" "$AEA_CI_TOOLS/bin/"
done
