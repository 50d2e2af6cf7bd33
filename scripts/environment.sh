# Sourced with $root and $extras set. Makes .venv, and installs again whenever pyproject.toml changes.
venv=$root/.venv
stamp=$venv/installed-${extras:-base}
if ! cmp -s "$root/pyproject.toml" "$stamp"; then
    echo "Setting up $venv; this takes a minute or two, once." >&2
    "${PYTHON:-python3}" -m venv "$venv"
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --editable "$root${extras:+[$extras]}" >&2
    # A job of this size has the main kernel compiled, so that the user's first one is quick.
    "$venv/bin/oraclelearn" learn --json 'a&b&c&d | e&f&g&h | i&j&k&l | m&n&o&p | q&r&s&t' >/dev/null
    cp "$root/pyproject.toml" "$stamp"
fi
PATH=$venv/bin:$PATH
