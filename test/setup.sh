#!/usr/bin/env bash
# Puts the tools that are not on PATH into .tools/bin: setup.sh lab|unit|test|bench|lint...
# Debian packages are unpacked, not installed, so this needs no root and leaves
# no service running or enabled.
set -euo pipefail

tools=$(cd "$(dirname "$0")/.." && pwd -P)/.tools
root=$tools/debian
PATH=$PATH:$tools/bin:/usr/sbin
mkdir -p "$tools/bin"

have() { command -v "$1" >/dev/null; }

private_apt() {
  apt-get -qq -o Dir::State::lists="$tools/apt/lists" -o Dir::Cache="$tools/apt/cache" \
    -o Debug::NoLocking=1 -o APT::Sandbox::User="$(id -un)" "$@"
}

# unpack PACKAGE...: the packages, and those of their dependencies that the system lacks.
unpack() {
  have apt-get || { echo "setup: without apt-get, install these yourself: $*" >&2; exit 1; }
  echo "setup: unpacking $*" >&2
  mkdir -p "$tools/apt/lists/partial" "$tools/apt/cache/archives/partial" "$root"
  private_apt update
  private_apt install -y --download-only --reinstall --no-install-recommends "$@" >/dev/null
  for deb in "$tools"/apt/cache/archives/*.deb; do dpkg-deb -x "$deb" "$root"; done
  rm -rf "$tools/apt"
  link_to_system
}

# link_to_system: mends links into the dependencies that the system has, and were not unpacked.
link_to_system() {
  local link target
  find "$root" -xtype l | while read -r link; do
    target=$(realpath -m "$link")
    [ ! -e "${target#"$root"}" ] || ln -sfn "${target#"$root"}" "$link"
  done
}

# wrap PROGRAM: runs an unpacked program with the unpacked libraries.
wrap() {
  local name=$1 path libraries prelude='' flags=''
  path=$(find "$root"/{bin,usr/{lib/chromium,lib/openvswitch-*,bin,sbin}} -maxdepth 1 -type f -name "$name" -print -quit 2>/dev/null || true)
  [ -n "$path" ] || { echo "setup: the packages hold no $name" >&2; exit 1; }
  libraries=$(find "$root"/{,usr/}lib -name '*.so*' -printf '%h\n' 2>/dev/null | sort -u | paste -sd: || true)
  case $name in
    prometheus) flags="--web.local-assets='$root/usr/share/prometheus/web'" ;;
    prometheus-alertmanager) # Debian's build reads its templates from a fixed path; make that relative.
      LC_ALL=C sed -i 's,/usr/share/prometheus/alertmanager,usr//share/prometheus/alertmanager,g' "$path"
      prelude="cd '$root'" ;;
    chromium)
      echo "<fontconfig><dir>$root/usr/share/fonts</dir><cachedir>$tools/fonts</cachedir>
        <include ignore_missing='yes'>/etc/fonts/fonts.conf</include></fontconfig>" >"$tools/fonts.conf"
      prelude="export FONTCONFIG_FILE='$tools/fonts.conf'" ;;
  esac
  printf '#!/bin/sh\n%s\nLD_LIBRARY_PATH='\''%s'\'' exec '\''%s'\'' %s "$@"\n' "$prelude" "$libraries" "$path" "$flags" >"$tools/bin/$name"
  chmod +x "$tools/bin/$name"
}

# debian PROGRAM:PACKAGE...: name all programs of a package in one call, as unpacking it again would undo wrap.
debian() {
  local pair programs=() packages=()
  for pair; do have "${pair%%:*}" || { programs+=("${pair%%:*}"); packages+=("${pair#*:}"); }; done
  [ ${#packages[@]} -gt 0 ] || return 0
  mapfile -t packages < <(printf '%s\n' "${packages[@]}" | sort -u)
  unpack "${packages[@]}"
  for pair in "${programs[@]}"; do wrap "$pair"; done
}

# conda PROGRAM PACKAGE: succeeds if the program is there, or conda-forge could supply it.
conda() {
  have "$1" && return
  have micromamba || return 1
  echo "setup: installing $2" >&2
  micromamba create -q -y -p "$tools/conda/$1" --override-channels -c conda-forge "$2" >/dev/null &&
    ln -sf "$tools/conda/$1/bin/$1" "$tools/bin/$1"
}

go_install() { GOBIN=$tools/bin go install "$1"; }

envtest() {
  go_install sigs.k8s.io/controller-runtime/tools/setup-envtest@release-0.22
  ln -sf "$(setup-envtest use 1.34.x --bin-dir "$tools/envtest" -p path)/$1" "$tools/bin/$1"
}

setup_lab() {
  have cc || { echo "setup: the lab needs a C compiler; on Debian, install gcc and libc6-dev" >&2; exit 1; }
  debian etcd:etcd-server ovsdb-server:openvswitch-common ovsdb-tool:openvswitch-common ovsdb-client:openvswitch-common \
    ovn-appctl:ovn-common ovn-sbctl:ovn-common ovn-northd:ovn-central prometheus:prometheus promtool:prometheus \
    prometheus-alertmanager:prometheus-alertmanager amtool:prometheus-alertmanager jq:jq
  [ -e /usr/share/ovn/ovn-nb.ovsschema ] || [ -e "$root/usr/share/ovn/ovn-nb.ovsschema" ] || unpack ovn-central
  conda kube-apiserver kubernetes-server || envtest kube-apiserver
  conda kubectl kubernetes-client || envtest kubectl
}

setup_helm() { conda helm kubernetes-helm || go_install helm.sh/helm/v4/cmd/helm@v4.2.0; }

setup_unit() {
  setup_lab
  setup_helm
  debian vmalert:victoria-metrics
  conda zsh zsh || debian zsh:zsh
}

setup_test() {
  setup_unit
  have chromium || unpack fonts-dejavu-core
  debian chromium:chromium
}

# KUBE_STATE_METRICS names a binary, for where its module is not served.
setup_bench() {
  setup_lab
  [ -n "${KUBE_STATE_METRICS:-}" ] || have kube-state-metrics || go_install k8s.io/kube-state-metrics/v2@v2.19.1
}

setup_lint() {
  conda golangci-lint golangci-lint || go_install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2
}

for group; do "setup_$group"; done
