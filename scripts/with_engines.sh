#!/bin/sh
# Usage: with_engines.sh COMMAND... Runs it beside a PostgreSQL server of its own, which listens
# only on a socket in a temporary folder. REPORT_GEN_TEST_POSTGRES tells the command where.
# Installs PostgreSQL, and Java for Spark, if they are missing and no password is needed.
set -eu

has() { command -v "$1" >/dev/null 2>&1; }

# Debian keeps the server's programs off PATH.
server_programs() {
    for folder in /usr/lib/postgresql/*/bin "$(dirname "$(command -v initdb || echo /none/x)")"; do
        if [ -x "$folder/initdb" ]; then
            echo "$folder"
            return
        fi
    done
}

has_java() {
    "${JAVA_HOME:+$JAVA_HOME/bin/}java" -version 2>&1 | grep -qE 'version "(1[7-9]|[2-9][0-9])'
}

missing=
[ -n "$(server_programs)" ] || missing=" postgresql"
has_java || missing="$missing default-jre-headless"
if [ -n "$missing" ]; then
    sudo="sudo "
    if [ "$(id -u)" = 0 ]; then sudo=; fi
    install="${sudo}apt-get update -q && ${sudo}apt-get install -qy$missing"
    if has apt-get && { [ -z "$sudo" ] || sudo -n true 2>/dev/null; }; then
        echo "These tests need programs that are missing. Running: $install"
        DEBIAN_FRONTEND=noninteractive sh -c "$install"
    fi
    if [ -z "$(server_programs)" ] || ! has_java; then
        echo "These tests need PostgreSQL's initdb and Java 17 or later. On Debian or Ubuntu, run:" >&2
        echo "    $install" >&2
        exit 1
    fi
fi

programs=$(server_programs)
# Not under TMPDIR: a socket's path must be short, and another user may have to reach it.
folder=$(mktemp -d /tmp/report-gen-pg.XXXXXX)

# PostgreSQL refuses to run as root.
as_owner() (
    cd "$folder"
    if [ "$(id -u)" = 0 ]; then runuser -u nobody -- "$@"; else "$@"; fi
)

stop() {
    as_owner "$programs/pg_ctl" --pgdata data --mode immediate stop >/dev/null 2>&1 || true
    rm -rf "$folder"
}
trap stop EXIT
trap 'exit 130' INT TERM HUP

password=$(od -An -N12 -tx1 /dev/urandom | tr -d ' \n')
echo "$password" >"$folder/password"
if [ "$(id -u)" = 0 ]; then chown -R nobody "$folder"; fi
as_owner "$programs/initdb" --pgdata data --username owner --pwfile password \
    --auth scram-sha-256 --encoding UTF8 --no-locale --no-sync >/dev/null
as_owner "$programs/pg_ctl" --pgdata data --log log --wait start \
    --options "-c listen_addresses= -c port=5432 -c unix_socket_directories=$folder -c fsync=off" \
    >/dev/null || { cat "$folder/log" >&2; exit 1; }

REPORT_GEN_TEST_POSTGRES="postgresql://owner:$password@/postgres?host=$folder&port=5432" "$@"
