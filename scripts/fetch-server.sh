#!/bin/sh
# Usage: fetch-server.sh temporal|postgres|rclone|sshd CACHE
# Puts a server's programs under CACHE/<server>/bin. Needs no root, and installs nothing outside CACHE.
# Only the tests use rclone and sshd.
set -eu
server=$1
cache=$2
mkdir -p "$cache"
# Conda environments cannot be moved, so each download keeps its own folder and only a link is put in place, last.
work=$(mktemp -d "$cache/$server.XXXXXX")
trap '[ "$(readlink "$cache/$server")" = "$work" ] || rm -rf "$work"' EXIT
chmod 755 "$work"
cd "$work"

from_conda_forge() {
  conda=$(command -v micromamba || command -v mamba || command -v conda) || return 1
  CONDA_PKGS_DIRS="$work/packages" "$conda" create --quiet --yes --prefix "$work/conda" \
    --override-channels --channel conda-forge "$@" && ln -s conda/bin bin
}

from_debian() {
  command -v apt-get >/dev/null && mkdir -p packages/lists/partial || return 1
  for action in update "download $*"; do
    # shellcheck disable=SC2086
    apt-get -qq -o "Dir::State::Lists=$work/packages/lists" -o "Dir::Cache=$work/packages" \
      -o "APT::Sandbox::User=$(id -un)" $action || return 1
  done
  for package in *.deb; do dpkg -x "$package" debian && rm "$package" || return 1; done
}

temporal_from_its_makers() {
  platform=$(uname -s | tr '[:upper:]' '[:lower:]')
  arch=$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')
  curl --fail --silent --show-error --location --connect-timeout 10 --output temporal.tar.gz \
    "https://temporal.download/cli/archive/latest?platform=$platform&arch=$arch" &&
    mkdir bin && tar -xzf temporal.tar.gz -C bin temporal && rm temporal.tar.gz
}

# The last resort on Arm Linux: the x86-64 build of a conda-forge package, run by QEMU.
emulated() {
  rm -rf conda bin
  CONDA_OVERRIDE_GLIBC=2.36 from_conda_forge --platform linux-64 "$1" &&
    from_debian qemu-user-static libc6-amd64-cross && rm bin && mkdir bin || return 1
  find debian/usr/bin -name 'qemu-*' ! -name 'qemu-x86_64*' -delete
  cat >"bin/$server" <<'WRAPPER'
#!/bin/sh
here=$(dirname "$(readlink -f "$0")")/..
program=$here/conda/bin/$(basename "$(readlink -f "$0")")
exec "$here/debian/usr/bin/qemu-x86_64-static" -L "$here/debian/usr/x86_64-linux-gnu" "$program" "$@"
WRAPPER
  chmod +x "bin/$server"
}

postgres_from_debian() {
  from_debian postgresql || return 1
  version=$(apt-cache -o "Dir::State::Lists=$work/packages/lists" -o "Dir::Cache=$work/packages" depends postgresql |
    sed -n 's/.*Depends: postgresql-\([0-9]*\)$/\1/p')
  from_debian "postgresql-$version" && ln -s "debian/usr/lib/postgresql/$version/bin" bin
}

# The wrapper shows sshd where its libraries were unpacked, and the helper programs that it has from OpenSSH 9.8.
sshd_from_debian() {
  from_debian openssh-server openssh-client libwrap0 libnsl2 && mkdir bin || return 1
  ln -s ../debian/usr/bin/ssh-keygen bin/ssh-keygen
  cat >bin/sshd <<'WRAPPER'
#!/bin/sh
debian=$(dirname "$(readlink -f "$0")")/../debian
LD_LIBRARY_PATH=$(dirname "$(find "$debian" -name libwrap.so.0)")
export LD_LIBRARY_PATH
helpers=$debian/usr/lib/openssh
[ ! -x "$helpers/sshd-session" ] || set -- -o "SshdSessionPath=$helpers/sshd-session" "$@"
[ ! -x "$helpers/sshd-auth" ] || set -- -o "SshdAuthPath=$helpers/sshd-auth" "$@"
exec "$debian/usr/sbin/sshd" "$@"
WRAPPER
  chmod +x bin/sshd
}

case $server in
  temporal) temporal_from_its_makers || from_conda_forge temporalio-cli || emulated temporalio-cli ;;
  postgres) from_conda_forge postgresql || postgres_from_debian ;;
  rclone) from_conda_forge 'rclone>=1.65' || emulated 'rclone>=1.65' ;;
  sshd) sshd_from_debian ;;
esac
rm -rf packages
if [ "$server" = sshd ]; then bin/sshd -V; else "bin/$server" --version; fi
ln -sfn "$work" "$cache/$server"
