#!/bin/sh
# Usage: fetch-server.sh temporal|postgres CACHE
# Puts a server's programs under CACHE/<server>/bin. Needs no root, and installs nothing outside CACHE.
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

# The last resort on Arm Linux: the x86-64 build, run by QEMU.
temporal_emulated() {
  rm -rf conda bin
  CONDA_OVERRIDE_GLIBC=2.36 from_conda_forge --platform linux-64 temporalio-cli &&
    from_debian qemu-user-static libc6-amd64-cross && rm bin && mkdir bin || return 1
  find debian/usr/bin -name 'qemu-*' ! -name 'qemu-x86_64*' -delete
  cat >bin/temporal <<'WRAPPER'
#!/bin/sh
here=$(dirname "$(readlink -f "$0")")/..
exec "$here/debian/usr/bin/qemu-x86_64-static" -L "$here/debian/usr/x86_64-linux-gnu" "$here/conda/bin/temporal" "$@"
WRAPPER
  chmod +x bin/temporal
}

postgres_from_debian() {
  from_debian postgresql || return 1
  version=$(apt-cache -o "Dir::State::Lists=$work/packages/lists" -o "Dir::Cache=$work/packages" depends postgresql |
    sed -n 's/.*Depends: postgresql-\([0-9]*\)$/\1/p')
  from_debian "postgresql-$version" && ln -s "debian/usr/lib/postgresql/$version/bin" bin
}

case $server in
  temporal) temporal_from_its_makers || from_conda_forge temporalio-cli || temporal_emulated ;;
  postgres) from_conda_forge postgresql || postgres_from_debian ;;
esac
rm -rf packages
"bin/$server" --version
ln -sfn "$work" "$cache/$server"
