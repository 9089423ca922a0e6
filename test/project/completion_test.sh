#!/usr/bin/env bash
# `completion_test.sh PROGRAM SHELL` types lines and a tab into that shell, and looks at what they become.
# shellcheck disable=SC2016
source "$(dirname "$0")/scratch.sh"
program=$1 shell=$2
type -P "$shell" >/dev/null || skip "$shell is not installed"

mkdir functions
"$program" completion "$shell" >functions/_warpath
touch teapot.glb

# Each line, and the word that completes it. `tea` stays as it is where a file would be wrong.
cases=(
  'ren' render
  '--vers' --version
  'render --max-b' --max-bounces
  'merge --conf' --config
  'render tea' teapot.glb
  'render --quiet tea' teapot.glb
  'render -o tea' teapot.glb
  'dataset -o tea' teapot.glb
  'render a.glb --env tea' teapot.glb
  'render a.glb --spp tea' tea
  'render a.glb --light tea' tea
  'render a.glb --filter ga' gaussian
  'render a.glb --filter=ga' --filter=gaussian
  'render a.glb --device cp' cpu
  'sweep --scheduler wa' wavefront
  'compare --heat' --heatmap
  'merge --heat' --heat
  'export --checkpoint-e' --checkpoint-e
  'completion z' zsh
)
for ((i = 0; i < ${#cases[@]}; i += 2)); do
  echo "warpath ${cases[i]}" >>lines
  echo "${cases[i + 1]}" >>expected
done

if [ "$shell" = fish ]; then
  fish --no-config -c 'source functions/_warpath
    while read line
      set found (complete --do-complete $line | cut -f1) (string split " " $line)[-1]
      echo $found[1]
    end <lines' >found
else
  # The others complete only on a terminal. There, warpath is a function that notes its last argument.
  echo 'warpath() { echo "${@: -1}" >>found; }' | tee .bashrc >.zshrc
  echo 'source functions/_warpath' >>.bashrc
  echo 'fpath+=(~/functions); autoload compinit; compinit -u' >>.zshrc
  type -P script >/dev/null || skip "script is not installed"
  { sed 's/$/\t/' lines && echo 'exit 0'; } | TERM=xterm script --quiet --command "$shell -i" /dev/null >screen
fi
diff expected found || fail "$shell completed the lines on the right"
