#!/bin/sh
# Stands in for a real build and its tests, with two planted bugs. Exits with 1 if the tests fail.

flags=" $* "
has() { case $flags in *" $1 "*) return 0 ;; *) return 1 ;; esac; }

if has --lto && has --fast-math; then
    echo "test_rounding: expected 0.3, got 0.30000001" >&2
    exit 1
fi
if has --o3 && ! has --no-inline; then
    echo "test_recursion: stack overflow" >&2
    exit 1
fi
echo "all tests passed"
