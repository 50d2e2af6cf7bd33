#!/bin/sh
# Which mix of 30 flags makes the tests fail? Options such as --jobs 4 or --journal FILE are passed on.

here=$(dirname "$0")
exec oraclelearn learn --run "sh \"$here/build_and_test.sh\"" --flags-from "$here/flags.txt" "$@"
