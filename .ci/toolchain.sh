# Shared by the checks that need another compiler or target than the default one.

LIBRARIES=(-p bsp-geom -p bsp-tree -p bsp-dynamic -p bsp-render-soft)

# Asks rustup for something, without waiting long on a machine that cannot reach its server.
try_rustup() {
    command -v rustup >/dev/null && RUSTUP_MAX_RETRIES=0 timeout 60 rustup "$@" >/dev/null 2>&1
}

# use_conda_rust NAME PACKAGE...: puts a toolchain from conda-forge first on PATH, installing it
# once under the user's cache folder.
use_conda_rust() {
    local prefix="${XDG_CACHE_HOME:-$HOME/.cache}/bsp-toolchains/$1"
    shift
    if [ ! -e "$prefix/.complete" ]; then
        command -v micromamba >/dev/null || return 1
        timeout 300 micromamba create --quiet --yes --prefix "$prefix" \
            --override-channels --channel conda-forge "$@" >/dev/null || return 1
        touch "$prefix/.complete"
    fi
    export PATH="$prefix/bin:$PATH"
}

# Puts a toolchain with the WebAssembly target first on PATH, unless the default one can have it.
use_wasm_rust() {
    local target=wasm32-unknown-unknown
    [ -d "$(rustc --print target-libdir --target $target)" ] ||
        try_rustup target add $target ||
        use_conda_rust wasm rust=1.96.0 rust-std-$target=1.96.0 || {
        echo "neither rustup nor micromamba could install the $target target" >&2
        return 1
    }
}
