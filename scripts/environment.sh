# Sourced with $root, $extras and $optional set. Makes .venv, and installs again whenever pyproject.toml changes.
venv=$root/.venv
stamp=$venv/installed-${extras:-base}

# Only pyeda is worth building. It has no wheels, and GCC 14 takes its pointer casts for errors.
install_with() {
    CFLAGS="${CFLAGS:--O2} -Wno-incompatible-pointer-types" "$venv/bin/python" -m pip install --quiet \
        --disable-pip-version-check --prefer-binary --only-binary pyapproxmc,pycryptosat,pyganak \
        --editable "$root${1:+[$1]}"
}

if ! cmp -s "$root/pyproject.toml" "$stamp"; then
    echo "Setting up $venv; this takes a minute or two, once." >&2
    "${PYTHON:-python3}" -m venv "$venv"
    install_with "$extras" >&2
    for extra in $optional; do
        install_with "$extra" >"$venv/$extra.log" 2>&1 ||
            echo "Going on without the $extra extra; $venv/$extra.log says why." >&2
    done
    # Jobs of this size have the main kernels compiled, so that the user's first one is quick.
    "$venv/bin/oraclelearn" learn --json 'a&b&c&d | e&f&g&h | i&j&k&l | m&n&o&p | q&r&s&t' >/dev/null
    "$venv/bin/python" -c "import oraclelearn; oraclelearn.learn(lambda x: x[0] and x[1] or x[2], inputs=40)"
    "$venv/bin/oraclelearn" learn --json --class circuit 'a&b^c&d | e&a^f&c | g&b^h&e | d&f^g&h' >/dev/null
    cp "$root/pyproject.toml" "$stamp"
fi
PATH=$venv/bin:$PATH
