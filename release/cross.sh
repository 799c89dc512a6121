# Building for other systems from Linux. Sourced by the scripts beside it, and by .ci/windows.

WINDOWS=x86_64-pc-windows-gnu

# Installs those of these Debian packages that are missing.
need_packages() {
  dpkg --status "$@" >/dev/null 2>&1 && return
  apt-get update --quiet=2
  DEBIAN_FRONTEND=noninteractive apt-get install --quiet=2 --no-install-recommends "$@"
}

# cross TARGET COMMAND …: cargo for another system, into target/cross.
# Where rustup cannot add the target, its standard library is built from conda-forge's copy of the source.
cross() {
  local target=$1 command=$2 rustlib version unpacked
  shift 2
  rustlib=$(rustc --print sysroot)/lib/rustlib
  local options=(--locked --target "$target" --target-dir target/cross)
  if [[ -d $rustlib/$target ]] || { [[ ! -d $rustlib/src ]] && timeout 60 rustup target add "$target"; }; then
    cargo "$command" "${options[@]}" "$@"
    return
  fi
  if [[ ! -d $rustlib/src ]]; then
    version=$(rustc --version | cut -d' ' -f2)
    unpacked=$(mktemp -d)
    micromamba create --quiet --yes --prefix "$unpacked/env" --channel conda-forge --no-deps "rust-src=$version"
    cp -rL "$unpacked/env/lib/rustlib/src" "$rustlib/src"
    rm -rf "$unpacked"
  fi
  RUSTC_BOOTSTRAP=1 cargo "$command" -Zbuild-std "${options[@]}" "$@"
}

# start_wine FOLDER: makes a new Windows there. End it with `wineserver --kill`.
start_wine() {
  export LC_ALL=C.UTF-8 WINEDEBUG=-all WINEDLLOVERRIDES='mscoree=;mshtml=' WINEPREFIX=$1
  mkdir -p "$1"
  wineserver --persistent >/dev/null 2>&1
  setarch -R wine wineboot --init >/dev/null 2>&1
  # Wine 8 lacks this library, from which Rust takes its random numbers.
  x86_64-w64-mingw32-gcc -shared -x c - -o "$1/drive_c/windows/system32/bcryptprimitives.dll" <<'C'
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T length) { return RtlGenRandom(data, length); }
C
}
